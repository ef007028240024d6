"""nbgrader's rows for submitted work, read and written in bulk."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nbgrader.api import Student, new_uuid
from sqlalchemy import Connection, Table, bindparam, insert, select, update

from psetkit.gradebook.layout import (
    COMMENTS,
    GRADES,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    Layout,
    Question,
)


class GradeRow(NamedTuple):
    """A row of nbgrader's `grade` table."""

    id: str
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = True


class CommentRow(NamedTuple):
    """A row of nbgrader's `comment` table."""

    id: str
    auto_comment: str | None = None
    manual_comment: str | None = None


class NotebookRow(NamedTuple):
    """A row of nbgrader's `submitted_notebook` table."""

    id: str
    flagged: bool = False


@dataclass
class Rows:
    """All of one submission's rows."""

    id: str
    timestamp: datetime | None = None
    extension: timedelta | None = None
    notebooks: dict[str, NotebookRow] = field(default_factory=dict)
    grades: dict[Question, GradeRow] = field(default_factory=dict)
    comments: dict[Question, CommentRow] = field(default_factory=dict)


def read_rows(
    connection: Connection, layout: Layout, students: Collection[str] | None
) -> dict[str, Rows]:
    """By student, the rows of their submission. They stay locked until the transaction ends."""
    work, handed = SUBMISSIONS.c, SUBMITTED_NOTEBOOKS.c
    chosen = [work.assignment_id == layout.assignment]
    if students is not None:
        chosen.append(work.student_id.in_(students))
    submissions = select(work.student_id, work.id, work.timestamp, work.extension).where(*chosen)
    found = {student: Rows(*rest) for student, *rest in connection.execute(submissions)}
    # nbgrader's indexes start with the notebook and the cell, so naming those avoids a scan.
    chosen.append(handed.notebook_id.in_(layout.notebooks.values()))
    notebooks = SUBMITTED_NOTEBOOKS.join(SUBMISSIONS)

    def read(table: Table, kind: Any, key: Any, names: dict[Any, str]) -> Iterator[Any]:
        source = notebooks if table is SUBMITTED_NOTEBOOKS else table.join(notebooks)
        query = select(work.student_id, key, *(table.c[column] for column in kind._fields))
        query = query.select_from(source).where(*chosen, key.in_(names.values()))
        by_key = {value: name for name, value in names.items()}
        for row in connection.execute(query.with_for_update(of=table)):
            yield found[row[0]], by_key[row[1]], kind._make(row[2:])

    for rows, name, row in read(
        SUBMITTED_NOTEBOOKS, NotebookRow, handed.notebook_id, layout.notebooks
    ):
        rows.notebooks[name] = row
    for rows, question, row in read(GRADES, GradeRow, GRADES.c.cell_id, layout.graded):
        rows.grades[question] = row
    for rows, question, row in read(COMMENTS, CommentRow, COMMENTS.c.cell_id, layout.commented):
        rows.comments[question] = row
    return found


def add_submission(connection: Connection, layout: Layout, student: str) -> Rows:
    """Start a student's submission, and add the student if they are new."""
    if not connection.scalar(select(Student.__table__.c.id).filter_by(id=student)):
        connection.execute(insert(Student.__table__), {"id": student})
    rows = Rows(new_uuid())
    keys = {"id": rows.id, "assignment_id": layout.assignment, "student_id": student}
    connection.execute(insert(SUBMISSIONS), keys)
    return rows


def set_timestamp(connection: Connection, rows: Rows, timestamp: datetime | None) -> None:
    """Date a submission."""
    if rows.timestamp != timestamp:
        rows.timestamp = timestamp
        connection.execute(update(SUBMISSIONS).filter_by(id=rows.id), {"timestamp": timestamp})


class RowWriter:
    """Gathers new and changed rows, and writes each table's together."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        tables = (SUBMITTED_NOTEBOOKS, GRADES, COMMENTS)
        self._new: dict[Table, dict[str, dict[str, Any]]] = {table: {} for table in tables}
        self._changed: dict[Table, dict[str, dict[str, Any]]] = {table: {} for table in tables}

    def complete(self, rows: Rows) -> None:
        """Give a submission a row for every notebook, grade and comment that it lacks."""
        layout = self._layout
        for name in layout.notebooks.keys() - rows.notebooks.keys():
            keys = {"assignment_id": rows.id, "notebook_id": layout.notebooks[name]}
            rows.notebooks[name] = self._add(SUBMITTED_NOTEBOOKS, NotebookRow, keys)
        for table, kind, cells, held in (
            (GRADES, GradeRow, layout.graded, rows.grades),
            (COMMENTS, CommentRow, layout.commented, rows.comments),
        ):
            for question in cells.keys() - held.keys():
                keys = {"notebook_id": rows.notebooks[question[0]].id, "cell_id": cells[question]}
                held[question] = self._add(table, kind, keys)

    def set(self, table: Table, held: dict[Any, Any], name: object, **columns: object) -> None:
        """Change some columns of one of the rows that a submission holds."""
        old = held[name]
        if (new := old._replace(**columns)) == old:
            return
        held[name] = new
        if new.id in self._new[table]:
            self._new[table][new.id] |= columns
        else:
            self._changed[table][new.id] = new._asdict() | {"key": new.id}

    def write(self, connection: Connection) -> None:
        """Write all that has been gathered."""
        for table, new in self._new.items():
            if new:
                connection.execute(insert(table), list(new.values()))
            if changed := self._changed[table]:
                for row in changed.values():
                    del row["id"]
                statement = update(table).where(table.c.id == bindparam("key"))
                connection.execute(statement, list(changed.values()))
            new.clear()
            changed.clear()

    def _add(self, table: Table, kind: Any, keys: dict[str, str]) -> Any:
        row = kind(new_uuid())
        self._new[table][row.id] = row._asdict() | keys
        return row
