"""A TA's marks, comments and flags in the gradebook."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from psetkit.gradebook.layout import (
    COMMENTS,
    GRADES,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    Layout,
    Question,
    rows_of,
)


class Given(NamedTuple):
    """What an answer has been given. `mark` is None while it awaits one."""

    mark: float | None
    comment: str

    @classmethod
    def of(cls, auto: float | None, manual: float | None, awaited: bool, comment: str) -> "Given":
        return cls(None if awaited else auto if manual is None else manual, comment)


class MarkedAnswer:
    """One written answer's rows."""

    def __init__(self, connection: Connection, grade: Any, comment: Any) -> None:
        self._connection, self._grade, self._comment = connection, grade.id, comment.id
        text = comment.manual_comment or ""
        self.given = Given.of(grade.auto_score, grade.manual_score, grade.needs_manual_grade, text)

    def set_mark(self, mark: float) -> None:
        values = {"manual_score": mark, "needs_manual_grade": False}
        self._connection.execute(update(GRADES).filter_by(id=self._grade), values)

    def set_comment(self, text: str) -> None:
        values = {"manual_comment": text or None}
        self._connection.execute(update(COMMENTS).filter_by(id=self._comment), values)


class MarkBook:
    """One assignment's marks and flags, to read and change within a transaction."""

    def __init__(self, connection: Connection, assignment: str) -> None:
        self._connection, self._layout = connection, Layout.read(connection, assignment)
        handed = SUBMITTED_NOTEBOOKS.c
        rows = connection.execute(
            select(SUBMISSIONS.c.student_id, handed.notebook_id, handed.id)
            .select_from(SUBMITTED_NOTEBOOKS.join(SUBMISSIONS))
            .where(SUBMISSIONS.c.assignment_id == self._layout.assignment)
        )
        self._handed = {(student, notebook): key for student, notebook, key in rows}

    def answer(self, student: str, question: Question) -> MarkedAnswer | None:
        """None if the work or the question is no longer in the gradebook."""
        layout = self._layout
        try:
            handed = self._handed[student, layout.notebooks[question[0]]]
            grade, comment = (
                rows_of(self._connection, table, handed, [cells[question]])[cells[question]]
                for table, cells in ((GRADES, layout.graded), (COMMENTS, layout.commented))
            )
        except KeyError:
            return None
        return MarkedAnswer(self._connection, grade, comment)

    def clear_flags(self, students: Collection[str]) -> None:
        keys = [key for (student, _), key in self._handed.items() if student in students]
        theirs = update(SUBMITTED_NOTEBOOKS).where(SUBMITTED_NOTEBOOKS.c.id.in_(keys))
        self._connection.execute(theirs, {"flagged": False})
