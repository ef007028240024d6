"""Write each student's feedback page, and a zip of them for the LMS."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the option that picks students."""
    add_assignment(parser)
    parser.add_argument(
        "--student", action="append", metavar="ID", help="only this student; may be repeated"
    )


def run(args: Namespace) -> None:
    """Write the pages, and say where they are."""
    from os.path import relpath

    from psetkit.base.errors import PsetError
    from psetkit.base.text import count
    from psetkit.feedback import write_feedback

    course, assignment = open_assignment(args)
    written = write_feedback(course, assignment, args.student)
    if not written.pages:
        raise PsetError(f"No work for {assignment} has been graded, so there is no feedback.")
    first = relpath(next(iter(written.pages.values())))
    print(f"Wrote {count(len(written.pages), 'feedback page')}, such as {first}")
    if written.archive:
        print(f"For the LMS: {relpath(written.archive)}")
    else:
        print(f"For the LMS's zip, run `psetkit feedback {assignment}` for the whole class.")
    for line in written.warnings(assignment):
        print(line)
