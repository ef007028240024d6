"""A hash of the grader: what can change a score, besides the work and the tests."""

import os
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from psetkit.base.files import digest_files, digest_text, regular_files
from psetkit.course import Course
from psetkit.judge.for_course import course_packages, shared_folders
from psetkit.judge.spec import AssignmentSpec
from psetkit.sandbox.readable import package_paths


def grader_digest(course: Course, assignment: str, spec: AssignmentSpec) -> str:
    """A hash of the release as a whole, the settings and the installed packages."""
    packages = course_packages(course, assignment, spec)
    installed = (Path(folder).glob("*.dist-info") for folder in site.getsitepackages())
    return digest_text(
        spec.editions,
        digest_files(spec.support),
        course.limits,
        sorted(stamp for folder in shared_folders(course, assignment) for stamp in _shared(folder)),
        course.settings.preload.get(assignment),
        course.settings.slow_imports.get(assignment),
        course.settings.unconfined,
        sys.version,
        sorted(path.name for paths in installed for path in paths),
        sorted(stamp for name in packages for stamp in _stamps(name, course.root)),
    )


def _shared(folder: Path) -> Iterator[tuple[str, int, int]]:
    """The size and date of each file in a shared folder, which may be too large to read."""
    for name, path in regular_files(folder).items():
        status = path.stat()
        yield name, status.st_size, status.st_mtime_ns


def _stamps(package: str, root: Path) -> Iterator[tuple[str, int, int]]:
    """The size and date of each of a package's modules, which an editable install can change."""
    # nbgrader puts the course on the import path, where students' processes do not have it.
    with patch.object(sys, "path", [entry for entry in sys.path if Path(entry).resolve() != root]):
        paths = package_paths(package)
    below = (f"{at}/{name}" for path in paths for at, _, names in os.walk(path) for name in names)
    for file in (*paths, *below):
        if file.endswith(".py"):
            status = os.stat(file)  # noqa: PTH116
            yield file, status.st_size, status.st_mtime_ns
