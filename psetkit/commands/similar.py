"""Write a page of the most alike submissions, side by side. It changes no grade."""

from argparse import ArgumentParser, Namespace
from os.path import relpath
from pathlib import Path

from psetkit.base.text import for_terminal
from psetkit.commands import add_assignment, open_assignment, positive

LISTED = 15


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options: what else to compare with, and how many pairs to show."""
    add_assignment(parser)
    add = parser.add_argument
    add(
        "--also",
        action="extend",
        nargs="+",
        type=Path,
        default=[],
        metavar="PATH",
        help="notebooks or folders of other work, such as last year's submitted/",
    )
    add("--solutions", action="store_true", help="also compare with the words of the solutions")
    add("--pairs", type=positive, default=25, metavar="N", help="how many pairs to show (25)")


def run(args: Namespace) -> None:
    """Write the page, and list the first pairs."""
    from psetkit.base.text import count
    from psetkit.similar import write_similar

    path, pairs = write_similar(
        *open_assignment(args), others=args.also, solutions=args.solutions, most=args.pairs
    )
    for pair in pairs[:LISTED]:
        line = f"{pair.likeness:5.0%}  {pair.first.id} and {pair.second.id}"
        note = "  (near-identical)" if pair.is_near_identical else ""
        print(for_terminal(line) + note)
    print(f"Wrote {relpath(path)}, with {count(len(pairs), 'pair')}. Read them before you act.")
