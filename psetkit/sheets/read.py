"""Reading a sheet back: only what a TA typed, and never over a newer mark."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import Row, read_table
from psetkit.base.text import fold, points
from psetkit.course import Course
from psetkit.gradebook.database import open_gradebook, transaction
from psetkit.gradebook.late import record_penalties
from psetkit.gradebook.marks import Given, MarkBook
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.pages.questions import judged_cells
from psetkit.sheets.ledger import Entry, Ledger

MAX_FAULTS_SHOWN = 20
LOST_IN_SAVING = re.compile(r"[^\x00-\x7f]|\?")


@dataclass
class Edit:
    """A row in which a TA has typed. None is a cell that they left alone."""

    where: str
    file: str
    entry: Entry
    mark: float | None
    comment: str | None


@dataclass
class Outcome:
    marks: int = 0
    comments: int = 0
    replaced: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def has_unread_marks(path: Path, ledger: Ledger) -> bool:
    return bool(_edits([path], ledger))


def read_sheets(course: Course, assignment: str, paths: list[Path]) -> Outcome:
    """A slip in any sheet records nothing. A row that events have overtaken is refused alone."""
    outcome = Outcome()
    with course.lock(assignment):
        ledger = Ledger(course, assignment)
        edits = _edits(paths, ledger)
        standings = {standing.student: standing for standing in load_standings(course, assignment)}
        _stop_at([fault for edit in edits if (fault := _out_of_range(edit, standings))])
        with open_gradebook(course) as gradebook, transaction(gradebook.engine) as connection:
            book = MarkBook(connection, assignment)
            for edit in edits:
                _record(edit, book, standings.get(edit.entry.student), outcome)
        ledger.save()
        record_penalties(course, assignment)
    return outcome


def _edits(paths: list[Path], ledger: Ledger) -> list[Edit]:
    edits: dict[tuple[str, tuple[str, str]], Edit] = {}
    faults = []
    for path in paths:
        table, file = read_table(path, ["Key", "Mark", "Comment"]), str(path.resolve())
        for row in table.rows:
            try:
                edit = _edit(row, file, ledger)
            except PsetError as fault:
                faults.append(str(fault))
                continue
            if edit:
                first = edits.setdefault((edit.entry.student, edit.entry.question), edit)
                if (first.mark, first.comment) != (edit.mark, edit.comment):
                    faults.append(f"{edit.where} and {first.where} differ on the same answer.")
    _stop_at(faults)
    return list(edits.values())


def _edit(row: Row, file: str, ledger: Ledger) -> Edit | None:
    entry = ledger.entries.get(fold(row["Key"]))
    if entry is None:
        if row["Mark"] or row["Comment"]:
            raise PsetError(
                f"{row.where}: {row['Key']!r} is not a key on this assignment's sheets."
            )
        return None
    mark, comment = row.number("Mark"), row["Comment"]
    # Another copy of the sheet still shows what was printed, which is no wish to go back to it.
    known = [entry.seen] if file == entry.seen_in else [entry.seen, entry.printed]
    new_mark = None if any(_same_mark(mark, old.mark) for old in known) else mark
    new_comment = None if any(_same_text(comment, old.comment) for old in known) else comment
    if new_mark is None and new_comment is None:
        return None
    return Edit(row.where, file, entry, new_mark, new_comment)


def _out_of_range(edit: Edit, standings: dict[str, Standing]) -> str:
    standing = standings.get(edit.entry.student)
    mark = standing.marks.get(edit.entry.question) if standing else None
    if mark is None or edit.mark is None or 0 <= edit.mark <= mark.max_score:
        return ""
    return f"{edit.where}: {edit.mark:g} is not between 0 and {points(mark.max_score)}."


def _record(edit: Edit, book: MarkBook, standing: Standing | None, outcome: Outcome) -> None:
    entry, before = edit.entry, edit.entry.seen
    entry.seen_in, entry.seen = (
        edit.file,
        Given(
            before.mark if edit.mark is None else edit.mark,
            before.comment if edit.comment is None else edit.comment,
        ),
    )
    answer = book.answer(entry.student, entry.question)
    judged = judged_cells(standing).get(entry.question) if standing else None
    if answer is None or judged is None or judged.answer_digest != entry.answer_digest:
        outcome.refused.append(f"{edit.where}: the answer has changed since the sheet was made.")
        return
    now = answer.given
    mark = None if _same_mark(edit.mark, now.mark) else edit.mark
    comment = (
        None if edit.comment is None or _same_text(edit.comment, now.comment) else edit.comment
    )
    if mark is not None and now.mark is not None and not _same_mark(now.mark, before.mark):
        outcome.refused.append(
            f"{edit.where}: it has been given {points(now.mark)} elsewhere since, which stands."
        )
    elif comment is not None and not _same_text(before.comment, now.comment):
        outcome.refused.append(
            f"{edit.where}: it has a newer comment from elsewhere, which stands."
        )
    else:
        if mark is not None:
            answer.set_mark(mark)
            outcome.marks += 1
            if now.mark is not None:
                outcome.replaced.append(f"{edit.where}: {points(now.mark)} became {points(mark)}.")
        if comment is not None:
            answer.set_comment(comment)
            outcome.comments += 1


def _same_mark(typed: float | None, old: float | None) -> bool:
    """A sheet shows six decimals."""
    return typed == old or (typed is not None and old is not None and abs(typed - old) < 1e-6)


def _same_text(typed: str, old: str) -> bool:
    """Saving in a narrow encoding turns letters into question marks, which is not an edit."""
    typed, old = (" ".join(unicodedata.normalize("NFC", text).split()) for text in (typed, old))
    damaged = typed.count("?") > old.count("?") and not old.isascii()
    return typed == old or (
        damaged and LOST_IN_SAVING.sub("", typed) == LOST_IN_SAVING.sub("", old)
    )


def _stop_at(faults: list[str]) -> None:
    if faults:
        more = len(faults) - MAX_FAULTS_SHOWN
        lines = faults[:MAX_FAULTS_SHOWN] + [f"… and {more} more."] * (more > 0)
        raise PsetError("\n  ".join(["No marks were recorded, because:", *lines]))
