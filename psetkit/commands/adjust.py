"""Overrule a score, give a bonus or an extension, undo a decision, or list them all."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from psetkit.base.errors import PsetError
from psetkit.commands import add_assignment, add_marker, open_assignment, positive

if TYPE_CHECKING:
    from psetkit.course import Course
    from psetkit.gradebook.decisions import Action


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options: whom and what it is about, the decision, and the reason."""
    add_assignment(parser)
    add = parser.add_argument
    add("--student", action="extend", nargs="+", default=[], metavar="ID", help="whom it is about")
    add("--question", metavar="ID", help="a cell's id, or a label such as '1.4 (c)'")
    one = parser.add_mutually_exclusive_group().add_argument
    one("--score", type=float, metavar="POINTS", help="overrule the question's score")
    one("--bonus", type=float, metavar="POINTS", help="extra points, on the question or the total")
    one("--extension", metavar="DAYS|DATE", help="such as 2 or '2027-01-20 23:59'")
    one("--excuse", action="store_true", help="leave the assignment out of the student's grades")
    one("--full-marks", action="store_true", help="give everyone full marks on the question")
    one("--settle", action="store_true", help="accept the score despite the student's flags")
    one("--undo", type=positive, metavar="NUMBER", help="take back this decision of the log")
    add("--reason", default="", help="why; the student's page shows it")
    add_marker(parser)


def run(args: Namespace) -> None:
    """Record the decision or, with none, print the log."""
    from psetkit.adjust import adjust, log_lines
    from psetkit.gradebook.decisions import By, login_name

    course, assignment = open_assignment(args)
    if action := _action(course, args):
        _check_options(args)
        by = By(args.marker or login_name(), "the command line", args.reason.strip())
        lines = adjust(course, assignment, action, by, args.student, args.question)
    else:
        lines = list(log_lines(course, assignment, args.student)) or ["The log is empty."]
    print(*lines, sep="\n")


def _action(course: "Course", args: Namespace) -> "Action | None":
    from psetkit.adjust import read_extension
    from psetkit.gradebook import decisions

    if args.score is not None:
        return decisions.SetMark(args.score, knowing=True)
    if args.bonus is not None:
        return decisions.SetBonus(args.bonus)
    if args.extension is not None:
        return read_extension(course, args.extension)
    if args.excuse:
        return decisions.Excuse()
    if args.full_marks:
        return decisions.GiveFullMarks()
    if args.settle:
        return decisions.SettleFlag()
    if args.undo:
        return decisions.Undo(args.undo)
    if args.reason or args.question:
        raise PsetError("Say what to decide, such as --score, --bonus or --extension.")
    return None


def _check_options(args: Namespace) -> None:
    needs_question = args.score is not None or args.full_marks
    if needs_question and not args.question:
        raise PsetError("Say which question, with --question.")
    if args.question and not (needs_question or args.bonus is not None):
        raise PsetError("--question goes with --score, --bonus or --full-marks.")
    if args.student and (args.full_marks or args.undo):
        raise PsetError("--full-marks and --undo take no --student.")
    if not (args.student or args.full_marks or args.undo):
        raise PsetError("Say whom it is about, with --student.")
    if not (args.reason.strip() or args.undo):
        raise PsetError("Give a --reason. The student's page shows it.")
