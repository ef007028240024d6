"""Check a set, then write the students' copy to release/."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """The edition is a setting of the course, so there are no options."""


def run(args: Namespace) -> None:
    from psetkit.release import release

    print("\n".join(release(*open_assignment(args))))
