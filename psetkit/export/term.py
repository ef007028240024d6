"""Exporting the whole term: a row for each student, and every assignment's column of an LMS."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from nbgrader.api import Assignment
from sqlalchemy import select

from psetkit.base.errors import PsetError
from psetkit.base.tables import Value, write_table
from psetkit.base.text import listed
from psetkit.course import Course
from psetkit.course.settings import CONFIG_FILE
from psetkit.export.columns import listed_columns, matching_columns
from psetkit.export.grades import name_columns
from psetkit.export.options import Exported, ExportOptions, Grade
from psetkit.export.totals import weighted_average
from psetkit.export.upload import Upload
from psetkit.gradebook.database import connect
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.lms.adapter import GradeColumn
from psetkit.lms.people import participant_kind

FOLDER = "term"
NO_GRADE = Grade(None)


@dataclass
class _Row:
    """One student's term. `waiting` says, by assignment, why it has no final grade."""

    names: dict[str, Value]
    grades: dict[str, Grade] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)
    slip_days: int = 0


def export_term(course: Course, options: ExportOptions | None = None) -> Exported:
    """Write `term.csv` and, if asked, fill in the LMS's file. Bad input stops it before either."""
    options, done = options or ExportOptions(), Exported()
    if options.unfinished:
        raise PsetError(
            "--unfinished would count unmarked answers as zero in the term's total. "
            "The column percent_so_far leaves unfinished work out."
        )
    if options.lms and not options.gradebook:
        raise PsetError("With --term, give the LMS's own file with --gradebook.")
    assignments = _counted(course)
    folder = course.exports(FOLDER)
    path = options.target(folder, "term.csv")
    upload = Upload(course, FOLDER, options) if options.gradebook else None

    rows: dict[str, _Row] = {}
    points = {}
    for assignment in assignments:
        with course.lock(assignment):
            standings = load_standings(course, assignment, copy_penalties=True)
        if any(s.status != "missing" for s in standings) and standings[0].max_score:
            points[assignment] = standings[0].max_score
            for standing in standings:
                row = rows.setdefault(standing.student, _Row(name_columns(standing)))
                _add(row, assignment, standing, options)
    if not points:
        raise PsetError("No assignment of the term has any work yet.")
    for row in rows.values():
        for assignment in points.keys() - row.grades.keys():
            _add(
                row, assignment, Standing(str(row.names["student_id"])), options, points[assignment]
            )

    table = [_cells(row, points, course) for _, row in sorted(rows.items())]
    if upload:
        _fill(upload, course, rows, points, options.column)
    write_table(path, list(table[0]), [list(cells.values()) for cells in table])
    final = sum(cells["percent"] is not None for cells in table)
    done.add_file(path, f": {final} of {len(table)} students have a total of {', '.join(points)}")
    if upload:
        upload.save(done)
    to_come = [name for name in course.term.weights or assignments if name not in points]
    done.lines += _about_totals(rows, to_come)
    return done


def _counted(course: Course) -> list[str]:
    with connect(course) as connection:
        released = {*connection.scalars(select(Assignment.name))}
    return [name for name in course.term.counted(course.assignments()) if name in released]


def _add(
    row: _Row, assignment: str, standing: Standing, options: ExportOptions, points: float = 0
) -> None:
    grade, due = options.grade(standing), standing.late.due
    not_due = grade.missing and due and due > datetime.now(UTC)
    if not_due:
        grade = grade._replace(points=None)
    row.grades[assignment] = grade
    row.slip_days += standing.late.slip_days
    if grade.points is not None:
        row.shares[assignment] = grade.points / (points or standing.max_score)
    elif not grade.excused:
        row.waiting[assignment] = "not due yet" if not_due else standing.status


def _cells(row: _Row, points: dict[str, float], course: Course) -> dict[str, Value]:
    average = weighted_average(row.shares, course.term)
    so_far = None if average.share is None else round(100 * average.share, 4)
    cells = row.names | {"percent": None if row.waiting else so_far, "percent_so_far": so_far}
    for assignment, most in points.items():
        grade = row.grades[assignment]
        cells[f"{assignment} (out of {most:g})"] = "excused" if grade.excused else grade.points
    return cells | {
        "dropped": ", ".join(average.dropped),
        "slip_days_used": row.slip_days,
        "notes": " ".join(f"{assignment}: {why}." for assignment, why in row.waiting.items()),
    }


def _fill(
    upload: Upload,
    course: Course,
    rows: dict[str, _Row],
    points: dict[str, float],
    total: str | None,
) -> None:
    """Fill each assignment's column, and the total's if `total` names one."""
    roster, taken = upload.roster, dict[int, str]()
    if participant_kind(FOLDER) in roster.columns.ids:
        raise PsetError(
            f"{roster.name} is one assignment's worksheet. Give the export of the whole gradebook."
        )
    if unknown := upload.unknown_rows:
        upload.notes.append(
            f"Never collected or on a roster, so left as they are: {listed(unknown)}."
        )

    def claim(column: GradeColumn, name: str) -> GradeColumn:
        if taken.setdefault(column.index, name) != name:
            raise PsetError(
                f"The column {column.title!r} fits both {taken[column.index]} and {name}. "
                f"Give each its own title in c.Term.columns, in {CONFIG_FILE}."
            )
        return column

    for assignment, most in points.items():
        if (title := course.term.columns.get(assignment)) == "":
            continue
        found = matching_columns(roster, assignment, title)
        if len(found) != 1:
            raise PsetError(
                f"Say which of these is {assignment}, in {CONFIG_FILE}, as in "
                f'c.Term.columns = {{"{assignment}": "TITLE"}}:{listed_columns(roster, found)}'
            )
        grades = {student: row.grades[assignment] for student, row in rows.items()}
        upload.fill(claim(found[0], assignment), grades, most, NO_GRADE, about=f"{assignment}: ")
    if total:
        column = claim(upload.find_column("the total", total), "the total")
        most, totals = column.points or 100, {}
        for student, row in rows.items():
            share = None if row.waiting else weighted_average(row.shares, course.term).share
            totals[student] = Grade(None if share is None else share * most)
        upload.fill(column, totals, most, NO_GRADE, about="total: ")


def _about_totals(rows: dict[str, _Row], to_come: list[str]) -> list[str]:
    lines = []
    if to_come:
        lines.append(f"Not counted, with no work or no points yet: {listed(to_come)}.")
    reasons = Counter(pair for row in rows.values() for pair in row.waiting.items())
    if reasons:
        lines.append(f"No total yet ({sum(bool(row.waiting) for row in rows.values())}):")
        lines += [f"  {assignment}: {n} {why}" for (assignment, why), n in sorted(reasons.items())]
    if any(why == "missing" for _, why in reasons):
        lines.append("Add --missing-zero to give 0 for missing work.")
    return lines
