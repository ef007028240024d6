"""Check a set, then write the students' copy to release/."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options."""
    add_assignment(parser)
    parser.add_argument(
        "--only",
        action="append",
        metavar="QUESTION",
        help="prove just this question, such as 1.3, and write nothing; may be repeated",
    )


def run(args: Namespace) -> None:
    """Release the set, or prove the chosen questions."""
    from psetkit.sandbox.host.early import early_template

    with early_template(args.assignment):
        from psetkit.release import prove_only, release

        course, name = open_assignment(args)
        lines = prove_only(course, name, args.only) if args.only else release(course, name)
    print("\n".join(lines))
