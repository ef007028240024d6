"""Where each student stands on an assignment: their marks, their total, and whether it is final."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from nbgrader.api import Student
from sqlalchemy import select

from psetkit.base.files import digest_files
from psetkit.course import Course
from psetkit.course.digests import submitted_files, tests_digest, work_digest
from psetkit.course.releases import released_notebooks
from psetkit.course.timestamp import TIMESTAMP, read_timestamp
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import open_book
from psetkit.gradebook.decisions import NO_QUESTION, Decision, Excuse, Extend, SetBonus, latest
from psetkit.gradebook.late import Lateness, LateRules, record_penalties
from psetkit.gradebook.layout import Question
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.membership import TEAMS, read_left
from psetkit.gradebook.receipts import RECEIPTS, Receipt
from psetkit.gradebook.work import RaisedFlag, Work, judged_cells
from psetkit.model.notebook import grade_id
from psetkit.model.result import CellResult, Flag, Result

Status = Literal["graded", "awaiting marks", "flagged", "missing"]


@dataclass
class Standing:
    """One student's marks, total and status on one assignment.

    `marks` has every question, in notebook order, even for missing work. `comments` also has those
    on answer cells that carry no points. `author` is the student whose folder holds the work, who
    in a team may be another member.
    """

    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    team: str = ""
    author: str = ""
    receipt: Receipt | None = None
    status: Status = "missing"
    reasons: list[str] = field(default_factory=list)
    marks: dict[Question, Mark] = field(default_factory=dict)
    comments: dict[Question, str] = field(default_factory=dict)
    flags: list[RaisedFlag] = field(default_factory=list)  # settled ones too
    late: Lateness = field(default_factory=Lateness)
    adjustments: list[Decision] = field(default_factory=list)  # their own bonus, extension, excuse
    result: Result | None = None
    stale: bool = False  # The work or its tests have changed, so it must be graded again.

    @property
    def name(self) -> str:
        """The student's name, or else their id."""
        return f"{self.first_name} {self.last_name}".strip() or self.student

    @property
    def judged(self) -> dict[Question, CellResult]:
        """The judge's result for each question."""
        return judged_cells(self.result)

    @property
    def excused(self) -> bool:
        """Whether staff have left this assignment out of the student's grades."""
        return latest(self.adjustments, Excuse) is not None

    @property
    def bonus(self) -> float:
        """Points that staff have added to the total, and to no one question."""
        return sum(d.action.points for d in self.adjustments if isinstance(d.action, SetBonus))

    @property
    def max_score(self) -> float:
        """The points on offer."""
        return round(sum(mark.max_score for mark in self.marks.values()), 6)

    @property
    def raw_score(self) -> float:
        """The points so far, before any late penalty."""
        return round(sum(mark.score or 0 for mark in self.marks.values()) + self.bonus, 6)

    @property
    def total(self) -> float:
        """The points so far, less the late penalty. It is final only when the status is graded."""
        return round(max(0.0, self.raw_score - self.late.penalty), 6)


def load_standings(
    course: Course,
    assignment: str,
    students: Collection[str] | None = None,
    *,
    copy_penalties: bool = False,
) -> list[Standing]:
    """Everyone in the gradebook or in `submitted/`, or just these students, in order of id.

    Students who are excluded, or who have left the roster, have no standing. With
    `copy_penalties`, nbgrader's tables are given today's late penalties too.
    """
    submitters = set(course.submitters(assignment))
    with open_book(course, assignment) as book:
        standings, works = _read(book, submitters, students)
        if copy_penalties:
            record_penalties(book)
        decisions = {author: book.decisions(author) for author in set(book.authors.values())}
    # Files are read after the transaction, which would keep every marker waiting.
    tests = tests_digest(course, assignment, book.layout.checksums)
    teams = defaultdict(list)
    for member, author in book.authors.items():
        if member in submitters and member != author:
            teams[author].append(member)

    @cache
    def check_files(author: str) -> tuple[bool, list[RaisedFlag]]:
        stale = author in submitters and _changed(course, assignment, works[author], tests)
        rivals = teams.get(author)
        flags = (
            _differing_work(course, assignment, author, rivals, decisions[author]) if rivals else []
        )
        return stale, flags

    for standing in standings:
        if work := works.get(standing.author):
            standing.stale, team_flags = check_files(standing.author)
            standing.flags = [*work.flags, *team_flags]
            _set_status(standing, work)
        elif standing.author in submitters:
            standing.stale = True
            standing.status, standing.reasons = "flagged", ["The work has not been graded yet."]
    return standings


def one_per_team(standings: Iterable[Standing]) -> list[Standing]:
    """One standing for each piece of work that was handed in, since a team's is marked once."""
    chosen: dict[str, Standing] = {}
    for standing in standings:
        preferred = standing.student == standing.author or standing.author not in chosen
        if preferred and standing.status != "missing":
            chosen[standing.author] = standing
    return list(chosen.values())


def _read(
    book: Book, submitters: set[str], students: Collection[str] | None
) -> tuple[list[Standing], dict[str, Work]]:
    connection, assignment, course = book.connection, book.assignment, book.course
    query = select(
        Student.id, Student.first_name, Student.last_name, Student.email, Student.lms_user_id
    )
    people = {row[0]: [value or "" for value in row] for row in connection.execute(query)}
    ids = {*people, *submitters} - course.excluded_students - read_left(connection)
    if students is not None:
        ids &= {*students}
    involved = None if students is None else {*ids, *(book.authors.get(s, s) for s in ids)}
    works, receipts = book.load(involved), RECEIPTS.load(connection, assignment, involved)
    teams, rules, questions = TEAMS.load(connection, assignment), LateRules(book), _in_order(book)
    standings = []
    for student in sorted(ids):
        standing = Standing(*people.get(student, [student]))  # type: ignore[arg-type]
        standings.append(standing)
        standing.team, standing.author = teams.get(student, ""), book.authors.get(student, student)
        standing.receipt = receipts.get(student)
        own = [d for d in book.decisions(student) if d.question == NO_QUESTION]
        standing.adjustments = [
            d for kind in (Excuse, Extend, SetBonus) if (d := latest(own, kind))
        ]
        work = works.get(standing.author)
        marks = work.marks if work else {}
        standing.marks = {
            q: marks[q] if work and q in work.rows.grades else _unmarked(book, q) for q in questions
        }
        if work:
            standing.result = work.result
            standing.comments = {q: m.manual_comment for q, m in marks.items() if m.manual_comment}
        standing.late = rules.assess(student, work, receipts.get(standing.author))
    return standings, works


def _unmarked(book: Book, question: Question) -> Mark:
    return Mark(*question, book.layout.points[question], question in book.layout.commented)


def _in_order(book: Book) -> list[Question]:
    # The gradebook does not keep the order of cells; the released notebook does.
    places = {
        (name, grade_id(cell)): place
        for name, notebook in released_notebooks(book.course, book.assignment).items()
        for place, cell in enumerate(notebook["cells"])
    }
    return sorted(book.layout.points, key=lambda q: (q[0], places.get(q, len(places)), q[1]))


def _set_status(standing: Standing, work: Work) -> None:
    reasons, judged = standing.reasons, work.judged
    reasons += [raised.flag.text for raised in standing.flags if not raised.settled_by]
    if standing.stale:
        reasons.append("The work, or a test, has changed since it was graded.")
    added = [
        mark.cell
        for question, mark in standing.marks.items()
        if question not in work.rows.grades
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


def _changed(course: Course, assignment: str, work: Work, tests: str) -> bool:
    files = submitted_files(course, assignment, work.student)
    if result := work.result:
        return (result.submission_digest, result.tests_digest) != (digest_files(files), tests)
    # Stock nbgrader keeps no digest, so its timestamp is all there is to go by.
    stamp = read_timestamp(files.get(TIMESTAMP))
    return stamp is not None and stamp != work.rows.timestamp


def _differing_work(
    course: Course, assignment: str, author: str, members: list[str], decisions: list[Decision]
) -> list[RaisedFlag]:
    """A flag for each member of a team who handed in other work than that which was graded."""
    graded, flags = work_digest(course, assignment, author), []
    for member in members:
        if (theirs := work_digest(course, assignment, member)) != graded:
            text = f"{author} and {member} are a team, and their work differs. {author}'s counts."
            flags.append(
                RaisedFlag.of(Flag("Team's work differs", text), "", (graded, theirs), decisions)
            )
    return flags
