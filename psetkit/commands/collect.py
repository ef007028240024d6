"""Put an LMS's bulk download, or a folder of work, into submitted/."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from psetkit.commands import add_assignment, open_assignment
from psetkit.lms import ADAPTERS


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `psetkit collect`."""
    add_assignment(parser)
    add = parser.add_argument
    add("download", type=Path, help="a zip from Canvas, Moodle, Blackboard or D2L, or a folder")
    add("--roster", type=Path, metavar="FILE", help="a class list, or the LMS's gradebook file")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--lms", choices=list(ADAPTERS), help="where it came from, if the guess is wrong")
    source("--student", metavar="ID", help="take the file, zip or folder as one student's work")
    teams = parser.add_mutually_exclusive_group().add_argument
    teams("--teams", metavar="COLUMN", help="the roster's column of teams, if it is not `team`")
    teams("--no-teams", action="store_true", help="this assignment is each student's own")
    add("--whole-class", action="store_true", help="all whom the roster omits have left")
    add("--force", action="store_true", help="also replace later or edited work in submitted/")
    add("--anyway", action="store_true", help="take work that looks like another assignment's")
    add("--max-mb", type=int, metavar="MB", help="refuse a larger download (4096, unpacked)")
    add_encoding(parser)


def add_encoding(parser: ArgumentParser) -> None:
    """Add `--encoding`, for every command that reads a CSV file."""
    parser.add_argument(
        "--encoding", metavar="NAME", help="of a CSV file that is not in UTF-8, such as cp1252"
    )


def run(args: Namespace) -> None:
    """Collect, and say what came of it."""
    from psetkit.collect import CollectOptions, collect

    course, assignment = open_assignment(args)
    options = CollectOptions(**{f.name: getattr(args, f.name) for f in fields(CollectOptions)})
    print(*collect(course, assignment, args.download, options).lines, sep="\n")
    print(f"Next: psetkit grade {assignment}")
