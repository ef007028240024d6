"""Make one zip for students from the release."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options."""
    add_assignment(parser)


def run(args: Namespace) -> None:
    """Write the handout, and say where."""
    from psetkit.handout import write_handout

    print(f"Wrote {write_handout(*open_assignment(args))}")
