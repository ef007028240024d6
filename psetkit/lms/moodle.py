"""Moodle."""

import re
from collections.abc import Mapping
from pathlib import Path

from psetkit.base.tables import Row, Table, Value
from psetkit.base.text import fold
from psetkit.lms import moodle_worksheet as worksheet
from psetkit.lms.adapter import (
    Columns,
    GradeColumn,
    Label,
    Lms,
    Progress,
    Sample,
    read_decimal,
    split_prefix,
)
from psetkit.lms.people import Person, participant, participant_kind

# Only the "Default group", of all who are in no group, has no id.
FILE_NAME = re.compile(
    r"(?P<name>[^/]*?)(?:_(?P<user>\d+))?_assignsubmission_[a-z0-9]+(?:_/|/|_)(?=.)"
)
EXPORTED_GRADE = re.compile(r"[^:]+: (?P<title>.+) \((?P<shown>[^()\d]+)\)")


class Moodle(Lms):
    """`Ann Lee_<participant>_assignsubmission_file/<file>`, and the grading worksheet."""

    key, title = "moodle", "Moodle"
    upload_advice = (
        "Upload it before the feedback zip. If feedback is there already, or Moodle is not in "
        'English, tick "Allow updating records that have been modified more recently in Moodle '
        'than in the spreadsheet". Otherwise Moodle skips those students.'
    )

    def read_name(self, path: str) -> Label | None:
        """The files may be in folders or flat."""
        if not (match := FILE_NAME.match(path)):
            return None
        user, name = match["user"], match["name"]
        return Label(user or name, name, *split_prefix(match), doubtful=not user)

    def mark_team(self, label: Label, teams: Mapping[str, str]) -> None:
        """Newer versions write `Team A_<group id>`, and older `Team A-Ann Lee_<participant>`."""
        super().mark_team(label, teams)
        for dash in reversed([match.start() for match in re.finditer("-", label.name)]):
            if not label.team and (team := teams.get(fold(label.name[:dash]))):
                label.team, label.name = team, label.name[dash + 1 :]

    def person(self, user: str, name: str, assignment: str) -> Person:
        """The id holds for one assignment only."""
        return participant(user, name, assignment)

    def proof_of_identity(self, user: str) -> str:
        """Only the worksheet joins a participant to an email address."""
        return "this assignment's grading worksheet"

    def feedback_prefix(self, person: Person, assignment: str, uploaded: str) -> str:
        """Moodle goes by the participant id alone, whether or not they handed in."""
        user = person.ids.get(participant_kind(assignment))
        return uploaded or (_folder(person, user) if user else "")

    def owns_header(self, header: list[str]) -> bool:
        """The worksheet, in any language."""
        english = {"identifier", "grade"} <= set(map(fold, header))
        return english or worksheet.first_time_column(header) is not None

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """Moodle translates every header, so columns are also told by their place and contents."""
        columns, layout = super().find_columns(table, assignment), worksheet.Layout(table)
        columns.ids[participant_kind(assignment)] = table.column("Identifier") or 0
        columns.ids["email"] = layout.email
        if not any(columns.names):
            columns.names[0] = layout.name
        if columns.group is None:
            columns.group = layout.group
        if layout.grade is not None and table.column("Scale") is None:
            points = next(filter(None, (read_decimal(r[layout.maximum]) for r in table.rows)), None)
            columns.grades.append(GradeColumn(layout.grade, assignment, points))
        return columns

    def read_progress(self, table: Table, rows: list[Row]) -> list[Progress]:
        """Times, late marks, extensions, drafts and locks are in the worksheet, not in the zip."""
        return worksheet.read_progress(worksheet.Layout(table), rows)

    def read_points(self, text: str) -> float | None:
        """Moodle never groups thousands."""
        return read_decimal(text)

    def blank_gradebook(
        self, assignment: str, title: str, people: list[Person]
    ) -> tuple[Table, int]:
        """The three columns that Moodle requires, in English."""
        kind = participant_kind(assignment)
        table = Table(Path(self.key), ["Identifier", "Grade", "Last modified (grade)"])
        table.add_rows(
            enumerate([f"Participant {p.ids[kind]}", "", "-"] for p in people if kind in p.ids)
        )
        return table, 1

    def sample_files(self, sample: Sample, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """The files in the student's folder."""
        folder = _folder(sample.person, str(sample.user))
        return {folder + file: content for file, content in files.items()}

    def sample_row(self, sample: Sample) -> dict[str, Value]:
        """A row of the worksheet."""
        time = sample.time
        return {
            "Identifier": f"Participant {sample.user}",
            "Full name": sample.person.name,
            "Email address": f"{sample.person.id}@example.edu",
            "Status": "Submitted for grading" if time else "No submission",
            "Grade": None,
            "Maximum Grade": sample.points,
            "Grade can be changed": "Yes",
            "Last modified (submission)": f"{time:%A, %d %B %Y, %I:%M %p}" if time else None,
            "Last modified (grade)": None,
            "Feedback comments": None,
        }

    def highest_grade(self, column: GradeColumn) -> float | None:
        """Moodle skips a grade above the maximum."""
        return column.points


class MoodleGradebook(Lms):
    """The export of a Moodle course's gradebook, which has a column for every assignment."""

    key, title = Moodle.key, Moodle.title
    upload_advice = "Import it under Grades > Import, matching students by email address."

    def owns_header(self, header: list[str]) -> bool:
        """Grade columns read `Assignment: ps1 (Real)`, in any language."""
        return any(map(EXPORTED_GRADE.fullmatch, header[3:]))

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """An assignment's points come before its percentage, letter and feedback."""
        columns = super().find_columns(table, assignment)
        columns.ids["email"] = worksheet.email_column(table, len(table.header))
        if columns.names == [None, None, None]:
            columns.names = [None, 0, 1]
        by_title: dict[str, GradeColumn] = {}
        for index, cell in enumerate(table.header):
            match = EXPORTED_GRADE.fullmatch(cell)
            if match and match["shown"] not in ("Percentage", "Letter", "Feedback"):
                by_title.setdefault(match["title"], GradeColumn(index, match["title"], None))
        columns.grades = list(by_title.values())
        return columns


def _folder(person: Person, user: str) -> str:
    name = re.sub(r"[_/\\]", " ", person.name)
    return f"{name}_{user}_assignsubmission_file/"
