"""A hash of everything but the submission that can change a score."""

import importlib.util
import os
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from psetkit.course import Course
from psetkit.files import digest_files, digest_text, regular_files
from psetkit.judge.jobs import Brief


def grader_digest(course: Course, assignment: str, brief: Brief) -> str:
    others = [name for name in course.assignments() if name != assignment]
    tests = {
        name: path
        for name, path in regular_files(brief.tests.parent, [".*"], follow_links=True).items()
        if name.partition("/")[0] not in others
    }
    packages = {"psetkit", *(name.partition(".")[0] for name in brief.editions[0].imports())}
    installed = (Path(folder).glob("*.dist-info") for folder in site.getsitepackages())
    return digest_text(
        brief.editions,
        digest_files(tests),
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
        spec = None if package in sys.stdlib_module_names else importlib.util.find_spec(package)
    if spec is None:
        return
    folders = spec.submodule_search_locations or []
    walks = (step for folder in folders for step in os.walk(folder))
    files = [f"{folder}/{n}" for folder, _, names in walks for n in names if n.endswith(".py")]
    for file in files or filter(None, [spec.origin]):
        status = os.stat(file)  # noqa: PTH116
        yield file, status.st_size, status.st_mtime_ns
