"""Write the released edition's worked solutions, as a page and a notebook."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options."""
    add_assignment(parser)


def run(args: Namespace) -> None:
    """Write the solutions, and say where."""
    from psetkit.solutions import write_solutions

    for path in write_solutions(*open_assignment(args)):
        print(f"Wrote {path}")
