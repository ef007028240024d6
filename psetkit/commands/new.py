"""Start a problem set, in this course or in an empty folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from psetkit.commands import add_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options."""
    add_assignment(parser)


def run(args: Namespace) -> None:
    """Write the starter, and say where."""
    from psetkit.new import new_assignment

    root = Path.cwd().resolve()
    for path in new_assignment(root, args.assignment):
        print(f"Wrote {path.relative_to(root) if path.is_relative_to(root) else path}")
    print(f"Edit them, then run `psetkit release {args.assignment}`.")
