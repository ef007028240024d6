"""Put an LMS's bulk download, or a folder of work, into submitted/."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from psetkit.commands import add_assignment, open_assignment
from psetkit.lms import PLAIN, TITLES


def add_arguments(parser: ArgumentParser) -> None:
    add_assignment(parser)
    add = parser.add_argument
    add("download", type=Path, help="a zip from Canvas, Moodle, Blackboard or D2L, or a folder")
    add("--roster", type=Path, metavar="CSV", help="a class list, or the LMS's gradebook file")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--lms", choices=[*TITLES, PLAIN], help="where it came from, if the guess is wrong")
    source("--student", metavar="ID", help="take the file, zip or folder as one student's work")
    add("--force", action="store_true", help="also replace later or edited work in submitted/")
    add("--max-mb", type=int, metavar="MB", help="refuse a larger download (4096, unpacked)")


def add_encoding(parser: ArgumentParser) -> None:
    """Add `--encoding`, for every command that reads a CSV file."""
    parser.add_argument(
        "--encoding", metavar="NAME", help="of a CSV file that is not in UTF-8, such as cp1252"
    )


def run(args: Namespace) -> None:
    from psetkit.collect import collect
    from psetkit.collect.store import replaced_folder

    course, assignment = open_assignment(args)
    options = args.roster, args.lms, args.student, args.force, args.max_mb
    done = collect(course, assignment, args.download, *options)
    counts = ", ".join(f"{len(students)} {action}" for action, students in done.students.items())
    print(f"Collected {assignment} from {TITLES.get(done.lms, 'plain files')}: {counts}.")
    shelf = replaced_folder(course, assignment).relative_to(course.root)
    for title, students in {
        f"Replaced, with the earlier work kept in {shelf}": done.students["replaced"],
        "Latest of several attempts": done.resubmitted,
        "Marked late": done.marked_late,
        "No work from": done.missing,
    }.items():
        if students:
            print(f"{title} ({len(students)}): {', '.join(students)}")
    for title, lines in {"To check": done.notes, "Not placed": done.unplaced}.items():
        if lines:
            print(f"{title} ({len(lines)}):", *lines, sep="\n  ")
    if done.unplaced:
        print(f"Place a file with `psetkit collect {assignment} FILE --student ID`.")
    print(f"Next: psetkit grade {assignment}")
