"""Make one zip for students from the release."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """What goes in is a setting of the course, so there are no options."""


def run(args: Namespace) -> None:
    from psetkit.handout import write_handout

    print(f"Wrote {write_handout(*open_assignment(args))}")
