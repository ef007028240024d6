"""What the rest of psetkit asks of an LMS, and the answers that most of them share."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from unicodedata import normalize

from psetkit.base.tables import NUMBER, Row, Table, Value
from psetkit.base.text import fold
from psetkit.lms.people import Person, safe_id

NAME_HEADERS = (
    ("full name", "name", "student name", "student"),
    ("first name", "given name", "forename", "first"),
    ("last name", "family name", "surname", "last"),
)
EMAIL_HEADERS = ("email", "email address")
LMS_ID_HEADERS = ("lms_user_id", "lms id", "canvas user id", "canvas id", "user id")
# A lone point before three digits is taken for a decimal point, unless they end in a needless 0.
THOUSANDS = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?:(?:[,\s'’]\d{3})+|(?:\.\d{3})+(?=,)|(?:\.\d\d0)+))"
    r"(?:[.,](?P<fraction>\d+))?"
)


@dataclass
class Label:
    """What the name of a file in a download says."""

    user: str  # the LMS's id of whoever handed it in
    name: str
    prefix: str  # all that the LMS put before the student's own name for the file
    file: str
    time: datetime | None = None  # by the LMS's clock
    marked_late: bool = False
    serial: int = 0  # greater for a later upload
    note: str = ""  # for the TA
    doubtful: bool = False  # `user` may be nobody, so it never makes a new student
    loose: bool = False  # `user` is only what the student called the file
    team: str = ""
    team_owned: bool = False  # `user` is the team's id, not a member's


@dataclass
class GradeColumn:
    """A column that takes a grade. `points` is its maximum, where the file gives it."""

    index: int
    title: str
    points: float | None


@dataclass
class Columns:
    """Where things are in a roster or a gradebook file."""

    names: list[int | None]  # the full, first and last name
    ids: dict[str, int | None]  # by kind, as in `Person.ids`
    grades: list[GradeColumn] = field(default_factory=list)
    team: int | None = None
    # Groups may be teams or whole tutorials, so they count only if the download is named by them.
    group: int | None = None


@dataclass
class Progress:
    """What a row of a gradebook file says about the student's submission."""

    time: datetime | None = None
    has_work: bool = False
    marked_late: bool = False
    extended: bool = False
    extended_to: datetime | None = None
    locked: bool = False  # the LMS will not take a grade
    notes: list[str] = field(default_factory=list)


@dataclass
class Sample:
    """A synthetic student, as an LMS would know them."""

    assignment: str
    points: float
    person: Person
    user: int
    time: datetime | None
    late: bool


class Lms:
    """An adapter: how one LMS names the files of a download, and lays out its gradebook file."""

    key: str  # as typed after --lms
    title: str
    separators = ","  # those that it accepts in an upload
    accepts_utf16 = False
    marks_late_work = False  # so work with no late mark was on time, even with no time
    excused_grade = ""  # what excuses a student in an upload, if anything does
    upload_advice = ""

    # The download.

    def read_name(self, path: str) -> Label | None:
        """What a path says, if it begins as this LMS names its files."""
        raise NotImplementedError

    def read_path(self, path: str) -> Label | None:
        """As `read_name`, passing over folders left by unpacking and packing again."""
        parts = path.split("/")
        labels = (self.read_name("/".join(parts[depth:])) for depth in range(len(parts)))
        return next(filter(None, labels), None)

    def count_fitting(self, paths: Collection[str]) -> int:
        """How many of these paths this LMS may have written."""
        return sum(bool(self.read_path(path)) for path in paths)

    def label_files(
        self, paths: Collection[str], titles: Sequence[str], peek: Callable[[str], str]
    ) -> dict[str, Label]:
        """By path, the label of each file that has an owner.

        `titles` are the assignment's name and its notebooks'. `peek` gives the start of a file.
        """
        return {path: label for path in paths if (label := self.read_path(path))}

    def is_index(self, path: str) -> bool:
        """Whether this is a file of the LMS's own, which belongs to no student."""
        return False

    def mark_team(self, label: Label, teams: Mapping[str, str]) -> None:
        """Note on a label which team it names, if any. `teams` are by folded name."""
        if team := teams.get(fold(label.name or label.user)):
            label.team, label.team_owned = team, True

    def person(self, user: str, name: str, assignment: str) -> Person:
        """The person whom a download calls by this id and name."""
        person = Person.named(name)
        person.id, person.ids = f"{safe_id(name).lower()[:40] or 'student'}-{user}", {"lms": user}
        return person

    def proof_of_identity(self, user: str) -> str:
        """The roster that would show which of several namesakes this user is."""
        return f"a roster with the columns id and lms_user_id (theirs is {user})"

    def feedback_prefix(self, person: Person, assignment: str, uploaded: str) -> str:
        """What goes before a feedback file's name. `uploaded` is that of the student's own file.

        It is empty if no name would reach the student.
        """
        return uploaded

    # The gradebook file.

    def owns_header(self, header: list[str]) -> bool:
        """Whether this is the header of this LMS's gradebook file."""
        raise NotImplementedError

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """Where the names, ids, teams and grades are."""
        ids = {
            "login": table.column("SIS Login ID", "username"),
            "number": table.column("SIS User ID", "OrgDefinedId", "ID number", "student id"),
            "email": table.column(*EMAIL_HEADERS),
            "lms": table.column(*LMS_ID_HEADERS),
        }
        return Columns(
            [table.column(*names) for names in NAME_HEADERS],
            ids,
            team=table.column("team", "team name", "team number", "team id", "pair"),
            group=table.column("group name", "group", "group number"),
        )

    def is_student(self, person: Person) -> bool:
        """False for a row that the LMS adds, such as a test account."""
        return True

    def read_progress(self, table: Table, rows: list[Row]) -> list[Progress]:
        """What each of these students' rows says about their submission."""
        return [Progress() for _ in rows]

    def read_points(self, text: str) -> float | None:
        """A number as this LMS writes it in any language, such as `1,000.00` or `10,5`."""
        if match := THOUSANDS.fullmatch(normalize("NFKC", text)):
            return float(re.sub(r"\D", "", match["whole"]) + "." + (match["fraction"] or "0"))
        return read_decimal(text)

    def highest_grade(self, column: GradeColumn) -> float | None:
        """The most that the LMS takes in a column, if it has a limit."""
        return None

    def titled_columns(self, header: list[str], pattern: re.Pattern[str]) -> list[GradeColumn]:
        """The columns whose header fits a pattern with the groups `title` and `points`."""
        return [
            GradeColumn(index, match["title"], self.read_points(match["points"] or ""))
            for index, cell in enumerate(header)
            if (match := pattern.fullmatch(cell))
        ]

    def blank_gradebook(
        self, assignment: str, title: str, people: list[Person]
    ) -> tuple[Table, int]:
        """The least file that the LMS accepts, and its grade column.

        It has a row for each of the people whose id in the LMS is known.
        """
        raise NotImplementedError

    # A synthetic class.

    def sample_files(self, sample: Sample, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """A student's files under the names that a download gives them."""
        raise NotImplementedError

    def sample_row(self, sample: Sample) -> dict[str, Value]:
        """A student's row of the gradebook file, by header."""
        raise NotImplementedError

    def sample_top_rows(self, points: float) -> list[list[Value]]:
        """The rows between the gradebook file's header and its students."""
        return []


def read_decimal(text: str) -> float | None:
    """A number with a decimal point or comma. None for any other text."""
    text = normalize("NFKC", text)
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def is_work(path: str) -> bool:
    """Whether a file is a notebook, or may hold one."""
    return path.lower().endswith((".ipynb", ".zip"))


def split_prefix(match: re.Match[str]) -> tuple[str, str]:
    """The part of a path that a pattern matched, and the rest."""
    return match[0], match.string[match.end() :]
