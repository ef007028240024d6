"""Who works in which team, and who has left the course."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, select

from psetkit.course import Course
from psetkit.gradebook.layout import SUBMISSIONS, assignment_id
from psetkit.gradebook.schema import LOG, WHOLE_COURSE, Store

TEAMS = Store("team", str)  # by student, the name of their team for an assignment
_LEFT = Store("left", bool)


def read_left(connection: Connection) -> set[str]:
    """The students who have left the roster. Their data stays."""
    return set(_LEFT.load(connection, WHOLE_COURSE))


def set_left(connection: Connection, students: Collection[str]) -> None:
    """Make these, and only these, the students who have left."""
    _LEFT.replace(connection, WHOLE_COURSE, dict.fromkeys(students, True))


def read_authors(connection: Connection, course: Course, assignment: str) -> dict[str, str]:
    """By member of a team that has handed in, the member whose folder holds the team's work.

    It stays the same once that work is graded and marked, whoever hands in later.
    """
    members = defaultdict(list)
    for student, team in sorted(TEAMS.load(connection, assignment).items()):
        members[team].append(student)
    if not members:
        return {}
    work = SUBMISSIONS.c
    key = assignment_id(connection, assignment)
    graded = set(connection.scalars(select(work.student_id).where(work.assignment_id == key)))
    decided = select(LOG.c.student).where(LOG.c.assignment == assignment, LOG.c.cell != "")
    marked = set(connection.scalars(decided.distinct()))
    handed_in = graded | set(course.submitters(assignment))
    authors: dict[str, str] = {}
    for team_members in members.values():
        author = max(team_members, key=lambda s: (s in marked, s in graded, s in handed_in))
        if author in handed_in:
            authors |= dict.fromkeys(team_members, author)
    return authors
