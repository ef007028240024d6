"""Upgrading from format 1, which kept results, receipts, ids and sheets' keys as JSON files.

The files first move to a folder of copies, and all the rest is one transaction. So an upgrade that
is killed at any point is simply run again.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from nbgrader.api import Assignment
from sqlalchemy import Connection, Engine, insert, inspect, select

from psetkit.base.errors import PsetError
from psetkit.base.files import digest_files, digest_text, regular_files
from psetkit.course import Course, log
from psetkit.course.digests import tests_digest
from psetkit.course.format1 import copies_folder, move_to_copies
from psetkit.gradebook.book import RESULTS, Book
from psetkit.gradebook.decisions import By, Decision, SetComment, SetMark, append
from psetkit.gradebook.layout import Layout
from psetkit.gradebook.marks import CHANGED
from psetkit.gradebook.receipts import RECEIPTS, Receipt
from psetkit.gradebook.register import PEOPLE
from psetkit.gradebook.rows import read_rows
from psetkit.gradebook.schema import FORMAT_TABLE, METADATA, WHOLE_COURSE
from psetkit.gradebook.sheet_rows import SHEET_ROWS, Filled, SheetRow
from psetkit.gradebook.work import judged_cells
from psetkit.lms.people import Person
from psetkit.model.formats import FORMAT, refuse_newer
from psetkit.model.result import Result

T = TypeVar("T")
_EARLIER = By("someone, before the log began", "the earlier gradebook")
_LOST_ANSWER = "earlier"  # Format 1 kept no digest of an answer that had been replaced.
_RECALLED = re.compile(
    rf'{re.escape(CHANGED)} It had (\S+) of \S+?\.(?: The comment was: "(.*)")?', re.DOTALL
)


class _Entry(msgspec.Struct):
    student: str
    question: tuple[str, str]
    answer_digest: str
    printed: Filled
    seen: Filled
    seen_in: str


def keep_copies(course: Course, engine: Engine) -> None:
    """Copy a SQLite gradebook, and move the JSON files beside that copy."""
    copy = copies_folder(course.records) / "gradebook.db"
    if engine.dialect.name == "sqlite" and inspect(engine).get_table_names() and not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        partial = copy.with_suffix(".partial")
        partial.unlink(missing_ok=True)
        with (
            closing(engine.raw_connection()) as source,
            closing(sqlite3.connect(partial)) as target,
        ):
            source.backup(target)
        partial.replace(copy)
        log.warning(
            "Upgrading the gradebook to format %d. A copy is kept in %s.", FORMAT, copy.parent
        )
    for name in ("results", "receipts", "sheets", "students.json"):
        move_to_copies(course.records, name)


def migrate(course: Course, connection: Connection) -> None:
    """Add psetkit's tables, and fill them from the copies and from nbgrader's rows."""
    METADATA.create_all(connection)
    copies = copies_folder(course.records)
    PEOPLE.replace(connection, WHOLE_COURSE, _records(copies / "students.json", Person))
    for path in sorted(copies.glob("receipts/*.json")):
        RECEIPTS.replace(connection, path.stem, _records(path, Receipt))
    for path in sorted(copies.glob("sheets/*.json")):
        entries = _records(path, _Entry)
        rows = {key: _sheet_row(course, entry, path.stem) for key, entry in entries.items()}
        SHEET_ROWS.replace(connection, path.stem, rows)
    for assignment in connection.scalars(select(Assignment.name)).all():
        layout = Layout.read(connection, assignment)
        results = {result.student: result for result in _results(course, assignment, layout)}
        RESULTS.replace(connection, assignment, results)
        for decision in _marks_in_review(connection, layout, results):
            append(connection, assignment, decision)
        # Every other mark, comment and flag is an edit that the log has not yet seen.
        Book(connection, course, assignment, _EARLIER).load()
    connection.execute(FORMAT_TABLE.delete())
    connection.execute(insert(FORMAT_TABLE), {"format": FORMAT})


def _records(path: Path, kind: type[T]) -> dict[str, T]:
    try:
        stored = msgspec.json.decode(path.read_bytes())
        refuse_newer(stored["format"], str(path))
        return {key: msgspec.convert(value, kind) for key, value in stored["students"].items()}
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise PsetError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def _sheet_row(course: Course, entry: _Entry, assignment: str) -> SheetRow:
    row = SheetRow(entry.student, entry.question, entry.answer_digest, entry.printed)
    if entry.seen != entry.printed:
        # The course may have been moved since the sheet was read.
        inside = re.search(rf"exports/{re.escape(assignment)}/.+", entry.seen_in)
        file = inside[0] if inside else course.relative(Path(entry.seen_in))
        row.last_read, row.ever_read = {file: entry.seen}, [entry.seen]
    return row


def _results(course: Course, assignment: str, layout: Layout) -> Iterator[Result]:
    old_digest = _format_1_tests_digest(course, assignment, layout)
    new_digest = tests_digest(course, assignment, layout.checksums)
    for path in sorted((copies_folder(course.records) / "results" / assignment).glob("*.json")):
        # As in format 1, work whose result is damaged is graded again.
        with suppress(msgspec.DecodeError):
            stored: dict[str, Any] = msgspec.json.decode(path.read_bytes(), type=dict)
            refuse_newer(stored.get("format", 1), str(path))
            for notebook in stored.get("notebooks", ()):
                notebook["flags"] = [
                    {"kind": "Flagged", "text": text} for text in notebook["flags"]
                ]
                unscored = (cell["score"] is None for cell in notebook["cells"])
                notebook["unreadable"] = bool(notebook["flags"]) and all(unscored)
            if stored.get("tests_digest") == old_digest:
                stored["tests_digest"] = new_digest
            yield msgspec.convert(stored, Result)


def _format_1_tests_digest(course: Course, assignment: str, layout: Layout) -> str:
    others = [name for name in course.assignments() if name != assignment]
    left_out = (".*", "known.py", "edition.py", "rubrics.md")
    files = regular_files(course.tests(assignment).parent, left_out, follow_links=True)
    ours = {name: path for name, path in files.items() if name.partition("/")[0] not in others}
    return digest_text(digest_files(ours), layout.checksums)


def _marks_in_review(
    connection: Connection, layout: Layout, results: dict[str, Result]
) -> Iterator[Decision]:
    """The marks of answers that had changed. Format 1 left them in a note, or in their box."""
    for student, rows in read_rows(connection, layout, None).items():
        for question, grade in rows.grades.items():
            comment, score = rows.comments.get(question), grade.manual_score
            recalled = comment and _RECALLED.fullmatch(comment.auto_comment or "")
            if recalled:
                yield Decision(
                    SetMark(float(recalled[1])), _EARLIER, student, question, _LOST_ANSWER
                )
                if recalled[2]:
                    yield Decision(
                        SetComment(recalled[2]), _EARLIER, student, question, _LOST_ANSWER
                    )
            elif score is not None and grade.needs_manual_grade:
                if not comment:
                    yield Decision(SetMark(score), _EARLIER, student, question, _LOST_ANSWER)
                elif score > layout.points[question]:
                    cell = judged_cells(results.get(student)).get(question)
                    digest = cell.answer_digest if cell else ""
                    yield Decision(SetMark(score), _EARLIER, student, question, digest)
