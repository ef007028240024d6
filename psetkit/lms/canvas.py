"""Canvas."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from psetkit.base.tables import Table, Value
from psetkit.base.text import fold
from psetkit.lms.adapter import Columns, GradeColumn, Label, Lms, Sample, split_prefix
from psetkit.lms.people import Person, participant

FILE_NAME = re.compile(
    r"(?:(?P<late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/.]*?)_(?P<late_too>LATE_)?(?P<user>\d+))"
    r"_(?:(?P<attachment>\d+)_(?=[^/]+$)|(?=(?:text|link)\.html$))"
)
GRADE_HEADER = re.compile(r"(?P<title>.+) \(\d+\)")
TEST_STUDENT_LOGIN = re.compile(r"[0-9a-f]{40}")


class Canvas(Lms):
    """`leeann[_LATE]_<user>_<attachment>_<file>`, with no time."""

    key, title = "canvas", "Canvas"
    separators = ",;"
    marks_late_work = True
    excused_grade = "EX"

    def read_name(self, path: str) -> Label | None:
        """Also the names of anonymous grading, and of text and links typed into Canvas."""
        if not (match := FILE_NAME.match(path)):
            return None
        return Label(
            match["user"] or match["anonymous"],
            match["name"] or "",
            *split_prefix(match),
            marked_late=bool(match["late"] or match["late_too"]),
            serial=int(match["attachment"] or 0),
        )

    def count_fitting(self, paths: Collection[str]) -> int:
        """Canvas numbers every file. A date in a plain name has the same shape, but repeats."""
        prefixes = Counter(label.prefix for path in paths if (label := self.read_path(path)))
        return sum(uses == 1 for uses in prefixes.values())

    def mark_team(self, label: Label, teams: Mapping[str, str]) -> None:
        """A group's files have the group's name and one member's id."""
        if team := teams.get(fold(label.name)):
            label.team, label.name = team, ""

    def person(self, user: str, name: str, assignment: str) -> Person:
        """An anonymous id holds for one assignment only."""
        if user.isdigit():
            return super().person(user, name, assignment)
        return participant(user, name, assignment)

    def feedback_prefix(self, person: Person, assignment: str, uploaded: str) -> str:
        """Canvas attaches feedback only to a file that the student uploaded to it."""
        return uploaded if FILE_NAME.match(f"{uploaded}feedback") else ""

    def owns_header(self, header: list[str]) -> bool:
        """`Student` and `Section` may be translated, and the names of the ids are not."""
        names = {fold(cell) for cell in header}
        graded = any(map(GRADE_HEADER.fullmatch, header))
        signs = [graded or "currentscore" in names, "section" in names, "sisloginid" in names]
        return "id" in names and sum(signs) >= 2

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """The maximum points are in the first row that has numbers and no student."""
        columns = super().find_columns(table, assignment)
        user = columns.ids["lms"] = table.column("ID")
        if columns.names == [None, None, None] and user:
            columns.names[0] = 0
        unowned = (row for row in table.rows if not row[user])
        rows = ([self.read_points(row[i]) for i in range(len(table.header))] for row in unowned)
        points = next((row for row in rows if set(row) != {None}), [None] * len(table.header))
        for index, cell in enumerate(table.header):
            if match := GRADE_HEADER.fullmatch(cell):
                columns.grades.append(GradeColumn(index, match["title"], points[index]))
        return columns

    def is_student(self, person: Person) -> bool:
        """Not the row of points, nor the account behind "Student View"."""
        test = person.name == "Test Student" or TEST_STUDENT_LOGIN.fullmatch(
            person.ids.get("login", "")
        )
        return "lms" in person.ids and not test

    def blank_gradebook(
        self, assignment: str, title: str, people: list[Person]
    ) -> tuple[Table, int]:
        """Rows are matched by Canvas's own id."""
        table = Table(Path(self.key), ["Student", "ID", "Section", title])
        table.add_rows(enumerate([p.name, p.ids["lms"], "", ""] for p in people if "lms" in p.ids))
        return table, 3

    def sample_files(self, sample: Sample, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Each file has a number of its own."""
        name = "".join(filter(str.isalnum, sample.person.last_name + sample.person.first_name))
        owner = f"{name.lower()}{'_LATE' if sample.late else ''}_{sample.user}"
        return {
            f"{owner}_{serial}_{file.replace('/', '_')}": content
            for serial, (file, content) in enumerate(files.items(), 100 * sample.user)
        }

    def sample_row(self, sample: Sample) -> dict[str, Value]:
        """A row of the gradebook's export."""
        return {
            "Student": f"{sample.person.last_name}, {sample.person.first_name}",
            "ID": sample.user,
            "SIS User ID": f"S{sample.user}",
            "SIS Login ID": sample.person.id,
            "Section": "Synthetic",
            f"{sample.assignment} (77)": None,
            "Current Score": None,
        }

    def sample_top_rows(self, points: float) -> list[list[Value]]:
        """The row of maximum points."""
        return [["    Points Possible", "", "", "", "", points, "(read only)"]]
