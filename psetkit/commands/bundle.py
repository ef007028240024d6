"""Make a Gradescope autograder from the release."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add_assignment(parser)


def run(args: Namespace) -> None:
    """Write the zip, and say how to set up the assignment in Gradescope."""
    from psetkit.bundle.build import write_bundle

    print("\n".join(write_bundle(*open_assignment(args))))
