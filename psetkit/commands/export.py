"""Write the grades as a CSV file, and as the file to upload to an LMS."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path

from psetkit.commands import open_assignment
from psetkit.commands.collect import add_encoding
from psetkit.lms import TITLES


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `psetkit export`."""
    what = parser.add_mutually_exclusive_group(required=True).add_argument
    what("assignment", nargs="?", help="the assignment's name, such as ps1")
    what("--term", action="store_true", help="every assignment, with each student's total")
    add = parser.add_argument
    add("--gradebook", type=Path, metavar="FILE", help="the LMS's gradebook file, to fill in")
    add("--lms", choices=list(TITLES), help="make an upload file without the gradebook file")
    add("--column", metavar="TITLE", help="the assignment's column in the LMS, or the total's")
    add("--scale", action=BooleanOptionalAction, help="convert grades to the column's points")
    add("--unfinished", action="store_true", help="export unmarked and flagged work as it stands")
    add("--missing-zero", action="store_true", help="give 0 to those who handed in nothing")
    add("--to", type=Path, metavar="FOLDER", help="where to write (exports/ASSIGNMENT)")
    add_encoding(parser)


def run(args: Namespace) -> None:
    """Export, and say what was written and what was held back."""
    from psetkit.course import Course
    from psetkit.export import ExportOptions, export, export_term

    options = ExportOptions(**{f.name: getattr(args, f.name) for f in fields(ExportOptions)})
    if args.term:
        done = export_term(Course.open(Path.cwd()), options)
    else:
        done = export(*open_assignment(args), options)
    print(*done.lines, sep="\n")
