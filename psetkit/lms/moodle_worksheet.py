"""Moodle's grading worksheet in any language, read by its structure and not by its words."""

import re
from collections import Counter

from psetkit.base.tables import NUMBER, Row, Table
from psetkit.base.text import fold
from psetkit.lms.adapter import EMAIL_HEADERS, Progress
from psetkit.lms.clock import find_clock, read_clock

# Every language follows its word for a draft with "(not submitted)".
DRAFT = re.compile(r"(?i:draft)|.*[(（].+[)）]")
DASH = re.compile(r"\s[-–—]\s")  # between the parts of a status
YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
NO = "no nein non nee nej nei não nie ne nem nu ei hayır tidak нет ні не όχι いいえ 否 아니오 لا לא"
STATES = 5  # no submission, new, draft, submitted and reopened


def first_time_column(header: list[str]) -> int | None:
    """Every language has `Last modified (submission)`, and soon after it `… (grade)`."""
    stems = [re.fullmatch(r"([^\d(]+)\([^\d(]+\)", cell) for cell in header]
    starts = [stem and stem[1] for stem in stems]
    twins = (i for i, start in enumerate(starts) if i > 3 and start and start in starts[i + 1 :])
    return next(twins, None)


def email_column(table: Table, before: int) -> int | None:
    """The column that is called email, or else the first that holds an address."""
    holding = (
        index
        for index in range(before)
        if any(re.fullmatch(r"[^\s@]+@\S+", row[index]) for row in table.rows)
    )
    named = table.column(*EMAIL_HEADERS)
    return next(holding, None) if named is None else named


class Layout:
    """The worksheet's columns, whose order is fixed though several are optional.

    They are: identifier, name, the site's own fields, status, group, marker, grade, maximum,
    workflow state, whether the grade can be changed, and the time of the submission.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.time = table.column("Last modified (submission)") or first_time_column(table.header)
        end = self.time or len(table.header)
        self.email = email_column(table, end)
        self.grade, self.maximum = table.column("Grade"), table.column("Maximum grade")
        if self.grade is None:
            self.maximum = next(filter(self._is_one_number, reversed(range(1, end))), None)
            self.grade = self.maximum and self.maximum - 1
        self.changeable = table.column("Grade can be changed")
        if not self.changeable and self.time and self.maximum and self.time - 1 > self.maximum:
            self.changeable = self.time - 1
        # With blind marking, only the identifier and the status come before the grade.
        self.name = 1 if self.email or (self.grade or 0) > 2 else None
        self.status = table.column("Status") or max(
            range((self.email or self.name or 0) + 1, self.grade or 0),
            key=self._likeness_to_status,
            default=None,
        )
        after_status = self.status and self.status + 1
        self.group = after_status if after_status and after_status < (self.grade or 0) else None

    def _is_one_number(self, column: int) -> bool:
        values = {row[column] for row in self.table.rows}
        return len(values) == 1 and bool(NUMBER.fullmatch(values.pop()))

    def _likeness_to_status(self, column: int) -> tuple[bool, int]:
        """A status is never empty, and begins in one of a few ways. It is the wordiest such."""
        values = [row[column] for row in self.table.rows]
        states = {DASH.split(value)[0] for value in values}
        return all(values) and len(states) <= STATES, max(map(len, values), default=0)


def read_progress(layout: Layout, rows: list[Row]) -> list[Progress]:
    """What each row's status, time and lock say."""
    progress = [_read_row(layout, row) for row in rows]
    with_work = [(row, each) for row, each in zip(rows, progress, strict=True) if each.has_work]
    states = [DASH.split(row[layout.status])[0] for row, _ in with_work]
    usual = _commonest([state for state in states if not DRAFT.fullmatch(state)])
    for state, (_, each) in zip(states, with_work, strict=True):
        if state != usual:
            each.notes.append(f"Moodle says {state!r}. The files are taken as they stand.")
    locked = _word_for_locked([row[layout.changeable] for row in rows])
    for row, each in zip(rows, progress, strict=True):
        each.locked = row[layout.changeable] == locked
    return progress


def _read_row(layout: Layout, row: Row) -> Progress:
    text = row[layout.time]
    progress = Progress(read_clock(text), has_work=bool(text.strip("-–—")))
    if progress.has_work and not progress.time:
        progress.notes.append(
            f"{row.where}: {text!r} is not a clear time. Write it as 2027-01-15 23:59."
        )
    # Of a status's parts, only an extension has a date, and only lateness has any other number.
    for remark in DASH.split(row[layout.status]):
        if YEAR.search(remark):
            progress.extended, progress.extended_to = True, find_clock(remark)
            if not progress.extended_to:
                progress.notes.append(
                    f"the date in {remark!r} is not clear, so the work counts as on time "
                    "unless Moodle marks it late."
                )
        elif re.search(r"\d|\blate\b", remark) and "early" not in remark:
            progress.marked_late = True
    return progress


def _word_for_locked(answers: list[str]) -> str | None:
    """The word for "no". In a language that is not listed, it is the rarer of the two answers."""
    words, known = set(answers) - {""}, {fold(word) for word in NO.split()}
    if refusals := [word for word in words if fold(word) in known]:
        return refusals[0]
    uses = Counter(filter(None, answers)).most_common()
    return uses[1][0] if len(uses) == 2 and uses[1][1] < uses[0][1] else None


def _commonest(values: list[str]) -> str | None:
    return Counter(values).most_common(1)[0][0] if values else None
