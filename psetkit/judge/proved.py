"""A note of the machine, packages and tests on which an assignment's solution earned every point.

It is a cache: without it, the solution is graded once more.
"""

import platform
from pathlib import Path

import msgspec

from psetkit.base.files import digest_text, write_whole
from psetkit.course import Course
from psetkit.course.digests import tests_digest


class Circumstances(msgspec.Struct):
    """Hashes of the machine with its packages, of all the tests, and of each question's tests."""

    grader: str = ""
    tests: str = ""
    by_question: dict[str, str] = {}

    @classmethod
    def present(cls, course: Course, assignment: str, grader_digest: str) -> "Circumstances":
        """Today's, without `by_question`, which only a judge can tell."""
        machine = (platform.node(), platform.release(), platform.machine())
        return cls(digest_text(machine, grader_digest), tests_digest(course, assignment, []))

    @classmethod
    def last_proved(cls, course: Course, assignment: str) -> "Circumstances":
        """Those in which the solution last earned every point. They are empty if not known."""
        try:
            return msgspec.json.decode(_path(course, assignment).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def record_as_proved(self, course: Course, assignment: str) -> None:
        """Note that the solution has just earned every point in these."""
        write_whole(_path(course, assignment), msgspec.json.encode(self))


def _path(course: Course, assignment: str) -> Path:
    return course.records / "proved" / assignment
