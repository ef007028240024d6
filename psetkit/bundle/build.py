"""Writing the zip that Gradescope takes as an autograder."""

import json
import math
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from psetkit.authoring.roles import Tag, tags
from psetkit.authoring.solved import solve
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.base.files import copy_files, regular_files, write_whole
from psetkit.base.text import count
from psetkit.bundle import results
from psetkit.bundle.manifest import MANIFEST, SOLUTION, Manifest
from psetkit.bundle.memory import prove_and_measure
from psetkit.bundle.requirements import find_requirements
from psetkit.course import Course
from psetkit.course.digests import files_of_tests
from psetkit.course.releases import support_files
from psetkit.gradebook.cells import read_masters
from psetkit.judge.for_course import sandbox_setup
from psetkit.judge.released import released_spec
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.code import imports
from psetkit.model.notebook import (
    Role,
    carries_points,
    dump_notebook,
    grading,
    is_code,
    notes,
    released_source,
    role,
)

_SCRIPTS = {"setup.sh": "setup.sh", "run_autograder": "run_autograder.sh"}
_TESTS = "grader_tests"
# Students' code is seldom as frugal as the solution.
_HEADROOM = 1.5
_MEMORY_STEP_MB = 256
_DEFAULT_MEMORY_MB = 768  # what Gradescope gives unless it is told otherwise
_NOT_STARTED = "Python did not start, or was ended at once. See the autograder's output."


def write_bundle(course: Course, assignment: str) -> list[str]:
    """Write the zip, once it has graded the solution. Returns what to tell the instructor."""
    with course.lock(assignment), tempfile.TemporaryDirectory() as folder:
        bundle = _Bundle(course, assignment, Path(folder).resolve() / "source")
        bundle.fill()
        # Before the proof, which leaves caches that belong to this machine.
        archive = _zip(bundle.folder, Path(folder) / "bundle.zip")
        peak = prove_and_measure(bundle.folder)
        path = course.exports(assignment) / f"{assignment}-autograder.zip"
        write_whole(path, archive)
    steps = math.ceil(peak * _HEADROOM / _MEMORY_STEP_MB)
    memory = max(steps * _MEMORY_STEP_MB, _DEFAULT_MEMORY_MB)
    graded = [cell for cell in bundle.spec.editions[0].cells if carries_points(cell)]
    total = sum(grading(cell)["points"] for cell in graded)
    automatic = bundle.automatic_points()
    return [
        f"Wrote {path}. It holds the hidden tests and the solution, so keep it from students.",
        "In Gradescope, set:",
        f"  Autograder points  {automatic:g}",
        f"  Memory             {memory} MB or more (the solution took {peak} MB)",
        "  Timeout            40 minutes, so that an endless cell costs only its own question",
        f"  Manual grading     {count(total - automatic, 'point')}, in the assignment's outline",
    ]


class _Bundle:
    """The folder that becomes `/autograder/source`."""

    def __init__(self, course: Course, assignment: str, folder: Path) -> None:
        self.course, self.assignment, self.folder = course, assignment, folder
        self.spec = released_spec(course, assignment, read_masters(course, assignment))
        self.setup = sandbox_setup(course, assignment, self.spec)
        self.source = Source(course, assignment)
        self._stored: dict[Path, str] = {self.spec.tests: f"{_TESTS}/{assignment}"}

    def automatic_points(self) -> float:
        cells = self.spec.editions[0].cells
        tested = [cell for cell in cells if role(cell) in (Role.CHECK, Role.TEST)]
        return float(sum(grading(cell)["points"] for cell in tested))

    def fill(self) -> None:
        if not self.automatic_points():
            raise PsetError(
                f"{self.assignment} has no automatic points, so it needs no autograder."
            )
        copy_files(files_of_tests(self.course, self.assignment), self.folder / _TESTS)
        notebooks, modules = solve(self.source)
        for name, content in modules.items():
            write_whole(self.folder / SOLUTION / name, content)
        for name, notebook in notebooks.items():
            write_whole(self.folder / SOLUTION / f"{name}.ipynb", dump_notebook(notebook))
        for name, script in _SCRIPTS.items():
            # As text, in case a checkout on Windows has changed the ends of the lines.
            self._write(name, Path(__file__).with_name(script).read_text().splitlines())
        self._write("not-started.json", [json.dumps(results.failed(_NOT_STARTED, []))])
        self._write("python-version", [".".join(map(str, sys.version_info[:3]))])
        self._add_manifest()
        self._add_packages()

    def _write(self, name: str, lines: list[str]) -> None:
        write_whole(self.folder / name, "".join(f"{line}\n" for line in lines).encode())

    def _add_manifest(self) -> None:
        shared = [Path(folder) for folder in self.setup.shared_folders]
        for number, folder in enumerate(shared):
            self._stored[folder] = f"shared/{number}/{folder.name}"
            copy_files(regular_files(folder), self.folder / self._stored[folder])
        manifest = Manifest(
            scored=self.spec,
            visible=self._visible_spec(),
            packages=self.setup.packages,
            preload=self.setup.preload,
            slow_imports=self.setup.slow_imports,
            limits=self.setup.limits,
            shared_folders=shared,
            ignore=self.course.directory.ignore,
            solution_earns_all=not any(Tag.SOLUTION_FAILS in tags(c) for c in self.source.cells),
        )
        write_whole(self.folder / MANIFEST, msgspec.json.encode(manifest, enc_hook=self._store))

    def _store(self, path: Path) -> str:
        """The name in the bundle of a file that the manifest names. The file is copied there."""
        if path not in self._stored:
            self._stored[path] = f"files/{len(self._stored)}/{path.name}"
            if path.is_file():
                write_whole(self.folder / self._stored[path], path)
        return self._stored[path]

    def _visible_spec(self) -> AssignmentSpec:
        """The assignment as students have it: each check is an ordinary test cell."""
        spec = AssignmentSpec.decode(self.spec.encode())
        for cell in (cell for edition in spec.editions for cell in edition.cells):
            if role(cell) in (Role.CHECK, Role.TEST):
                cell["source"] = released_source(cell)
                notes(cell).pop("released", None)
                notes(cell)["role"] = Role.TEST
        released = support_files(self.course, self.course.release(self.assignment))
        support = {name: path for name, path in released.items() if name in spec.support}
        return AssignmentSpec(spec.editions, self.folder / "no-tests", {}, support)

    def _add_packages(self) -> None:
        modules = [*self.setup.packages, *(n for code in self._code() for n in imports(code))]
        found = find_requirements(modules, self.course.settings.handout_requirements)
        self._write("requirements.txt", found.wanted)
        self._write("constraints.txt", found.pins)
        packages = self.folder / "packages"
        for name, path in found.carried.items():
            if path.is_dir():
                copy_files(regular_files(path, ["*.pyc"], follow_links=True), packages / name)
            else:
                write_whole(packages / path.name, path)

    def _code(self) -> Iterator[str]:
        """The code of the solution, the tests and the supplied modules."""
        yield from (cell["source"] for cell in self.source.cells if is_code(cell))
        for path in (*(self.folder / _TESTS).rglob("*.py"), *self.spec.support.values()):
            if path.suffix == ".py":
                yield path.read_text("utf-8-sig", errors="replace")


def _zip(folder: Path, path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, file in regular_files(folder).items():
            # A bare ZipInfo has a fixed date, so the same release gives the same zip.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, file.stat().st_size
            with file.open("rb") as content, archive.open(entry, "w") as stored:
                shutil.copyfileobj(content, stored)
    return path
