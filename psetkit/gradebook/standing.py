"""Where each student stands on an assignment, read from the gradebook in a few queries."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from nbgrader import api
from nbgrader.utils import parse_utc
from sqlalchemy import Connection, select

from psetkit.base.files import digest_files, regular_files
from psetkit.course import Course
from psetkit.course.digests import tests_digest
from psetkit.course.releases import released_notebooks
from psetkit.course.timestamp import TIMESTAMP, read_timestamp
from psetkit.gradebook.database import open_gradebook
from psetkit.gradebook.late import Lateness, assess
from psetkit.gradebook.layout import Layout
from psetkit.gradebook.layout import Question as Question
from psetkit.gradebook.receipts import Receipt, load_receipts
from psetkit.model.notebook import grade_id
from psetkit.model.result import Result

Status = Literal["graded", "awaiting marks", "flagged", "missing"]


class Comment(NamedTuple):
    manual: str = ""
    auto: str = ""


@dataclass
class Mark:
    """One question's score. `manual` says that a TA marks it."""

    notebook: str
    cell: str
    max_score: float
    manual: bool
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float = 0.0
    needs_mark: bool = False
    manual_comment: str = ""
    auto_comment: str = ""

    @property
    def score(self) -> float | None:
        """None while there is neither a manual nor an automatic score."""
        score = self.auto_score if self.manual_score is None else self.manual_score
        return None if score is None else round(score + self.extra_credit, 6)


@dataclass
class Standing:
    """One student. `marks` has every question, in notebook order, even for missing work.

    `comments` also has those on answer cells that carry no points of their own.
    """

    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    receipt: Receipt | None = None
    status: Status = "missing"
    reasons: list[str] = field(default_factory=list)
    marks: dict[Question, Mark] = field(default_factory=dict)
    comments: dict[Question, Comment] = field(default_factory=dict)
    late: Lateness = field(default_factory=Lateness)
    result: Result | None = None
    # The work or its tests are not what the marks are for: grading must run first.
    stale: bool = False

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.student

    @property
    def max_score(self) -> float:
        return round(sum(mark.max_score for mark in self.marks.values()), 6)

    @property
    def raw_score(self) -> float:
        return round(sum(mark.score or 0 for mark in self.marks.values()), 6)

    @property
    def total(self) -> float:
        """The points so far, less the late penalty. It is final only when the status is graded."""
        return round(max(0.0, self.raw_score - self.late.penalty), 6)


def load_standings(course: Course, assignment: str) -> list[Standing]:
    """Everyone in the gradebook or in `submitted/`, in order of id."""
    with open_gradebook(course) as gradebook, gradebook.engine.connect() as connection:
        layout = Layout.read(connection, assignment)
        key, questions = layout.assignment, _questions(course, assignment, layout)
        person = api.Student
        columns = (person.id, person.first_name, person.last_name, person.email, person.lms_user_id)
        people = {
            student: Standing(student, first or "", last or "", email or "", user or "")
            for student, first, last, email, user in connection.execute(select(*columns))
        }
        grades = rows_by_student(connection, key, api.Grade)
        comments = rows_by_student(connection, key, api.Comment)
        flagged = set(
            connection.scalars(
                select(api.SubmittedAssignment.student_id)
                .join(api.SubmittedNotebook)
                .where(api.SubmittedAssignment.assignment_id == key, api.SubmittedNotebook.flagged)
            )
        )
        lateness = assess(course, assignment, connection)

    receipts, submitters = load_receipts(course, assignment), set(course.submitters(assignment))
    excluded = set(course.directory.student_id_exclude.split(","))
    standings, tests = [], tests_digest(course, assignment, layout.checksums)
    for student in sorted({*people, *submitters} - excluded):
        standing = people.get(student) or Standing(student)
        standings.append(standing)
        standing.receipt = receipts.get(student)
        standing.comments = {
            question: Comment(row.manual_comment or "", row.auto_comment or "")
            for question, row in comments[student].items()
        }
        standing.marks = {
            q: _mark(blank, grades[student].get(q), standing.comments.get(q, Comment()))
            for q, blank in questions.items()
        }
        if student in lateness:
            standing.late = lateness[student]
            standing.result = Result.load(course.result_file(assignment, student))
            standing.stale = student in submitters and _changed(course, assignment, standing, tests)
            _set_status(standing, student in flagged, set(grades[student]))
        elif student in submitters:
            standing.stale = True
            standing.status, standing.reasons = "flagged", ["The work has not been graded yet."]
    return standings


def _set_status(standing: Standing, flagged: bool, recorded: set[Question]) -> None:
    result, reasons = standing.result, standing.reasons
    if flagged:
        reasons += (result and [flag.text for flag in result.flags]) or [
            "Flagged in the Formgrader."
        ]
    if standing.stale:
        reasons.append("The work, or a test, has changed since it was graded.")
    judged = {(n.name, cell.id) for n in result.notebooks for cell in n.cells} if result else set()
    added = [
        mark.cell
        for question, mark in standing.marks.items()
        if question not in recorded
        or (mark.score is None and not mark.manual and question not in judged)
    ]
    if added:
        reasons.append(f"Not graded yet: {', '.join(added)}.")
    if standing.late.doubt:
        reasons.append(standing.late.doubt)

    waiting = [mark.cell for mark in standing.marks.values() if mark.needs_mark]
    standing.status = "flagged" if reasons else "awaiting marks" if waiting else "graded"
    if standing.status == "awaiting marks":
        reasons.append(f"To mark: {', '.join(waiting)}.")


def _changed(course: Course, assignment: str, standing: Standing, tests: str) -> bool:
    files = regular_files(course.submitted(assignment, standing.student), course.directory.ignore)
    if result := standing.result:
        return (result.submission_digest, result.tests_digest) != (digest_files(files), tests)
    # Stock nbgrader keeps no digest, so its timestamp is all there is to go by.
    stamp = read_timestamp(files.get(TIMESTAMP))
    return stamp is not None and stamp != parse_utc(standing.late.submitted)


def _mark(blank: Mark, grade: Any, comment: Comment) -> Mark:
    mark = Mark(blank.notebook, blank.cell, blank.max_score, blank.manual)
    mark.manual_comment, mark.auto_comment = comment
    if grade is not None:
        mark.auto_score, mark.manual_score = grade.auto_score, grade.manual_score
        mark.extra_credit = grade.extra_credit or 0.0
        mark.needs_mark = grade.needs_manual_grade or mark.score is None
    return mark


def _questions(course: Course, assignment: str, layout: Layout) -> dict[Question, Mark]:
    marks = [Mark(*q, points, q in layout.commented) for q, points in layout.points.items()]
    # The gradebook does not keep the order of cells; the released notebook does.
    places = {
        (name, grade_id(cell)): place
        for name, notebook in released_notebooks(course, assignment).items()
        for place, cell in enumerate(notebook["cells"])
    }
    marks.sort(key=lambda m: (m.notebook, places.get((m.notebook, m.cell), len(places)), m.cell))
    return {(mark.notebook, mark.cell): mark for mark in marks}


def rows_by_student(connection: Connection, key: str, kind: Any) -> dict[str, dict[Question, Any]]:
    """The assignment's rows of the table of grades or of comments."""
    work, handed, cell = api.SubmittedAssignment, api.SubmittedNotebook, api.BaseCell.__table__
    table = kind.__table__
    rows: dict[str, dict[Question, Any]] = defaultdict(dict)
    for row in connection.execute(
        select(work.student_id, api.Notebook.name, cell.c.name, table)
        .select_from(table)
        .join(handed, handed.id == table.c.notebook_id)
        .join(work, work.id == handed.assignment_id)
        .join(api.Notebook, api.Notebook.id == handed.notebook_id)
        .join(cell, cell.c.id == table.c.cell_id)
        .where(work.assignment_id == key)
    ):
        rows[row[0]][row[1], row[2]] = row
    return rows
