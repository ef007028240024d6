"""Make a seeded synthetic class, for trying the kit out."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment, positive
from psetkit.lms import TITLES


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options."""
    add_assignment(parser)
    parser.add_argument("--students", type=positive, default=30, help="the class's size (30)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--lms",
        choices=list(TITLES),
        help="write this LMS's download and gradebook file to exports/, in place of submitted/",
    )


def run(args: Namespace) -> None:
    """Hand in a synthetic class."""
    from psetkit.simulate import submit, synthetic_class

    course, assignment = open_assignment(args)
    work = synthetic_class(course, assignment, args.students, args.seed)
    if args.lms:
        from psetkit.course.releases import require_release
        from psetkit.lms.synthetic import write_download
        from psetkit.model.notebook import points_by_cell

        points = sum(points_by_cell(require_release(course, assignment)).values())
        for path in write_download(args.lms, course.exports(assignment), assignment, work, points):
            print(f"Wrote {path}")
    else:
        submit(course, assignment, work)
        print(f"Wrote {len(work)} synthetic submissions to {course.submitted(assignment, '*')}")
