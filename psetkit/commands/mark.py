"""Mark written answers a question at a time in a spreadsheet, and clear flags."""

from argparse import ArgumentParser, Namespace
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING

from psetkit.base.errors import PsetError
from psetkit.commands import add_assignment, open_assignment

if TYPE_CHECKING:
    from psetkit.course import Course


def add_arguments(parser: ArgumentParser) -> None:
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


def run(args: Namespace) -> None:
    from psetkit.base.text import count, points
    from psetkit.sheets.overview import clear_flags, overview
    from psetkit.sheets.write import write_sheet

    if args.anonymous and not args.question:
        raise PsetError("--anonymous is for writing a sheet, so name a question too.")
    course, assignment = open_assignment(args)
    if args.question:
        sheet, answers = write_sheet(course, assignment, args.question, args.anonymous)
        print(f"Wrote {count(answers, 'answer')} to {relpath(sheet)}")
        print(f"Read them with maths and plots in {relpath(sheet.with_suffix('.html'))}")
        print(
            f"Fill in Mark and Comment, save as CSV, then run `psetkit mark {assignment} --read`."
        )
    elif args.read is not None:
        _read(course, assignment, args.read)
    elif args.clear_flag:
        for standing in clear_flags(course, assignment, args.clear_flag):
            score = f"{points(standing.total)} of {points(standing.max_score)}"
            print(f"{standing.student}: {standing.status}, {score}.", *standing.reasons)
    else:
        print(*overview(course, assignment), sep="\n")


def _read(course: "Course", assignment: str, sheets: list[Path]) -> None:
    from psetkit.base.text import count
    from psetkit.sheets.ledger import sheet_folder
    from psetkit.sheets.read import read_sheets

    folder = sheet_folder(course, assignment)
    sheets = sheets or sorted(folder.glob("[!.~]*.csv"))
    if not sheets:
        raise PsetError(f"{relpath(folder)} has no sheets. Write one by naming a question.")
    outcome = read_sheets(course, assignment, sheets)
    recorded = f"Recorded {count(outcome.marks, 'mark')} and {count(outcome.comments, 'comment')}."
    print(recorded, *outcome.replaced, sep="\n  ")
    if outcome.refused:
        lines = ["These rows were not recorded. Mark them on a new sheet:", *outcome.refused]
        raise PsetError("\n  ".join(lines))
    if not outcome.marks and not outcome.comments:
        print(f"Nothing is new in {', '.join(s.name for s in sheets)}. Was it saved, as CSV?")
