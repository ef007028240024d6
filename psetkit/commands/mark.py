"""Mark written answers a question at a time in a spreadsheet, and clear flags."""

from argparse import ArgumentParser, Namespace
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING

from psetkit.base.errors import PsetError
from psetkit.commands import add_assignment, add_marker, open_assignment
from psetkit.commands.collect import add_encoding

if TYPE_CHECKING:
    from psetkit.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options: what to do, and how to read or write a sheet."""
    add_assignment(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "question", nargs="?", help="write this question's sheet; without it, list what is left"
    )
    action.add_argument(
        "--read",
        nargs="*",
        type=Path,
        metavar="SHEET",
        help="record the marks and comments in these sheets, or in all of the assignment's",
    )
    action.add_argument(
        "--clear-flag", nargs="+", metavar="ID", help="accept these students' scores as they stand"
    )
    parser.add_argument("--anonymous", action="store_true", help="leave names off the sheet")
    add_marker(parser)
    add_encoding(parser)


def run(args: Namespace) -> None:
    """Write a sheet, read sheets, clear flags, or list what is left."""
    from psetkit.base.text import count, points
    from psetkit.gradebook.decisions import By, login_name
    from psetkit.sheets.overview import clear_flags, overview
    from psetkit.sheets.write import write_sheet

    if args.anonymous and not args.question:
        raise PsetError("--anonymous is for writing a sheet, so name a question too.")
    course, assignment = open_assignment(args)
    if args.question:
        sheet, answers = write_sheet(
            course, assignment, args.question, args.anonymous, args.encoding
        )
        print(f"Wrote {count(answers, 'answer')} to {relpath(sheet)}")
        print(f"Read them with maths and plots in {relpath(sheet.with_suffix('.html'))}")
        print(f"Fill in Mark and Comment, save it, then run `psetkit mark {assignment} --read`.")
    elif args.read is not None:
        _read(course, assignment, args)
    elif args.clear_flag:
        by = By(args.marker or login_name(), "the command line")
        for standing in clear_flags(course, assignment, args.clear_flag, by):
            score = f"{points(standing.total)} of {points(standing.max_score)}"
            print(f"{standing.student}: {standing.status}, {score}.", *standing.reasons)
    else:
        print(*overview(course, assignment), sep="\n")


def _read(course: "Course", assignment: str, args: Namespace) -> None:
    from psetkit.base.text import count
    from psetkit.sheets.keys import sheet_folder
    from psetkit.sheets.read import find_sheets, read_sheets

    if not (sheets := args.read or find_sheets(course, assignment)):
        folder = relpath(sheet_folder(course, assignment))
        raise PsetError(f"{folder} has no sheets. Write one by naming a question.")
    reading = read_sheets(course, assignment, sheets, args.marker, args.encoding)
    recorded = f"Recorded {count(reading.marks, 'mark')} and {count(reading.comments, 'comment')}."
    print(recorded, *reading.replaced, sep="\n  ")
    if reading.set_aside:
        advice = (
            "These rows do not count for the answers as they now are. What was typed is kept, and "
            "a new sheet shows it in the Note column:"
        )
        raise PsetError("\n  ".join([advice, *reading.set_aside]))
    if not reading.marks and not reading.comments:
        print(f"Nothing is new in {', '.join(s.name for s in sheets)}. Was it saved?")
