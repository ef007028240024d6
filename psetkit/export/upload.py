"""Filling grades into the gradebook file of an LMS."""

from collections import Counter
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import FORMULA, Row
from psetkit.base.text import fold
from psetkit.course import Course
from psetkit.export.columns import listed_columns, matching_columns, scale_factor
from psetkit.export.options import Exported, ExportOptions
from psetkit.gradebook.database import open_gradebook
from psetkit.gradebook.register import Register
from psetkit.gradebook.standing import Standing
from psetkit.lms import ADAPTERS, PLAIN, TITLES
from psetkit.lms.adapter import GradeColumn, Progress
from psetkit.lms.people import Person, participant_kind
from psetkit.lms.rosters import Roster, as_roster, read_roster

EXCUSED = ("ex", "excused", "exempt")
NO_GRADE = ("", "-")


class Upload:
    """A gradebook file that is being filled in."""

    def __init__(
        self,
        course: Course,
        roster: Roster,
        register: Register,
        options: ExportOptions,
        folder: Path,
    ) -> None:
        self.roster, self._options, self._known = roster, options, register.students
        self._students = register.find(roster.people)
        self._excluded = set(course.directory.student_id_exclude.split(","))
        self._path = options.target(folder, f"upload-{roster.lms.key}.csv")
        self._filled: Counter[int] = Counter()  # by column
        self.notes: list[str] = []
        _restore_format(roster)

    @classmethod
    def open(cls, course: Course, assignment: str, options: ExportOptions) -> "Upload":
        """The LMS's own file, or without it one made from the ids seen in collecting."""
        with open_gradebook(course) as gradebook, gradebook.engine.connect() as connection:
            register = Register(course, assignment, connection)
        if options.gradebook:
            roster = read_roster(options.gradebook, assignment, options.encoding)
            _check_source(roster, options.lms, assignment, register)
        else:
            roster = _blank_roster(assignment, options, register)
        return cls(course, roster, register, options, course.exports(assignment))

    def find_column(self, assignment: str, title: str | None) -> GradeColumn:
        """The one column that is the assignment's. It is never guessed."""
        found = matching_columns(self.roster, assignment, title)
        if len(found) == 1:
            return found[0]
        options = listed_columns(self.roster, found)
        raise PsetError(f"Say with --column which of these is {assignment}:{options}")

    def fill(self, column: GradeColumn, standings: list[Standing]) -> None:
        """Put an assignment's final grades in a column."""
        roster, by_id = self.roster, {standing.student: standing for standing in standings}
        factor = scale_factor(column, standings[0].max_score, self._options.scale)
        strays = self._without_a_row(standings)
        self._filled[column.index] = 0
        for row, person, progress, student in zip(
            roster.rows, roster.people, roster.progress, self._students, strict=True
        ):
            if student and student.id in self._excluded:
                continue
            standing = by_id.get(student.id if student else "") or Standing(person.id)
            grade = self._options.final_grade(standing)
            if grade is None:
                continue
            if standing.status == "missing" and (
                reason := _against_a_zero(row[column.index], progress, person, strays)
            ):
                self.notes.append(f"{standing.student} gets no zero, since {reason}.")
            elif progress.locked:
                self.notes.append(
                    f"{standing.student}'s grade is locked in {roster.lms.title}, which would skip "
                    f"it. Unlock it there, and download the file again."
                )
            else:
                self._set(row, column, standing.student, round(grade * factor, 4))

    def save(self, done: Exported) -> None:
        """Write the file, and say what is in it."""
        table, lms = self.roster.table, self.roster.lms
        if not self._options.gradebook:
            # To Canvas, an empty cell takes a grade away.
            table.rows = [row for row in table.rows if all(row[i] for i in self._filled)]
        table.save(self._path)
        columns = (f"{n} grades in the column {table.header[i]!r}" for i, n in self._filled.items())
        done.add_file(self._path, f" for {lms.title}: {', '.join(columns)}")
        if lms.upload_advice:
            done.lines.append(lms.upload_advice)
        done.add_list("To check", self.notes)

    def _without_a_row(self, standings: list[Standing]) -> list[Person]:
        listed = {student.id for student in self._students if student}
        strays = [s.student for s in standings if s.status != "missing" and s.student not in listed]
        if strays:
            self.notes.append(
                "Handed in work but match no row, so have no grade in the file: "
                f"{', '.join(strays)}. Collect again with a --roster that has their ids."
            )
        return [self._known[stray] for stray in strays]

    def _set(self, row: Row, column: GradeColumn, student: str, grade: float) -> None:
        lms, cell = self.roster.lms, row[column.index]
        if fold(cell) in EXCUSED:
            self.notes.append(f"{student} is excused in the LMS, and stays so.")
            return
        highest = lms.highest_grade(column)
        if highest is not None and grade > highest:
            self.notes.append(
                f"{student} gets {highest:g}, not {grade:g}: {lms.title} takes no more."
            )
            grade = highest
        before = lms.read_points(cell)
        if before is not None and abs(before - grade) > 0.005:
            self.notes.append(f"{student} had {before:g} in the LMS, and now gets {grade:g}.")
        elif before is None and _holds_a_grade(cell):
            self.notes.append(f"{student} had {cell!r} in the LMS, and now gets {grade:g}.")
        row[column.index] = grade
        self._filled[column.index] += 1


def _holds_a_grade(cell: str) -> bool:
    """Whether text is a grade, such as `A-` or `90%`, and not just a state like `Needs Grading`."""
    return cell not in NO_GRADE and (" " not in cell or any(map(str.isdigit, cell)))


def _against_a_zero(cell: str, progress: Progress, person: Person, strays: list[Person]) -> str:
    """Why a student with no work here may not deserve a zero, or nothing."""
    if cell not in NO_GRADE and not set(cell) <= set("0.,"):
        return f"the LMS has {cell!r}"
    if progress.has_work:
        return "the LMS has work that was not collected"
    stray = next((stray for stray in strays if not stray.differs_from(person)), None)
    return f"the work of {stray.id} may be theirs" if stray else ""


def _blank_roster(assignment: str, options: ExportOptions, register: Register) -> Roster:
    assert options.lms
    lms, title = ADAPTERS[options.lms], options.column or assignment
    people = [register.students[student] for student in sorted(register.students)]
    table, index = lms.blank_gradebook(assignment, title, people)
    if not table.rows:
        raise PsetError(
            f"No student's id in {lms.title} is known. Give its gradebook file with --gradebook."
        )
    roster = as_roster(table, assignment, lms)
    roster.columns.grades = [GradeColumn(index, title, None)]
    return roster


def _check_source(roster: Roster, lms: str | None, assignment: str, register: Register) -> None:
    if roster.lms is PLAIN or lms not in (None, roster.lms.key):
        raise PsetError(
            f"{roster.name} is not the gradebook file of {TITLES.get(lms or '', 'an LMS')}. "
            "Download it from the LMS, with the assignment's column."
        )
    kind = participant_kind(assignment)
    collected = {student.ids.get(kind) for student in register.students.values()} - {None}
    listed = {person.ids.get(kind) for person in roster.people} - {None}
    if collected and listed and not collected & listed:
        raise PsetError(f"{roster.name} is the worksheet of another assignment than {assignment}.")


def _restore_format(roster: Roster) -> None:
    """Undo what a spreadsheet may have done that the LMS would refuse, and keep names as text."""
    table = roster.table
    if table.separator not in roster.lms.separators:
        table.separator, table.decimal_comma = ",", False
    native = roster.lms.accepts_utf16 and table.encoding == "utf-16"
    if not native and table.encoding not in ("ascii", "utf-8"):
        table.encoding = "utf-8-sig"
    for row in roster.rows:
        for column in roster.columns.names:
            if column is not None and FORMULA.match(row[column]):
                row[column] = row[column]  # Setting a cell guards it.
