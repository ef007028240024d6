"""Filling grades into the gradebook file of an LMS."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import FORMULA, NUMBER, Row
from psetkit.base.text import fold
from psetkit.course import Course
from psetkit.export.blank import blank_gradebook
from psetkit.export.grades import ExportPolicy
from psetkit.gradebook.database import open_gradebook
from psetkit.gradebook.register import Register
from psetkit.gradebook.standing import Standing
from psetkit.lms import PLAIN, TITLES
from psetkit.lms.people import Person, participant_kind
from psetkit.lms.rosters import GradeColumn, Roster, as_roster, read_roster

SEPARATORS = {"canvas": ",;", "moodle": ",", "blackboard": ",\t", "d2l": ","}
EXCUSED = ("ex", "excused", "exempt")


@dataclass
class Upload:
    """A gradebook file with the grades in, not yet saved."""

    roster: Roster
    column: GradeColumn
    filled: int = 0
    notes: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        self.roster.table.save(path)


def prepare_upload(
    course: Course,
    assignment: str,
    standings: list[Standing],
    policy: ExportPolicy,
    gradebook_file: Path | None,
    lms: str | None,
    column_name: str | None,
    scale: bool | None,
) -> Upload:
    """Without the LMS's own file, one is made from the ids seen in collecting."""
    with open_gradebook(course) as gradebook, gradebook.engine.connect() as connection:
        register = Register(course, assignment, connection)
    if gradebook_file:
        roster = read_roster(gradebook_file, assignment)
        _check_source(roster, lms, assignment, register)
        upload = Upload(roster, _choose_column(roster, assignment, column_name))
    else:
        assert lms
        people = [register.students[standing.student] for standing in standings]
        roster = as_roster(blank_gradebook(lms, assignment, column_name, people), assignment, lms)
        title = roster.table.header[-2 if lms in ("moodle", "d2l") else -1]
        upload = Upload(roster, GradeColumn(roster.table.header.index(title), title, None))
    _restore_format(roster)
    factor = _factor(upload.column, standings[0].max_score, scale)

    by_id = {standing.student: standing for standing in standings}
    students = register.find(roster.people)
    listed = {student.id for student in students if student}
    strays = [s.student for s in standings if s.status != "missing" and s.student not in listed]
    if strays:
        upload.notes.append(
            f"Handed in work but match no row, so have no grade in the file: {', '.join(strays)}. "
            "Collect again with a --roster that has their ids."
        )
    unmatched = [register.students[stray] for stray in strays]
    excluded = course.directory.student_id_exclude.split(",")
    for row, person, student in zip(roster.rows, roster.people, students, strict=True):
        if student and student.id in excluded:
            continue
        standing = by_id.get(student.id if student else "", Standing(person.id))
        grade = policy.final_grade(standing)
        if grade is None:
            continue
        if standing.status != "missing" or _may_get_zero(upload, row, person, unmatched):
            _fill(upload, row, standing.student, round(grade * factor, 4))
    if not gradebook_file:
        # To Canvas, an empty cell takes a grade away.
        roster.table.rows = [row for row in roster.rows if row[upload.column.index]]
    return upload


def _may_get_zero(upload: Upload, row: Row, person: Person, strays: list[Person]) -> bool:
    if NUMBER.fullmatch(row[upload.column.index]):
        return False
    if maybe := [stray.id for stray in strays if not stray.differs_from(person)]:
        who = person.name or person.id
        upload.notes.append(f"{who} gets no zero, since the work of {maybe[0]} may be theirs.")
    return not maybe


def _fill(upload: Upload, row: Row, student: str, grade: float) -> None:
    index, points = upload.column.index, upload.column.points
    if fold(row[index]) in EXCUSED:
        upload.notes.append(f"{student} is excused in the LMS, and stays so.")
        return
    if upload.roster.lms == "moodle" and points is not None and grade > points:
        upload.notes.append(f"{student} gets {points:g}, not {grade:g}: Moodle takes no more.")
        grade = points
    before = float(row[index].replace(",", ".")) if NUMBER.fullmatch(row[index]) else grade
    if abs(before - grade) > 0.005:
        upload.notes.append(f"{student} had {before:g} in the LMS, and now gets {grade:g}.")
    row[index] = grade
    upload.filled += 1


def _check_source(roster: Roster, lms: str | None, assignment: str, register: Register) -> None:
    name, kind = roster.table.path.name, participant_kind(assignment)
    if roster.lms == PLAIN or lms not in (None, roster.lms):
        raise PsetError(
            f"{name} is not the gradebook file of {TITLES.get(lms or '', 'an LMS')}. "
            "Download it from the LMS, with the assignment's column."
        )
    collected = {student.ids.get(kind) for student in register.students.values()} - {None}
    listed = {person.ids.get(kind) for person in roster.people}
    if roster.lms == "moodle" and collected and not collected & listed:
        raise PsetError(f"{name} is the worksheet of another assignment than {assignment}.")


def _choose_column(roster: Roster, assignment: str, typed: str | None) -> GradeColumn:
    columns, header, wanted = roster.grade_columns, roster.table.header, fold(typed or assignment)
    if not columns:
        raise PsetError(f"{roster.table.path.name} has no column that takes a grade in points.")
    found = [c for c in columns if wanted in (fold(c.title), fold(header[c.index]))]
    if not found and not typed:
        # "PS 1: Noise" is ps1, and "PS 10" is not.
        word = re.compile(rf"\b{'[ _-]?'.join(wanted)}\b(?![.,]\d)", re.IGNORECASE)
        found = [column for column in columns if word.search(column.title)]
    if len(found) == 1:
        return found[0]
    options = "".join(f"\n  {header[column.index]}" for column in found or columns)
    raise PsetError(f"Say with --column which of these is {assignment}:{options}")


def _factor(column: GradeColumn, points: float, scale: bool | None) -> float:
    if scale and not (column.points and points):
        raise PsetError("--scale needs a --gradebook file that gives the column's points.")
    if column.points is None or abs(column.points - points) < 0.005 or scale is False:
        return 1.0
    if scale is None:
        raise PsetError(
            f"The LMS marks {column.title} out of {column.points:g}, and the assignment is out "
            f"of {points:g}. Add --scale to convert the grades, or --no-scale to keep them."
        )
    return column.points / points


def _restore_format(roster: Roster) -> None:
    """Undo what a spreadsheet may have done that the LMS would refuse, and keep names as text."""
    table = roster.table
    if table.separator not in SEPARATORS[roster.lms]:
        table.separator, table.decimal_comma = ",", False
    encoding = table.encoding.lower()
    native = roster.lms == "blackboard" and encoding == "utf-16"
    if not native and encoding not in ("ascii", "utf-8"):
        table.encoding = "utf-8-sig"
    for row in roster.rows:
        for column in roster.name_columns:
            if column is not None and FORMULA.match(row[column]):
                row[column] = row[column]
