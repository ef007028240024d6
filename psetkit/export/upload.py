"""Filling grades into the gradebook file of an LMS."""

from collections.abc import Mapping

from psetkit.base.errors import PsetError
from psetkit.base.tables import FORMULA, Row
from psetkit.base.text import fold
from psetkit.course import Course
from psetkit.export.columns import listed_columns, matching_columns, scale_factor
from psetkit.export.options import Exported, ExportOptions, Grade
from psetkit.gradebook.database import connect
from psetkit.gradebook.register import Register
from psetkit.lms import ADAPTERS, PLAIN, TITLES
from psetkit.lms.adapter import GradeColumn, Progress
from psetkit.lms.people import Person, participant_kind
from psetkit.lms.rosters import Roster, as_roster, read_roster

EXCUSED = ("ex", "excused", "exempt")
NO_GRADE = ("", "-")


class Upload:
    """A gradebook file that is being filled in."""

    def __init__(self, course: Course, assignment: str, options: ExportOptions) -> None:
        """Read the LMS's own file, or without it make one from the ids seen in collecting.

        The LMS's file is a roster too: students whom it no longer lists are marked as having left.
        """
        self._options, self.notes = options, list[str]()
        given = options.gradebook and read_roster(options.gradebook, assignment, options.encoding)
        with connect(course) as connection:
            register = Register(course, assignment, connection)
            roster = self.roster = given or _blank_roster(assignment, options, register)
            self._students = register.find(roster.people)
            if given:
                _check_source(roster, options.lms, assignment, register)
                self._follow_roster(register)
        self._known, self._passed_over = register.students, course.excluded_students | register.left
        self._path = options.target(course.exports(assignment), f"upload-{roster.lms.key}.csv")
        self._filled: dict[int, int] = {}  # by column, the number of grades
        _restore_format(roster)

    @property
    def unknown_rows(self) -> list[str]:
        """The ids in the rows that match no student."""
        pairs = zip(self.roster.people, self._students, strict=True)
        return [person.id for person, student in pairs if not student]

    def find_column(self, assignment: str, title: str | None) -> GradeColumn:
        """The one column that is the assignment's. It is never guessed."""
        found = matching_columns(self.roster, assignment, title)
        if len(found) == 1:
            return found[0]
        options = listed_columns(self.roster, found)
        raise PsetError(f"Say with --column which of these is {assignment}:{options}")

    def fill(
        self,
        column: GradeColumn,
        grades: Mapping[str, Grade],
        out_of: float,
        unknown: Grade,
        about: str = "",
    ) -> None:
        """Put final grades, given by student, in a column.

        `unknown` is for a row that matches no student. `about` begins each note on the column.
        """
        roster = self.roster
        factor = scale_factor(column, out_of, self._options.scale)
        has_row = {student.id for student in self._students if student}
        strays = [s for s, grade in grades.items() if not grade.missing and s not in has_row]
        notes = []
        if column.points is None and self._options.gradebook:
            notes.append(
                f"The file gives no maximum for {column.title}. These are out of {out_of:g}."
            )
        if strays:
            notes.append(
                "Handed in work but match no row, so have no grade in the file: "
                f"{', '.join(strays)}. Collect again with a --roster that has their ids."
            )
        unmatched = [self._known[stray] for stray in strays]
        self._filled[column.index] = 0
        for row, person, progress, student in zip(
            roster.rows, roster.people, roster.progress, self._students, strict=True
        ):
            name, cell = (student or person).id, row[column.index]
            grade = grades.get(name, unknown) if student else unknown
            if name in self._passed_over or (grade.points is None and not grade.excused):
                continue
            if fold(cell) in EXCUSED:
                note = "" if grade.excused else "is excused in the LMS, and stays so"
            elif grade.points is None:
                note = self._excuse(row, column)
            elif grade.missing and (reason := _against_a_zero(cell, progress, person, unmatched)):
                note = f"gets no zero, since {reason}"
            elif progress.locked:
                note = (
                    f"has a grade that {roster.lms.title} has locked. Unlock it, and download again"
                )
            else:
                note = self._set(row, column, round(grade.points * factor, 4))
            if note:
                notes.append(f"{name} {note}.")
        self.notes += [about + note for note in notes]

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

    def _follow_roster(self, register: Register) -> None:
        pairs = list(zip(self.roster.people, self._students, strict=True))
        found = [student for _, student in pairs if student]
        # Someone who came in the LMS's download, and whose id is now in no row, has left too.
        for student in register.students.keys() - {student.id for student in found}:
            absent = register.students[student]
            if absent.on_roster is False and all(map(absent.differs_from, self.roster.people)):
                absent.on_roster = True
        self.notes += register.follow_roster(found, [p for p, student in pairs if not student])
        if left := register.left_the_roster:
            self.notes.append(f"No longer on the roster, so not exported: {', '.join(left)}.")
        register.save()

    def _excuse(self, row: Row, column: GradeColumn) -> str:
        """Excuse a student, where the LMS's file can. Returns what to say of them, if anything."""
        lms, cell = self.roster.lms, row[column.index]
        if not lms.excused_grade:
            return f"is excused. {lms.title}'s file cannot say so: excuse them there by hand"
        row[column.index] = lms.excused_grade
        self._filled[column.index] += 1
        return f"had {cell!r} in the LMS, and is now excused" if cell else ""

    def _set(self, row: Row, column: GradeColumn, grade: float) -> str:
        """Write a grade. Returns what to say of the student, if anything."""
        lms, cell, remarks = self.roster.lms, row[column.index], []
        highest, before = lms.highest_grade(column), lms.read_points(cell)
        if highest is not None and grade > highest:
            remarks.append(f"gets {highest:g}, not {grade:g}: {lms.title} takes no more")
            grade = highest
        if before is not None and abs(before - grade) > 0.005:
            remarks.append(f"had {before:g} in the LMS, and now gets {grade:g}")
        elif before is None and _holds_a_grade(cell):
            remarks.append(f"had {cell!r} in the LMS, and now gets {grade:g}")
        row[column.index] = grade
        self._filled[column.index] += 1
        return "; ".join(remarks)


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
    groups = {fold(row[roster.columns.group]) for row in roster.rows}
    for student in register.students.values():
        if student.spellings & groups and not student.has_been_enrolled and student.ids:
            raise PsetError(
                f"{student.name} was collected as a student, and is a group in {roster.name}. "
                f"Collect again with --roster {roster.name}, so that its members get its grade."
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
