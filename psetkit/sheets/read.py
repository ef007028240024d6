"""Reading sheets into the log. An edit counts once, however often its sheet is read."""

from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import Table, read_table
from psetkit.base.text import fold, points
from psetkit.course import Course
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import open_book
from psetkit.gradebook.decisions import Action, By, Decision, SetComment, SetMark, login_name
from psetkit.gradebook.late import record_penalties
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.sheet_rows import SHEET_ROWS, SheetRow
from psetkit.sheets.edits import COLUMNS, Edit, same_mark, same_text, take_edits
from psetkit.sheets.keys import add_row, row_for, sheet_folder

MAX_SLIPS_SHOWN = 20


@dataclass
class Reading:
    """What reading did. `replaced` and `set_aside` are lines for the TA."""

    marks: int = 0
    comments: int = 0
    replaced: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)


def find_sheets(course: Course, assignment: str) -> list[Path]:
    """The sheets in the assignment's folder, less a spreadsheet's lock files."""
    files = sheet_folder(course, assignment).glob("[!.~]*")
    return sorted(path for path in files if path.suffix.lower() in (".csv", ".xlsx"))


def has_unread_edits(book: Book, path: Path, encoding: str | None) -> bool:
    """Whether reading this sheet would record anything."""
    table = read_table(path, COLUMNS, encoding=encoding)
    return bool(_edits(book, _known_rows(book, [table]), [table]))


def read_sheets(
    course: Course,
    assignment: str,
    paths: list[Path],
    marker: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """Record what is new in these sheets, the last saved last. A slip in any records nothing."""
    tables = [read_table(path, COLUMNS, encoding=encoding) for path in paths]
    tables.sort(key=lambda table: table.path.stat().st_mtime_ns)
    reading = Reading()
    with course.lock(assignment), open_book(course, assignment) as book:
        book.load()
        rows = _known_rows(book, tables)
        markers = {table.path: _marker(course, assignment, table.path, marker) for table in tables}
        for table, edit in _edits(book, rows, tables):
            _record(book, edit, markers[table.path], reading)
        SHEET_ROWS.save(book.connection, assignment, {k: r for k, r in rows.items() if r.ever_read})
        record_penalties(book)
    return reading


def _marker(course: Course, assignment: str, path: Path, name: str | None) -> By:
    folder = course.relative(sheet_folder(course, assignment))
    sheet = course.relative(path).removeprefix(f"{folder}/")
    return By(name or f"{login_name()} ({sheet})", f"the sheet {sheet}")


def _known_rows(book: Book, tables: list[Table]) -> dict[str, SheetRow]:
    rows = SHEET_ROWS.load(book.connection, book.assignment)
    if any(fold(line["Key"]) not in rows for table in tables for line in table.rows):
        # The gradebook may have been restored from before the sheet was written.
        for author, work in book.load().items():
            for question in book.layout.written & work.marks.keys():
                add_row(rows, book.assignment, row_for(author, work.marks[question]))
    return rows


def _edits(book: Book, rows: dict[str, SheetRow], tables: list[Table]) -> list[tuple[Table, Edit]]:
    slips: list[str] = []
    edits = [
        (table, edit)
        for table in tables
        for edit in take_edits(table, book.course.relative(table.path), rows, slips)
    ]
    for _, edit in edits:
        most = book.layout.points.get(edit.row.question)
        if most is not None and edit.mark is not None and not 0 <= edit.mark <= most:
            slips.append(f"{edit.where}: {edit.mark:g} is not between 0 and {points(most)}.")
    if slips:
        lines = ["No marks were recorded, because:", *slips[:MAX_SLIPS_SHOWN]]
        if len(slips) > MAX_SLIPS_SHOWN:
            lines.append(f"… and {len(slips) - MAX_SLIPS_SHOWN} more.")
        raise PsetError("\n  ".join(lines))
    return edits


def _record(book: Book, edit: Edit, by: By, reading: Reading) -> None:
    row, knowing = edit.row, same_mark(edit.row.printed.mark, None)
    work = book.load([row.student]).get(row.student)
    if work and row.question in work.marks and row.answer_digest in work.digests(row.question):
        knowing = _count(edit, work.marks[row.question], by, reading)
    else:
        reading.set_aside.append(
            f"{edit.where}: the answer has changed since the sheet was made. It is {row.student}'s."
        )
    actions: list[Action] = []
    if edit.mark is not None:
        actions.append(SetMark(edit.mark, None, book.layout.points.get(row.question), knowing))
    if edit.comment is not None:
        actions.append(SetComment(edit.comment))
    book.record(Decision(a, by, row.student, row.question, row.answer_digest) for a in actions)


def _count(edit: Edit, now: Mark, by: By, reading: Reading) -> bool:
    """Add what an edit changes to the reading. Returns whether its sheet showed today's mark."""
    before, whose = row_for(edit.row.student, now).printed, f"It is {edit.row.student}'s answer."
    knowing = same_mark(edit.row.printed.mark, before.mark)
    if edit.mark is not None and not same_mark(edit.mark, before.mark):
        reading.marks += 1
        if before.mark is not None:
            line = f"{edit.where}: {points(before.mark)} became {points(edit.mark)}. {whose}"
            if now.marked_by and now.marked_by.by.who != by.who and not knowing:
                line += f" This is a conflict between {now.marked_by.by.who} and {by.who}."
            reading.replaced.append(line)
    if edit.comment is not None and not same_text(edit.comment, before.comment):
        reading.comments += 1
        if before.comment:
            reading.replaced.append(f'{edit.where}: the comment was "{before.comment}". {whose}')
    return knowing
