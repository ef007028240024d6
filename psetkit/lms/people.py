"""Who is who: the one place where a name or an LMS's id becomes a student's id."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from nbgrader.api import Student, SubmittedAssignment
from sqlalchemy import Connection, delete, insert, select, update

from psetkit.course import Course
from psetkit.lms.receipts import load_record, save_record
from psetkit.tables import fold

# Several of these can be one person's, so two that differ do not show two people.
LOOSE_KINDS = ("folder", "email")
MARKUP = str.maketrans({"<": "‹", ">": "›", '"': "”"})


@dataclass
class Person:
    """Someone as one source describes them.

    `ids` are by kind: login, email, number, lms, folder, or one that holds for one assignment.
    `id` is the student's id, or for a newcomer the one to give them.
    """

    id: str = ""
    first_name: str = ""
    last_name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    spellings: set[str] = field(default_factory=set)

    @classmethod
    def named(cls, full: str = "", first: str = "", last: str = "") -> "Person":
        """From a name in two parts, or from `Ann Lee` or `Lee, Ann`."""
        if not (first and last):
            full = full or first or last
            if "," not in full:
                first, _, last = full.rpartition(" ")
                return cls("", first, last, spellings={fold(full)} - {""})
            last, _, first = full.rpartition(",")
        spellings = {fold(first + last), fold(last + first)} - {""}
        return cls("", first.strip(), last.strip(), spellings=spellings)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def keys(self) -> set[tuple[str, str]]:
        return {_key(kind, value) for kind, value in self.ids.items()}

    def differs_from(self, other: "Person") -> bool:
        shared = (self.ids.keys() & other.ids.keys()) - set(LOOSE_KINDS)
        return any(_key(kind, self.ids[kind]) != _key(kind, other.ids[kind]) for kind in shared)


def participant_kind(assignment: str) -> str:
    """Moodle's participant ids and Canvas's anonymous ones change with every assignment."""
    return f"participant in {assignment}"


def safe_id(text: str) -> str:
    """Fit for a folder, a URL, a page and nbgrader's exchange. It may come out empty."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.@]+", "-", plain)[:60].strip("-.@")


def _safe_text(text: str) -> str | None:
    """The Formgrader writes names into its pages as they are."""
    words = "".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split()
    return " ".join(words).translate(MARKUP)[:128] or None


def _key(kind: str, value: str) -> tuple[str, str]:
    # Spreadsheets drop leading zeros.
    if number := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", value):
        return kind, number[1]
    return kind, value.casefold() if kind in ("login", "email", "number") else value


class Register:
    """The gradebook's students, with every id that each has been seen under."""

    def __init__(self, course: Course, connection: Connection) -> None:
        self._course, self._connection = course, connection
        self._file = course.records / "students.json"
        self._stored = {row.id: row for row in connection.execute(select(Student.__table__))}
        self.students = load_record(self._file, dict[str, Person]) or {}
        for student, row in self._stored.items():
            entered = Person.named("", row.first_name or "", row.last_name or "")
            entered.id, entered.ids = student, {"login": student}
            person = self.students.setdefault(student, entered)
            if fold(person.name) != fold(entered.name):
                person.spellings |= entered.spellings
            person.first_name, person.last_name = row.first_name or "", row.last_name or ""
            person.ids |= {k: v for k, v in [("email", row.email), ("lms", row.lms_user_id)] if v}
        # Work that came by the exchange is in submitted/ before its author is in the gradebook.
        self._submitters = {s for a in course.assignments() for s in course.submitters(a)}
        for removed in self.students.keys() - self._stored.keys() - self._submitters:
            del self.students[removed]
        for student in self._submitters:
            self.students.setdefault(student, Person(student, ids={"login": student}))

    def find(self, people: Sequence[Person]) -> list[Person | None]:
        """Each one's student: by an id, or else by a name that nobody else could answer to.

        No two of the people get the same student.
        """
        found: list[Person | None] = []
        taken = set()
        for owners in self._owners(people):
            student = next((s for s in owners if s.id not in taken), None)
            found.append(student)
            taken |= {student.id} if student else set()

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
        students, doubles = [], self._owners(people)
        taken = {student.casefold() for student in self.students}
        for person, student in zip(people, self.find(people), strict=True):
            if student is None:
                student = Person(_claim_id(person.id, taken))
                self.students[student.id] = student
            if not student.name or (from_roster and person.name):
                same = student.name == person.name and len(person.spellings) == 1
                if not same:
                    student.first_name, student.last_name = person.first_name, person.last_name
            student.ids = student.ids | person.ids if from_roster else person.ids | student.ids
            student.spellings |= person.spellings
            students.append(student)
        if from_roster:
            self._drop_doubles(students, doubles)
        return students

    def namesakes(self, person: Person) -> list[str]:
        """The other students who might be this one."""
        return sorted(
            s.id
            for s in self.students.values()
            if s is not person and s.spellings & person.spellings and not s.differs_from(person)
        )

    def save(self) -> None:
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
        save_record(self._file, self.students)

    def _owners(self, people: Sequence[Person]) -> list[list[Person]]:
        """For each, the students who share an id, those who have handed in work first."""
        owners = defaultdict(list)
        for student in self.students.values():
            for key in student.keys:
                owners[key].append(student)
        found = []
        for person in people:
            keys = sorted(person.keys, key=lambda key: (key[0] in LOOSE_KINDS, key))
            if folder := person.ids.get("folder"):
                keys += [_key(kind, folder) for kind in ("login", "email", "number")]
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
                listed = owners[_key("login", user)] + owners[_key("number", user)]
                students += [s for s in listed if s.spellings & person.spellings]
            found.append(sorted(students, key=lambda s: s.id not in self._submitters))
        return found

    def _drop_doubles(self, students: list[Person], doubles: list[list[Person]]) -> None:
        """Where a roster shows two entries to be one person, the one without work goes."""
        busy = {*self._connection.scalars(select(SubmittedAssignment.student_id))}
        busy |= self._submitters | {student.id for student in students}
        for student, others in zip(students, doubles, strict=True):
            for other in others:
                if other.id not in busy and other.id in self.students:
                    del self.students[other.id]
                    student.ids = other.ids | student.ids
                    student.spellings |= other.spellings
                    if len(other.spellings) > 1 or not student.name:
                        student.first_name, student.last_name = other.first_name, other.last_name


def _claim_id(wanted: str, taken: set[str]) -> str:
    # Folders that differ only in case are one folder on macOS and Windows.
    stem = safe_id(wanted) or "student"
    options = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    free = next(option for option in options if option.casefold() not in taken)
    taken.add(free.casefold())
    return free
