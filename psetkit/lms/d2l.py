"""D2L Brightspace."""

import re
from collections.abc import Mapping
from pathlib import Path

from psetkit.base.tables import Table, Value
from psetkit.base.text import fold
from psetkit.lms.adapter import Columns, Label, Lms, Sample, split_prefix
from psetkit.lms.clock import read_clock
from psetkit.lms.people import Person

FILE_NAME = re.compile(
    # Some sites put a student number before the name.
    r"(?P<user>\d+)-\d+ ?- (?:[A-Z]*\d+ - )?(?P<name>[^/]+?) ?- "
    # A year, and more digits after it.
    r"(?P<time>(?:(?! - )[^/])*?(?:19|20)\d\d\D(?:(?! - )[^/])*?\d(?:(?! - )[^/])*?)"
    r"(?:/| - )(?=.)"
)
GRADE_HEADER = re.compile(
    r"(?P<title>.+) Points Grade(?: <(?:.*?Max ?Points: ?(?P<points>[\d.,]*\d))?.*>)?",
    re.IGNORECASE,
)
LAST_HEADER = "End-of-Line Indicator"


class D2L(Lms):
    """`<user>-<folder> - Ann Lee - Jan 15, 2027 110 PM/<file>`, or flat. It has every attempt."""

    key, title = "d2l", "D2L"

    def read_name(self, path: str) -> Label | None:
        """A time that cannot be read does not hide whose file it is."""
        if not (match := FILE_NAME.match(path)):
            return None
        label = Label(match["user"], match["name"], *split_prefix(match), read_clock(match["time"]))
        if not label.time:
            label.note = f"{match['time']!r} is not a clear time, so that attempt has none."
        return label

    def is_index(self, path: str) -> bool:
        """D2L lists the download in a web page."""
        return path.rpartition("/")[2] == "index.html"

    def mark_team(self, label: Label, teams: Mapping[str, str]) -> None:
        """The group's name may be followed by that of the member who handed in."""
        for name in (label.name, label.name.rpartition(" - ")[0]):
            if team := teams.get(fold(name)):
                label.team, label.team_owned = team, True
                return

    def owns_header(self, header: list[str]) -> bool:
        """Every row ends in a column of its own."""
        return fold(LAST_HEADER) in map(fold, header)

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """A grade column's header may give its maximum."""
        columns = super().find_columns(table, assignment)
        columns.grades = self.titled_columns(table.header, GRADE_HEADER)
        return columns

    def blank_gradebook(
        self, assignment: str, title: str, people: list[Person]
    ) -> tuple[Table, int]:
        """Rows are matched by username, or else by student number."""
        by_login = any("login" in person.ids for person in people)
        kind, key = ("login", "Username") if by_login else ("number", "OrgDefinedId")
        title = title if GRADE_HEADER.fullmatch(title) else f"{title} Points Grade"
        table = Table(Path(self.key), [key, title, LAST_HEADER])
        table.add_rows(enumerate([f"#{p.ids[kind]}", "", "#"] for p in people if kind in p.ids))
        return table, 1

    def sample_files(self, sample: Sample, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """The files in the attempt's folder, and the download's index."""
        time, name = sample.time, sample.person.name.replace("/", "")
        assert time
        clock = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
        named = {
            f"{sample.user}-77 - {name} - {clock}/{f}": content for f, content in files.items()
        }
        return named | {"index.html": b"<title>Synthetic class</title>"}

    def sample_row(self, sample: Sample) -> dict[str, Value]:
        """A row of the grades' export."""
        return {
            "OrgDefinedId": f"#S{sample.user}",
            "Username": f"#{sample.person.id}",
            "Last Name": sample.person.last_name,
            "First Name": sample.person.first_name,
            f"{sample.assignment} Points Grade <Numeric MaxPoints:{sample.points:g}>": None,
            LAST_HEADER: "#",
        }
