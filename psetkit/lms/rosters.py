"""Class lists: the gradebook file of each LMS, or a plain roster."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import NUMBER, Row, Table, read_table
from psetkit.base.text import fold
from psetkit.lms import PLAIN
from psetkit.lms.people import Person, institution_id, participant_kind, safe_id

HEADERS = {
    "login": ("SIS Login ID", "username", "login", "login id", "netid", "student_id", "id"),
    "number": ("SIS User ID", "OrgDefinedId", "ID number", "student number", "student_id", "id"),
    "email": ("email", "email address"),
    "lms": ("lms_user_id", "lms id", "user id", "canvas id"),
}
NAME_HEADERS = (
    ("full name", "name", "student name", "student"),
    ("first name", "given name", "forename", "first"),
    ("last name", "family name", "surname", "last"),
)
SUMMARY_ROWS = ("total", "average", "mean", "count")
GRADE_COLUMNS = {
    "canvas": re.compile(r"(?P<title>.+) \(\d+\)"),
    "blackboard": re.compile(r"(?P<title>.+?) \[[^\]:]*: ?(?P<points>[\d.,]+)[^\]]*\] ?\|\d+"),
    "d2l": re.compile(
        r"(?P<title>.+) Points Grade(?: <(?:.*?MaxPoints:(?P<points>[\d.,]*\d))?.*>)?",
        re.IGNORECASE,
    ),
}


@dataclass
class GradeColumn:
    index: int
    title: str
    points: float | None


@dataclass
class Roster:
    """`people` and `rows` go together. Only a Moodle worksheet has a column of times."""

    lms: str
    table: Table
    name_columns: list[int | None] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    grade_columns: list[GradeColumn] = field(default_factory=list)
    time_column: int | None = None


def read_roster(path: Path, assignment: str, encoding: str | None = None) -> Roster:
    expected = "an id, username or email column, and is not the gradebook file of an LMS"
    return as_roster(read_table(path, _kind, expected, encoding), assignment)


def as_roster(table: Table, assignment: str, lms: str | None = None) -> Roster:
    roster = Roster(lms or _kind(table.header) or PLAIN, table)
    roster.name_columns = [table.column(*names) for names in NAME_HEADERS]
    ids = {kind: table.column(*names) for kind, names in HEADERS.items()}
    if roster.lms in LAYOUTS:
        ids["login"] = table.column("SIS Login ID", "username")
        ids["number"] = table.column("SIS User ID", "OrgDefinedId", "ID number", "student id")
        LAYOUTS[roster.lms](roster, ids, assignment)
    elif ids["number"] == ids["login"]:
        ids["either"] = ids.pop("login")
        del ids["number"]
    elif (own := table.column("id")) is not None and table.column("lms_user_id") is not None:
        ids["login"] = own

    seen: dict[tuple[str, str], tuple[Row, Person]] = {}
    for row in table.rows:
        person = _person(roster, row, ids)
        if person is None or any(seen.get(key, (row, None))[1] == person for key in person.keys):
            continue
        for key in person.keys:
            if key in seen and (key[0] != "email" or len(person.keys) == 1):
                raise PsetError(
                    f"{row.where} has the same {key[0]} id, {key[1]!r}, as row "
                    f"{seen[key][0].line}. Give each student their own."
                )
            seen[key] = row, person
        roster.people.append(person)
        roster.rows.append(row)
    if not roster.people:
        raise PsetError(f"{table.path.name} lists no students.")
    return roster


def _person(roster: Roster, row: Row, columns: dict[str, int | None]) -> Person | None:
    person = Person.named(*(row[column] for column in roster.name_columns))
    for kind, column in columns.items():
        value = row[column].removeprefix("#")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE):
            raise PsetError(
                f"{row.where}: a spreadsheet has shortened an id to {value}. "
                "Use the file as it was downloaded, or import that column as text."
            )
        if kind.startswith("participant"):
            value = "".join(re.findall(r"\d+$", value))
        if value:
            person.ids |= institution_id(value) if kind == "either" else {kind: value}
    if roster.lms == "canvas" and ("lms" not in person.ids or person.name == "Test Student"):
        return None
    if len(person.ids) <= 1 and fold(row[0]) in SUMMARY_ROWS:
        return None
    if not any(map(fold, person.ids.values())):
        if fold(person.name):
            raise PsetError(f"{row.where}: {person.name} has no id.")
        return None
    ids = person.ids
    given = ids.get("login") or ids.get("email", "").partition("@")[0] or ids.get("number", "")
    person.id = safe_id(given) or f"{safe_id(person.name).lower()}-{next(iter(ids.values()))}"
    return person


def _kind(header: list[str]) -> str | None:
    """Whose header this is, if anyone's."""
    names = {fold(cell) for cell in header}
    if "endoflineindicator" in names:
        return "d2l"
    if any(re.search(r"\] ?\|\d+$", cell) for cell in header):
        return "blackboard"
    graded = any(map(GRADE_COLUMNS["canvas"].fullmatch, header))
    if {"id", "section"} <= names and (graded or names & {"sisloginid", "currentscore"}):
        return "canvas"
    if {"identifier", "grade"} <= names or _last_modified(header) is not None:
        return "moodle"
    plain = names & {fold(name) for names in HEADERS.values() for name in names}
    return PLAIN if plain else None


def _last_modified(header: list[str]) -> int | None:
    """Every language has `Last modified (submission)`, and soon after it `… (grade)`."""
    stems = [re.fullmatch(r"([^\d(（]+)[(（][^\d(]+[)）]", cell) for cell in header]
    starts = [stem and stem[1] for stem in stems]
    twins = (i for i, start in enumerate(starts) if i > 3 and start and start in starts[i + 1 :])
    return next(twins, None)


def _titled_columns(roster: Roster, points_row: Row | None = None) -> None:
    for index, cell in enumerate(roster.table.header):
        if match := GRADE_COLUMNS[roster.lms].fullmatch(cell):
            points = points_row[index] if points_row else match.groupdict().get("points") or ""
            number = float(points.replace(",", ".")) if NUMBER.fullmatch(points) else None
            roster.grade_columns.append(GradeColumn(index, match["title"], number))


def _canvas(roster: Roster, ids: dict[str, int | None], _: str) -> None:
    ids["lms"] = roster.table.column("ID")
    # The row of points possible is the first that has numbers and no student.
    unowned = (row for row in roster.table.rows if not row[ids["lms"]])
    rows = (row for row in unowned if any(NUMBER.fullmatch(cell.strip()) for cell in row.cells))
    _titled_columns(roster, next(rows, None))


def _blackboard(roster: Roster, ids: dict[str, int | None], _: str) -> None:
    if ids["login"] is None:
        # The headers are translated, but the order is fixed.
        roster.name_columns, ids["login"] = [None, 1, 0], 2
    _titled_columns(roster)


def _d2l(roster: Roster, ids: dict[str, int | None], _: str) -> None:
    _titled_columns(roster)


def _moodle(roster: Roster, ids: dict[str, int | None], assignment: str) -> None:
    """Moodle translates every header, so columns are also told by their place and contents."""
    table = roster.table
    values = [{row[i] for row in table.rows} for i in range(len(table.header))]
    ids[participant_kind(assignment)] = table.column("Identifier") or 0
    roster.time_column = table.column("Last modified (submission)") or _last_modified(table.header)
    before_times = range(roster.time_column or len(values))
    if ids["email"] is None:
        emails = (i for i in before_times if any(re.fullmatch(r"\S+@\S+", v) for v in values[i]))
        ids["email"] = next(emails, None)
    constant = [i for i in before_times if len(values[i]) == 1 and NUMBER.fullmatch(min(values[i]))]
    maximum = table.column("Maximum grade")
    grade = table.column("Grade")
    if grade is None and constant:
        maximum, grade = constant[-1], constant[-1] - 1
    # With blind marking, only the identifier and the status come before the grade.
    if not any(roster.name_columns) and (ids["email"] or (grade or 0) > 2):
        roster.name_columns = [1, None, None]
    if grade is not None and table.column("Scale") is None:
        points = table.rows[0].number(maximum) if table.rows else None
        roster.grade_columns.append(GradeColumn(grade, assignment, points))


LAYOUTS: dict[str, Callable[[Roster, dict[str, int | None], str], None]] = {
    "canvas": _canvas,
    "blackboard": _blackboard,
    "d2l": _d2l,
    "moodle": _moodle,
}
