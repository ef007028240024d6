"""Grade submitted/ into autograded/ and the gradebook."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment, positive


def add_arguments(parser: ArgumentParser) -> None:
    """The options of `psetkit grade`."""
    add_assignment(parser)
    parser.add_argument("--jobs", type=positive, help="submissions at once (default: every core)")
    parser.add_argument("--student", default="*", help="only this student's work")
    parser.add_argument("--force", action="store_true", help="grade unchanged work too")
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="run student code with your own permissions, where it cannot be confined",
    )


def run(args: Namespace) -> None:
    """Grade, print what changed, and fail if the grader did."""
    from psetkit.sandbox.host.early import early_template

    # The template warms up on another core while nbgrader is imported on this one.
    with early_template(args.assignment):
        from psetkit.grade import grade
        from psetkit.grade.account import describe, raise_faults

        course, assignment = open_assignment(args)
        course.settings.jobs = args.jobs or course.settings.jobs
        course.settings.unconfined |= args.unconfined
        outcome = grade(course, assignment, students=args.student, force=args.force)
    print("\n".join(describe(outcome)))
    raise_faults(outcome)
