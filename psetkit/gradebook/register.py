"""Who is who: the one place where a name or an LMS's id becomes a student's id."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from nbgrader.api import Assignment, Student, SubmittedAssignment
from sqlalchemy import Connection, delete, insert, select, update

from psetkit.base.text import count, fold, listed
from psetkit.course import Course
from psetkit.gradebook.membership import read_left, set_left
from psetkit.gradebook.schema import WHOLE_COURSE, Store
from psetkit.lms.people import LOOSE_KINDS, Person, as_key, institution_id, safe_id

PEOPLE = Store("person", Person)
# A roster that omits more than this share of the class, and more than a few, is one section's.
MOST_LEAVING, FEW = 0.25, 3
MARKUP = str.maketrans({"<": "‹", ">": "›", '"': "”"})


class Register:
    """The gradebook's students, with every id that each has been seen under."""

    def __init__(self, course: Course, assignment: str, connection: Connection) -> None:
        self._connection = connection
        self._stored = {row.id: row for row in connection.execute(select(Student.__table__))}
        self.students = PEOPLE.load(connection, WHOLE_COURSE)
        for student, row in self._stored.items():
            entered = Person.named("", row.first_name or "", row.last_name or "")
            entered.id, entered.ids = student, institution_id(student)
            person = self.students.setdefault(student, entered)
            if fold(person.name) != fold(entered.name):
                person.spellings |= entered.spellings
            person.first_name, person.last_name = row.first_name or "", row.last_name or ""
            person.ids |= {k: v for k, v in [("email", row.email), ("lms", row.lms_user_id)] if v}
        work = SubmittedAssignment
        graded = connection.execute(select(work.student_id, Assignment.name).join(Assignment)).all()
        self._graded_here = {student for student, name in graded if name == assignment}
        self._handed_in = set(course.submitters(assignment))
        others = set(course.assignments()) - {assignment}
        # These ids are in use beyond this assignment's submitted/, so they can no longer change.
        self._fixed = {row[0] for row in graded} | {s for a in others for s in course.submitters(a)}
        for removed in {*self.students} - {*self._stored, *self._fixed, *self._handed_in}:
            del self.students[removed]
        # Work that came by the exchange is in submitted/ before its author is in the gradebook.
        for student in self._fixed | self._handed_in:
            self.students.setdefault(student, Person(student, ids=institution_id(student)))
        # Pairs of ids that a roster has shown to be one person's: the spare, then the one in use.
        self.doubles: list[tuple[str, str]] = []
        self.left = read_left(connection)

    @property
    def left_the_roster(self) -> list[str]:
        """The students who have left, less any group that was once taken for a student."""
        known = self.left & self.students.keys()
        return sorted(student for student in known if self.students[student].has_been_enrolled)

    def find(self, people: Sequence[Person]) -> list[Person | None]:
        """Each one's student: by an id, or else by a name that nobody else could answer to.

        No two of the people get the same student.
        """
        found: list[Person | None] = []
        taken = set()
        for owners in self._owners(people):
            student = next((s for s in owners if s.id not in taken), None)
            found.append(student)
            if student:
                taken.add(student.id)

        by_name = defaultdict(list)
        for student in self.students.values():
            for spelling in student.spellings if student.id not in taken else ():
                by_name[spelling].append(student)
        wanted, suitors = {}, defaultdict(list)
        for place, person in enumerate(people):
            namesakes = (s for spelling in person.spellings for s in by_name[spelling])
            if found[place] is None:
                wanted[place] = {s.id for s in namesakes if not s.differs_from(person)}
                for candidate in wanted[place]:
                    suitors[candidate].append(place)
        for candidate, (place, *rivals) in suitors.items():
            if not rivals and wanted[place] == {candidate}:
                found[place] = self.students[candidate]
        return found

    def enrol(self, people: Sequence[Person], from_roster: bool) -> list[Person]:
        """Find each one's student, or make one. A roster's names replace those on record."""
        owners, found = self._owners(people), self.find(people)
        ids = _FreeIds(self.students)
        students = [
            student or Person(ids.claim(person.id), on_roster=False)
            for person, student in zip(people, found, strict=True)
        ]
        by_id = {student.id: student for student in students}
        self.students |= by_id
        for person, student, sharers in zip(people, students, owners, strict=True):
            spares = {s.id: s for s in sharers if from_roster and s.id not in by_id}
            absorbed = [self._absorb(student, spare) for spare in spares.values()]
            if all(absorbed):
                student.learn(person, trusted=from_roster)
        return students

    def namesakes(self, people: Sequence[Person]) -> list[list[str]]:
        """For each, the other students who have the name and might be the same person."""
        by_name = defaultdict(list)
        for student in self.students.values():
            for spelling in student.spellings:
                by_name[spelling].append(student)
        return [
            sorted(
                {
                    other.id
                    for spelling in person.spellings
                    for other in by_name[spelling]
                    if other is not person and not other.differs_from(person)
                }
            )
            for person in people
        ]

    def follow_roster(
        self, found: Sequence[Person], newcomers: Collection[Person], whole_class: bool = False
    ) -> list[str]:
        """Mark as having left those whom a roster no longer lists. Returns notes for the TA.

        `found` are the students that it lists. One of its `newcomers` may be an absent student
        under another id, who then stays. So does everyone, if it seems to list part of the class.
        """
        present, notes = {student.id for student in found}, []
        staying = [student for student in self.students.values() if student.id not in self.left]
        enrolled = [student for student in staying if whole_class or student.has_been_enrolled]
        for student in found:
            student.on_roster = True
        if back := sorted(self.left & present):
            notes.append(f"Back on the roster: {', '.join(back)}.")
        self.left -= present
        present |= {spare for spare, _ in self.doubles}
        absent = [student for student in enrolled if student.id not in present]
        before = len(absent) + len({s.id for s in found} - {new.id for new in newcomers})
        share = len(absent) / (before or 1)
        if not whole_class and (share > 0.5 or (share > MOST_LEAVING and len(absent) > FEW)):
            return [
                *notes,
                f"The roster omits {count(len(absent), 'student')} "
                f"({listed(sorted(s.id for s in absent))}), so it is taken for part of the class. "
                "If they have left, collect with it and --whole-class.",
            ]
        for student in absent:
            if whole_class or all(student.differs_from(new) for new in newcomers):
                student.on_roster = True
                self.left.add(student.id)
        return notes

    def save(self) -> None:
        """Write the students, their ids and who has left to the gradebook."""
        connection = self._connection
        for student, person in self.students.items():
            values = {
                "first_name": _safe_text(person.first_name),
                "last_name": _safe_text(person.last_name),
                "email": _safe_text(person.ids.get("email", "")),
                "lms_user_id": _safe_text(person.ids.get("lms", "")),
            }
            if student not in self._stored:
                connection.execute(insert(Student), {"id": student, **values})
            elif any(getattr(self._stored[student], name) != values[name] for name in values):
                connection.execute(update(Student).where(Student.id == student), values)
        connection.execute(
            delete(Student).where(Student.id.in_({*self._stored} - {*self.students}))
        )
        PEOPLE.replace(connection, WHOLE_COURSE, self.students)
        self.left &= self.students.keys()
        set_left(connection, self.left)

    def _owners(self, people: Sequence[Person]) -> list[list[Person]]:
        """For each, the students who share an id, the one whose id matters most first."""
        owners = defaultdict(list)
        for student in self.students.values():
            for key in student.keys:
                owners[key].append(student)
        found = []
        for person in people:
            keys = sorted(person.keys, key=lambda key: (key[0] in LOOSE_KINDS, key))
            # At many universities a login is the student number.
            for kind, other in (("login", "number"), ("number", "login")):
                if kind in person.ids:
                    keys.append(as_key(other, person.ids[kind]))
            if folder := person.ids.get("folder"):
                keys += [as_key(kind, folder) for kind in ("login", "email", "number")]
            students = [
                student
                for key in keys
                for student in owners[key]
                if key[0] not in LOOSE_KINDS or not student.differs_from(person)
            ]
            if folder in self.students:
                students.insert(0, self.students[folder])
            if user := person.ids.get("lms"):
                # A roster's id may be the LMS's. The name shows that it is no coincidence.
                same_id = owners[as_key("login", user)] + owners[as_key("number", user)]
                students += [s for s in same_id if s.spellings & person.spellings]
            found.append(sorted(students, key=self._rank))
        return found

    def _absorb(self, student: Person, spare: Person) -> bool:
        """Make two entries one, unless that would put work or marks at risk."""
        self.doubles.append((spare.id, student.id))
        if spare.id in self._fixed or {spare.id, student.id} <= self._handed_in:
            return False
        student.learn(spare, trusted=spare.is_listed)
        self.students.pop(spare.id, None)
        return True

    def _rank(self, student: Person) -> tuple[bool, bool, bool]:
        return (
            student.id not in self._graded_here,
            student.id not in self._fixed,
            not student.is_listed,
        )


class _FreeIds:
    """Gives out new ids. Two that differ only in case would be one folder on macOS and Windows."""

    def __init__(self, taken: Collection[str]) -> None:
        self._taken = {student.casefold() for student in taken}
        self._last_number: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        """The wanted id, made safe, with a number after it if it is taken."""
        free = stem = safe_id(wanted) or "student"
        while free.casefold() in self._taken:
            self._last_number[stem] += 1
            free = f"{stem}-{self._last_number[stem] + 1}"
        self._taken.add(free.casefold())
        return free


def _safe_text(text: str) -> str | None:
    """The Formgrader writes names into its pages as they are."""
    words = "".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split()
    return " ".join(words).translate(MARKUP)[:128] or None
