"""Hashes of everything but the submission that can change a score."""

import os
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from psetkit.course import Course
from psetkit.files import digest_files, digest_text, regular_files
from psetkit.judge.jobs import Brief
from psetkit.judge.pool import course_packages
from psetkit.record.layout import Layout
from psetkit.run.readable import package_paths

# Beside the hidden tests, but no score depends on them.
_NOT_TESTS = (".*", "known.py", "edition.py", "rubrics.md")


def tests_digest(course: Course, assignment: str, layout: Layout) -> str:
    """The questions, their points and their tests. It is the same on every machine."""
    others = [name for name in course.assignments() if name != assignment]
    files = regular_files(course.tests(assignment).parent, _NOT_TESTS, follow_links=True)
    ours = {name: path for name, path in files.items() if name.partition("/")[0] not in others}
    return digest_text(digest_files(ours), layout.checksums)


def grader_digest(course: Course, assignment: str, brief: Brief) -> str:
    """The rest: the release as a whole, the settings and the installed packages."""
    packages = course_packages(course, assignment, brief)
    installed = (Path(folder).glob("*.dist-info") for folder in site.getsitepackages())
    return digest_text(
        brief.editions,
        brief.rubrics,
        digest_files(brief.support),
        course.limits.trait_values(config=True),
        course.settings.preload.get(assignment),
        course.settings.unconfined,
        sys.version,
        sorted(path.name for paths in installed for path in paths),
        sorted(stamp for name in packages for stamp in _stamps(name, course.root)),
    )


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
