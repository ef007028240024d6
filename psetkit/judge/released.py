"""The spec of an assignment as it has been released."""

import msgspec

from psetkit.course import Course
from psetkit.course.releases import History, require_release, support_files
from psetkit.judge.spec import AssignmentSpec, Masters
from psetkit.model.notebook import Role, role


def released_spec(course: Course, assignment: str, masters: Masters) -> AssignmentSpec:
    """What a judge needs to grade work on `release/`, or on an edition that it replaced."""
    released, past = require_release(course, assignment), History.load(course, assignment).past
    spec = AssignmentSpec.of(released, masters, course.tests(assignment), {}, past)
    # Tests in cells may need files that students were not given, so take the source's.
    # The judge's never do, and only the release has been checked for solutions.
    in_cells = any(role(cell) == Role.TEST for cell in spec.editions[0].cells)
    folder = course.source(assignment) if in_cells else course.release(assignment)
    support = support_files(course, folder)
    for kept in course.config.Autograde.get("exclude_overwriting", {}).get(assignment, ()):
        support.pop(kept, None)
    given = support_files(course, course.release(assignment))
    # In the source, a student's module holds its solution.
    support |= {name: course.release(assignment) / name for name in spec.editions[0].modules}
    return msgspec.structs.replace(spec, support=support, unreleased=sorted(support.keys() - given))
