"""Judges for a course's assignment: what their sandbox holds, and what it keeps private."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from nbgrader.exchange.default import Exchange

from psetkit.course import Course
from psetkit.judge.pool import JUDGE_ENTRY, Judges, judges_for
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.code import imports
from psetkit.sandbox.host.early import remember
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.shared_folders import checked_shared_folders


def core_count() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def start_judges(
    course: Course,
    assignment: str,
    spec: AssignmentSpec,
    jobs: int,
    *,
    trusted: bool = False,
    short_runs: bool = False,
) -> Iterator[Judges]:
    """Judges for so many jobs. `trusted` code, the instructor's own, may run unconfined.

    `short_runs` says that the first jobs may end before they need the slow imports.
    """
    setup = replace(sandbox_setup(course, assignment, spec), trusted=trusted, short_runs=short_runs)
    remember(setup, assignment)
    with judges_for(setup, spec, max(1, min(course.settings.jobs or core_count(), jobs))) as judges:
        yield judges


def course_packages(course: Course, assignment: str, spec: AssignmentSpec) -> list[str]:
    """The packages that students' code rests on, wherever they are installed."""
    settings = course.settings
    names = ["psetkit", *spec.editions[0].imports(), *settings.handout_packages]
    names += imports(settings.preload.get(assignment, ""))
    names += settings.slow_imports.get(assignment, [])
    return sorted(
        {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"__main__"}
    )


def sandbox_setup(course: Course, assignment: str, spec: AssignmentSpec) -> SandboxSetup:
    """What the template needs to know of a course."""
    parts = _private_parts(course, assignment)
    outside = (part for part in parts if not part.is_relative_to(course.root))
    return SandboxSetup(
        modules=spec.editions[0].imports(),
        packages=course_packages(course, assignment, spec),
        preload=course.settings.preload.get(assignment, ""),
        slow_imports=course.settings.slow_imports.get(assignment, []),
        givens=spec.editions[0].edition.givens,
        limits=course.limits,
        confined=not course.settings.unconfined,
        course_paths=[str(path) for path in (course.root, *outside)],
        personal_paths=[str(Path.home()), str(_exchange(course))],
        shared_folders=[str(folder) for folder in shared_folders(course, assignment)],
        records=str(course.records),
        judge_entry=JUDGE_ENTRY,
    )


def shared_folders(course: Course, assignment: str) -> list[Path]:
    """The real paths of `c.PsetKit.shared_folders`. One that shows anything private is refused."""
    private = [*_private_parts(course, assignment), _exchange(course)]
    return checked_shared_folders(course.settings.shared_folders, course.root, private)


def _exchange(course: Course) -> Path:
    return Path(course.config.Exchange.get("root", Exchange.root.default())).resolve()


def _private_parts(course: Course, assignment: str) -> list[Path]:
    """The parts of a course that hold keys, grades or students' work, wherever each is kept."""
    by_assignment = (course.source, course.release, course.tests, course.exports)
    by_student = (course.submitted, course.autograded, course.feedback)
    parts = [
        course.records,
        *(course.root / name for name in (".git", "editions")),
        course.root / course.directory.solution_directory,
        *(folder(assignment).parent for folder in by_assignment),
        *(folder(".", ".") for folder in by_student),
    ]
    if course.directory.db_url.startswith("sqlite:///"):
        parts.append(course.root / course.directory.db_url.removeprefix("sqlite:///"))
    return [part.resolve() for part in parts]
