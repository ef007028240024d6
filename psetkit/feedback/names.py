"""The names by which an LMS hands feedback files to the right students."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from psetkit.course import Course
from psetkit.gradebook.database import connect
from psetkit.gradebook.receipts import RECEIPTS
from psetkit.gradebook.register import PEOPLE
from psetkit.gradebook.schema import WHOLE_COURSE
from psetkit.gradebook.standing import Standing
from psetkit.lms import ADAPTERS, PLAIN
from psetkit.lms.people import Person


@dataclass
class Routes:
    """How each student's page gets to them.

    `names` has the pages that go in the zip, by student. A team that handed in as a group has one.
    `by_hand` are the students whose own page the LMS has no way to deliver.
    """

    names: dict[str, str] = field(default_factory=dict)
    by_hand: list[str] = field(default_factory=list)


def route_feedback(
    course: Course, assignment: str, standings: Sequence[Standing], filename: str
) -> Routes:
    """Name the pages of these students for the LMS that the class's work came from."""
    prefixes, from_an_lms = _prefixes(course, assignment, standings)
    routes, sent = Routes(), dict[str, Standing]()
    # All members see a group's file, so it is that of one with the fewest adjustments of their own.
    for standing in sorted(standings, key=lambda s: (len(s.adjustments), s.late.extended)):
        student, prefix = standing.student, prefixes[standing.student]
        if prefix and prefix not in sent:
            routes.names[student], sent[prefix] = prefix + filename, standing
        elif not prefix or not _same_grade(standing, sent[prefix]):
            routes.names[student] = f"{student}/{filename}"
            if from_an_lms:
                routes.by_hand.append(student)
    return routes


def _same_grade(one: Standing, other: Standing) -> bool:
    return one.total == other.total and one.excused == other.excused


def _prefixes(
    course: Course, assignment: str, standings: Sequence[Standing]
) -> tuple[dict[str, str], bool]:
    """By student, the start of a name that reaches them, and whether any work came from an LMS."""
    with connect(course) as connection:
        receipts = RECEIPTS.load(connection, assignment)
        people = PEOPLE.load(connection, WHOLE_COURSE)
    sources = Counter(receipt.lms for receipt in receipts.values() if receipt.prefix)
    prefixes = {}
    for standing in standings:
        own, authors = receipts.get(standing.student), receipts.get(standing.author)
        upload = authors if authors and authors.team and not (own and own.prefix) else own
        if upload and upload.prefix:
            lms, uploaded = upload.lms, upload.prefix
        else:
            lms, uploaded = max(sources, key=sources.__getitem__, default=PLAIN.key), ""
        person = people.get(standing.student) or Person(standing.student)
        prefixes[standing.student] = ADAPTERS[lms].feedback_prefix(person, assignment, uploaded)
    return prefixes, bool(sources)
