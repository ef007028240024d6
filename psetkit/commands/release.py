"""Check a set, then write the students' copy to release/."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    add_assignment(parser)


def run(args: Namespace) -> None:
    from psetkit.release import release

    print("\n".join(release(*open_assignment(args))))
