"""Class lists: the gradebook file of each LMS, or a plain roster."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import Row, Table, read_table
from psetkit.base.text import fold
from psetkit.lms import ADAPTERS, PLAIN
from psetkit.lms.adapter import Columns, Lms, Progress
from psetkit.lms.moodle import MoodleGradebook
from psetkit.lms.people import EITHER, PARTICIPANT, Person, institution_id, safe_id

# The most distinctive headers are tried first.
READERS = (
    *(ADAPTERS[key] for key in ("d2l", "blackboard", "canvas")),
    *(MoodleGradebook(), ADAPTERS["moodle"], PLAIN),
)
SUMMARY_ROWS = ("total", "average", "mean", "count")
SHORTENED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)


@dataclass
class Roster:
    """A class list. `people`, `rows` and `progress` go together."""

    lms: Lms
    table: Table
    columns: Columns
    people: list[Person] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The file's name."""
        return self.table.path.name

    @property
    def is_class_list(self) -> bool:
        """False for a list that only pairs ids with the LMS's, to tell a few namesakes apart."""
        return not all("lms" in person.ids and not person.name for person in self.people)

    @cached_property
    def progress(self) -> list[Progress]:
        """What each row says about the student's submission."""
        return self.lms.read_progress(self.table, self.rows)


def read_roster(path: Path, assignment: str, encoding: str | None = None) -> Roster:
    """Read a roster, or the gradebook file of any LMS."""
    expected = "an id, username or email column, and is not the gradebook file of an LMS"
    table = read_table(path, _reader, expected, encoding)
    return as_roster(table, assignment, _reader(table.header) or PLAIN)


def as_roster(table: Table, assignment: str, lms: Lms) -> Roster:
    """The students of a table, each once. Two who share an id are refused."""
    roster = Roster(lms, table, lms.find_columns(table, assignment))
    seen: dict[tuple[str, str], tuple[Row, Person]] = {}
    for row in table.rows:
        person = _person(roster, row)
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
        raise PsetError(f"{roster.name} lists no students.")
    return roster


def _reader(header: list[str]) -> Lms | None:
    return next((lms for lms in READERS if lms.owns_header(header)), None)


def _person(roster: Roster, row: Row) -> Person | None:
    person = Person.named(*(row[column] for column in roster.columns.names))
    for kind, column in roster.columns.ids.items():
        value = row[column].removeprefix("#")
        if SHORTENED_ID.fullmatch(value):
            raise PsetError(
                f"{row.where}: a spreadsheet has shortened an id to {value}. "
                "Use the file as it was downloaded, or import that column as text."
            )
        if kind.startswith(PARTICIPANT):
            value = "".join(re.findall(r"\d+$", value))
        if value:
            person.ids |= institution_id(value) if kind == EITHER else {kind: value}
    if not roster.lms.is_student(person):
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
