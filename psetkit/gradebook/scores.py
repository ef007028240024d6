"""Recording one submission's result, in one transaction, keeping the TA's marks."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from nbgrader.api import Student
from sqlalchemy import Connection, bindparam, select, update

from psetkit.gradebook.layout import (
    COMMENTS,
    GRADES,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    Layout,
    Question,
    find_or_add,
    rows_of,
)
from psetkit.model.result import CellResult, NotebookResult, Result

BLANK = "No response."
CHANGED = "This answer changed after it was marked."

_SET_GRADE = update(GRADES).where(GRADES.c.id == bindparam("key"))
_SET_COMMENT = update(COMMENTS).where(COMMENTS.c.id == bindparam("key"))


def recorded_scores(connection: Connection, layout: Layout) -> dict[str, dict[Question, float]]:
    """By student, the automatic scores that the gradebook holds."""
    questions = {key: question for question, key in layout.graded.items()}
    rows = connection.execute(
        select(SUBMISSIONS.c.student_id, GRADES.c.cell_id, GRADES.c.auto_score)
        .select_from(GRADES.join(SUBMITTED_NOTEBOOKS).join(SUBMISSIONS))
        .where(SUBMISSIONS.c.assignment_id == layout.assignment)
    )
    scores: dict[str, dict[Question, float]] = defaultdict(dict)
    for student, cell, score in rows:
        scores[student][questions[cell]] = score
    return scores


def record_result(
    connection: Connection,
    layout: Layout,
    result: Result,
    earlier: Result | None,
    timestamp: datetime | None,
) -> None:
    """Recording the same result twice leaves the same gradebook, so a killed run can be redone."""
    student = find_or_add(connection, Student.__table__, id=result.student)
    keys = {"assignment_id": layout.assignment, "student_id": student}
    submission = find_or_add(connection, SUBMISSIONS, **keys)
    connection.execute(update(SUBMISSIONS).filter_by(id=submission), {"timestamp": timestamp})
    resubmitted = earlier is not None and earlier.submission_digest != result.submission_digest
    before = {notebook.name: notebook for notebook in earlier.notebooks} if earlier else {}
    for notebook in result.notebooks:
        key = layout.submitted_notebook(connection, submission, notebook.name)
        old = before.get(notebook.name, NotebookResult(notebook.name, []))
        # A flag that the TA has cleared, or raised, stays so until there is something new.
        if notebook.flags != old.flags or (notebook.flags and resubmitted):
            flagged = {"flagged": bool(notebook.flags)}
            connection.execute(update(SUBMITTED_NOTEBOOKS).filter_by(id=key), flagged)
        digests = {cell.id: cell.answer_digest for cell in old.cells if resubmitted}
        changed = {
            c.id for c in notebook.cells if digests.get(c.id, c.answer_digest) != c.answer_digest
        }
        _record_cells(connection, layout, key, notebook, changed)


def _record_cells(
    connection: Connection, layout: Layout, key: str, notebook: NotebookResult, changed: set[str]
) -> None:
    graded = [layout.graded[notebook.name, cell.id] for cell in notebook.cells]
    commented = [layout.commented.get((notebook.name, cell.id), "") for cell in notebook.cells]
    grades = rows_of(connection, GRADES, key, graded)
    comments = rows_of(connection, COMMENTS, key, commented)
    new_grades, new_comments = [], []
    for cell, grade_key, comment_key in zip(notebook.cells, graded, commented, strict=True):
        grade, comment = grades[grade_key], comments.get(comment_key)
        review = cell.id in changed and grade.manual_score is not None
        new_grades.append(
            {"key": grade.id} | _grade_columns(cell, grade, review, comment is not None)
        )
        if comment:
            new_comments.append(
                {"key": comment.id} | _comment_columns(cell, grade, comment, review)
            )
    for statement, rows in ((_SET_GRADE, new_grades), (_SET_COMMENT, new_comments)):
        if rows:
            connection.execute(statement, rows)


def _grade_columns(cell: CellResult, grade: Any, review: bool, has_comment: bool) -> dict[str, Any]:
    # Where there is no comment to keep the old mark in, it stays in its box for the TA to resolve.
    mark = None if review and has_comment else grade.manual_score
    awaited = cell.score is None if mark is None else review or grade.needs_manual_grade
    return {"auto_score": cell.score, "manual_score": mark, "needs_manual_grade": awaited}


def _comment_columns(cell: CellResult, grade: Any, comment: Any, review: bool) -> dict[str, Any]:
    if review:
        remark = f' The comment was: "{comment.manual_comment}"' if comment.manual_comment else ""
        old_mark = f"{CHANGED} It had {grade.manual_score:g} of {cell.max_score:g}.{remark}"
        return {"auto_comment": old_mark, "manual_comment": None}
    awaiting_review = grade.manual_score is None and (comment.auto_comment or "").startswith(
        CHANGED
    )
    note = comment.auto_comment if awaiting_review else BLANK if cell.blank else None
    return {"auto_comment": note, "manual_comment": comment.manual_comment}
