"""One module a verb, with `add_arguments` and `run`.

They import their work inside `run`, which keeps `psetkit --help` instant.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psetkit.course import Course


def add_assignment(parser: ArgumentParser) -> None:
    """Add the argument that names the assignment."""
    parser.add_argument("assignment", help="the assignment's name, such as ps1")


def add_marker(parser: ArgumentParser) -> None:
    """Add the option that says whose decisions these are."""
    parser.add_argument("--marker", metavar="NAME", help="your name in the log (your login)")


def open_assignment(args: Namespace) -> tuple["Course", str]:
    """The course in the current folder, and the assignment that the command names."""
    from psetkit.course import Course

    course = Course.open(Path.cwd())
    return course, course.find_assignment(args.assignment)


def positive(text: str) -> int:
    """An option's value, as a whole number above zero."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)
