"""Write the grades as a CSV file, and as the file to upload to an LMS."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from psetkit.base.errors import PsetError
from psetkit.commands import add_assignment, open_assignment
from psetkit.lms import TITLES

if TYPE_CHECKING:
    from psetkit.export.grades import ExportPolicy
    from psetkit.gradebook.standing import Standing

SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    add_assignment(parser)
    add = parser.add_argument
    add("--gradebook", type=Path, metavar="CSV", help="the LMS's gradebook file, to fill in")
    add("--lms", choices=list(TITLES), help="make an upload file without the gradebook file")
    add("--column", metavar="TITLE", help="the assignment's column in the LMS")
    add("--scale", action=BooleanOptionalAction, help="convert grades to the column's points")
    add("--unfinished", action="store_true", help="export unmarked and flagged work as it stands")
    add("--missing-zero", action="store_true", help="give 0 to those who handed in nothing")
    add("--to", type=Path, metavar="FOLDER", help="where to write (exports/ASSIGNMENT)")


def run(args: Namespace) -> None:
    from psetkit.export.grades import ExportPolicy, write_grades
    from psetkit.export.upload import prepare_upload
    from psetkit.gradebook.late import record_penalties
    from psetkit.gradebook.standing import load_standings

    course, assignment = open_assignment(args)
    for_lms = args.gradebook or args.lms
    if not for_lms and (args.column or args.scale is not None):
        raise PsetError("--column and --scale go with --gradebook FILE.")
    if args.to and args.to.suffix.lower() == ".csv":
        raise PsetError(f"--to takes a folder, not a file such as {args.to}.")
    with course.lock(assignment):
        record_penalties(course, assignment)
        standings = load_standings(course, assignment)
    if not standings:
        raise PsetError(f"There are no students yet. Run `psetkit collect {assignment} DOWNLOAD`.")

    policy, upload = ExportPolicy(args.unfinished, args.missing_zero), None
    folder = args.to or course.exports(assignment)
    targets = [folder / "grades.csv"]
    if for_lms:
        options = args.gradebook, args.lms, args.column, args.scale
        upload = prepare_upload(course, assignment, standings, policy, *options)
        targets.append(folder / f"upload-{upload.roster.lms}.csv")
    if args.gradebook and any(t.exists() and t.samefile(args.gradebook) for t in targets):
        raise PsetError(f"Exporting would overwrite {args.gradebook}. Move it, or give --to.")

    write_grades(targets[0], standings, policy)
    counts = ", ".join(
        f"{n} {status}" for status, n in Counter(s.status for s in standings).items()
    )
    print(f"Wrote {os.path.relpath(targets[0])}: {counts}.")
    if upload:
        upload.save(targets[1])
        print(
            f"Wrote {os.path.relpath(targets[1])} for {TITLES[upload.roster.lms]}: {upload.filled} "
            f"grades in the column {upload.roster.table.header[upload.column.index]!r}."
        )
        if upload.notes:
            print(f"To check ({len(upload.notes)}):", *upload.notes, sep="\n  ")
    _tell_lateness(standings)
    _tell_withheld(standings, policy)


def _tell_lateness(standings: "list[Standing]") -> None:
    if late := [standing.late for standing in standings if standing.late.days != 0]:
        print(f"Late: {len(late)}, of whom {sum(bool(x.penalty) for x in late)} lose points.")
    if untimed := sum(
        bool(s.late.due and not s.late.submitted and s.late.days == 0)
        for s in standings
        if not (s.receipt and s.receipt.lms == "canvas")
    ):
        print(f"Counted as on time, for want of a time: {untimed}.")


def _tell_withheld(standings: "list[Standing]", policy: "ExportPolicy") -> None:
    withheld = [standing for standing in standings if policy.final_grade(standing) is None]
    if unfinished := [standing for standing in withheld if standing.status != "missing"]:
        print(f"No grade yet ({len(unfinished)}):")
        for standing in sorted(unfinished, key=lambda s: s.status != "flagged")[:SHOWN]:
            print(f"  {standing.student}: {' '.join(standing.reasons)}")
        if len(unfinished) > SHOWN:
            print("  The rest are in the notes column of grades.csv.")
        if not policy.unfinished:
            print("Finish these and export again, or add --unfinished for the points so far.")
    if missing := len(withheld) - len(unfinished):
        print(f"No grade for missing work ({missing}). Add --missing-zero to give 0.")
