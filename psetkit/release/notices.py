"""What an instructor may still have to do after a release."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.exchange.default import Exchange

from psetkit.base.files import digest_files, regular_files
from psetkit.course import Course
from psetkit.model.edition import Edition

_HANDOVER = 'c.GenerateSolution.exporter_class = "psetkit.handover.Handover"'


def stale_exchange(course: Course, assignment: str) -> str:
    """A warning if students would fetch something other than `release/`, or else nothing."""
    root = Path(course.config.Exchange.get("root", Exchange.root.default()))
    outbound = root / course.directory.course_id / "outbound" / assignment
    remedy = (
        f"`nbgrader release_assignment {assignment} --force`, or in the Formgrader unrelease it "
        "and release it again."
    )
    if "release_assignment" in course.config.ExchangeFactory:
        return f"The exchange was not changed. If it holds an earlier version, run {remedy}"
    try:
        fetched = regular_files(outbound, course.directory.ignore)
        released = regular_files(course.release(assignment), course.directory.ignore)
        if fetched and digest_files(fetched) != digest_files(released):
            return f"Students still fetch the earlier version from the exchange. Run {remedy}"
    except PermissionError:
        return f"The exchange could not be read. If it holds an earlier version, run {remedy}"
    return ""


def next_steps(course: Course, assignment: str, edition: Edition) -> Iterator[str]:
    """Whatever else follows from this release."""
    if left_out := course.settings.leave_out.get(assignment):
        yield f"Left out: {', '.join(left_out)}."
    if course.settings.edition is not None and (edition.givens or edition.options):
        yield f"Commit editions/{assignment}.json, so that every clone grades the same edition."
    if course.tests(assignment).is_dir() and "exporter_class" not in course.config.GenerateSolution:
        yield f"For `nbgrader generate_solution` to follow the release, set {_HANDOVER}."
    if course.submitters(assignment):
        yield f"Work has come in: `psetkit grade {assignment}` lists whose score changes."
