"""Exporting one assignment's grades."""

from collections import Counter

from psetkit.base.errors import PsetError
from psetkit.base.text import MOST_LISTED, listed
from psetkit.course import Course
from psetkit.export.grades import status_of, write_grades
from psetkit.export.options import Exported, ExportOptions
from psetkit.export.upload import Upload
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.lms import ADAPTERS


def export(course: Course, assignment: str, options: ExportOptions | None = None) -> Exported:
    """Write `grades.csv` and, if asked, the LMS's file. Bad input stops it before either."""
    options, done, upload = options or ExportOptions(), Exported(), None
    with course.lock(assignment):
        if options.gradebook or options.lms:
            upload = Upload(course, assignment, options)
        standings = load_standings(course, assignment, copy_penalties=True)
    if not standings:
        raise PsetError(f"There are no students yet. Run `psetkit collect {assignment} DOWNLOAD`.")

    path = options.target(course.exports(assignment), "grades.csv")
    if upload:
        grades = {standing.student: options.grade(standing) for standing in standings}
        column, no_work = upload.find_column(assignment, options.column), Standing("")
        upload.fill(column, grades, standings[0].max_score, unknown=options.grade(no_work))
    write_grades(path, standings, options)
    statuses = Counter(map(status_of, standings))
    done.add_file(path, ": " + ", ".join(f"{n} {status}" for status, n in statuses.items()))
    if upload:
        upload.save(done)
    done.lines += [*_about_lateness(standings), *_about_withheld(standings, options)]
    return done


def _about_lateness(standings: list[Standing]) -> list[str]:
    lines = []
    if late := [standing.late for standing in standings if standing.late.days != 0]:
        lines.append(
            f"Late: {len(late)}, of whom {sum(bool(x.penalty) for x in late)} lose points."
        )
    if untimed := sum(map(_is_on_time_for_want_of_a_time, standings)):
        lines.append(f"Counted as on time, for want of a time: {untimed}.")
    return lines


def _is_on_time_for_want_of_a_time(standing: Standing) -> bool:
    late, receipt = standing.late, standing.receipt
    vouched = receipt and ADAPTERS[receipt.lms].marks_late_work and not receipt.marked_late
    untimed = standing.status != "missing" and late.due and not late.submitted
    return bool(untimed and late.days == 0 and not vouched)


def _about_withheld(standings: list[Standing], options: ExportOptions) -> list[str]:
    lines = []
    withheld = [s for s in standings if options.grade(s).points is None and not s.excused]
    if unfinished := [standing for standing in withheld if standing.status != "missing"]:
        lines.append(f"No grade yet ({len(unfinished)}):")
        for standing in sorted(unfinished, key=lambda s: s.status != "flagged")[:MOST_LISTED]:
            lines.append(f"  {standing.student}: {' '.join(standing.reasons)}")
        if len(unfinished) > MOST_LISTED:
            lines.append("  The rest are in the notes column of grades.csv.")
        if not options.unfinished:
            lines.append(
                "Finish these and export again, or add --unfinished for the points so far."
            )
    missing = [standing.student for standing in withheld if standing.status == "missing"]
    if missing and options.missing_zero:
        lines.append(f"No zero yet, since their extensions have not run out: {listed(missing)}.")
    elif missing:
        lines.append(f"No grade for missing work ({len(missing)}). Add --missing-zero to give 0.")
    return lines
