"""The `psetkit` command. Each verb is a module in `psetkit.commands`."""

import argparse
import importlib
import io
import logging
import sys
from collections.abc import Sequence

from psetkit.base.errors import PsetError
from psetkit.commands.start_up import start_quickly

VERBS = """
    new release handout solutions bundle collect grade serve mark adjust similar feedback export
    report simulate
"""


def build_parser() -> argparse.ArgumentParser:
    """The parser, with a command for each verb."""
    parser = argparse.ArgumentParser(
        prog="psetkit", description="Release, grade and return problem sets, in a course's folder."
    )
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    for verb in VERBS.split():
        command = importlib.import_module(f"psetkit.commands.{verb}")
        options = verbs.add_parser(verb, help=command.__doc__, description=command.__doc__)
        command.add_arguments(options)
        options.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Any name may be printed on any terminal.
    logging.basicConfig(format="%(message)s")
    try:
        args.run(args)
    except (PsetError, OSError) as error:
        print(f"psetkit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("psetkit: stopped. Run the command again to finish.", file=sys.stderr)
        return 130
    return 0


def program() -> int:
    """`main`, in a process that ends with the command."""
    start_quickly()
    return main()
