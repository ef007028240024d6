"""A note of the machine, packages and tests on which an assignment's solution earned every point.

It is a cache: without it, the solution is graded once more.
"""

import platform
from pathlib import Path

from psetkit.base.files import digest_text, write_whole
from psetkit.course import Course
from psetkit.course.digests import tests_digest
from psetkit.judge.fingerprint import grader_digest
from psetkit.judge.spec import AssignmentSpec


def record_proof(course: Course, assignment: str, spec: AssignmentSpec) -> None:
    """Note that the solution has just earned every point."""
    write_whole(_path(course, assignment), _circumstances(course, assignment, spec))


def is_proved(course: Course, assignment: str, spec: AssignmentSpec) -> bool:
    """Whether nothing has changed since the solution last earned every point."""
    path = _path(course, assignment)
    return path.is_file() and path.read_bytes() == _circumstances(course, assignment, spec)


def _path(course: Course, assignment: str) -> Path:
    return course.records / "proved" / assignment


def _circumstances(course: Course, assignment: str, spec: AssignmentSpec) -> bytes:
    machine = (platform.node(), platform.release(), platform.machine())
    tests = tests_digest(course, assignment, [])
    return digest_text(machine, tests, grader_digest(course, assignment, spec)).encode()
