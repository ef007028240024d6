"""A course: its configuration, and where its files are."""

import fnmatch
import glob
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL
from traitlets import TraitError
from traitlets.config import Application, Config

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean
from psetkit.course.format1 import upgrade_editions
from psetkit.course.late_policy import LatePolicy
from psetkit.course.settings import CONFIG_FILE, PsetKit, read_limits, refuse_unknown_keys
from psetkit.course.term import Term
from psetkit.model.limits import Limits

log = logging.getLogger("psetkit")
_OLD_SECTIONS = {"NbGrader", "NbGraderConfig", "BasicConfig", "BaseApp", "TransferApp"}
_SECTIONS = {
    "PsetKit": PsetKit.class_trait_names(config=True),
    "LatePolicy": LatePolicy.class_trait_names(config=True),
    "Term": Term.class_trait_names(config=True),
    "Limits": Limits.__struct_fields__,
}


class Course:
    """nbgrader's folders, with `grader_tests/` and psetkit's own records in `.psetkit/`."""

    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        self.directory = directory
        self.config = config
        self.root = Path(directory.root).resolve()
        self.records = self.root / ".psetkit"
        refuse_unknown_keys(config, _SECTIONS)
        try:
            self.settings = PsetKit(config=config)
            self.term = Term(config=config)
            self.late_policy = LatePolicy(config=config)
        except TraitError as error:
            raise PsetError(f"{CONFIG_FILE}: {error}") from error
        self.limits = read_limits(config)
        self.late_policy.check(self.assignments())
        quote_database_path(directory)
        upgrade_editions(self.records, self.root / "editions")

    @classmethod
    def open(cls, root: Path) -> "Course":
        """Read the configuration from the same places as nbgrader."""
        if not (root / CONFIG_FILE).is_file():
            raise PsetError(
                f"{root} is not a course: it has no {CONFIG_FILE}. "
                "Change to the course's folder, or start one with `psetkit new NAME`."
            )
        loader = Application(raise_config_file_errors=True)
        try:
            loader.load_config_file(CONFIG_FILE, path=[str(root), *jupyter_config_path()])
        except Exception as error:
            raise PsetError(f"{CONFIG_FILE} failed: {type(error).__name__}: {error}") from error
        _update_old_names(loader.config)
        loader.config.CourseDirectory.setdefault("root", str(root))
        try:
            return cls(CourseDirectory(config=loader.config), loader.config)
        except TraitError as error:
            raise PsetError(f"{CONFIG_FILE}: {error}") from error

    @property
    def course_id(self) -> str:
        """The course's name in the gradebook."""
        return self.directory.course_id or "default_course"

    @property
    def excluded_students(self) -> set[str]:
        """The ids that nbgrader is told to leave out."""
        return set(self.directory.student_id_exclude.split(","))

    def relative(self, path: Path) -> str:
        """A file's name from the course's folder, which stays the same if the course is moved."""
        return Path(os.path.relpath(path.resolve(), self.root)).as_posix()

    def source(self, assignment: str) -> Path:
        """The folder of the instructor's notebooks."""
        return self._folder(self.directory.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        """The folder of the students' copy."""
        return self._folder(self.directory.release_directory, ".", assignment)

    def tests(self, assignment: str) -> Path:
        """The folder of the hidden tests."""
        return self.root / "grader_tests" / assignment

    def submitted(self, assignment: str, student: str) -> Path:
        """The folder of what a student handed in."""
        return self._folder(self.directory.submitted_directory, student, assignment)

    def autograded(self, assignment: str, student: str) -> Path:
        """The folder of a student's graded notebooks."""
        return self._folder(self.directory.autograded_directory, student, assignment)

    def feedback(self, assignment: str, student: str) -> Path:
        """The folder of a student's feedback."""
        return self._folder(self.directory.feedback_directory, student, assignment)

    def exports(self, assignment: str) -> Path:
        """Where files for the TA go: grades, sheets, the report."""
        return self.root / "exports" / assignment

    def submitters(self, assignment: str, pattern: str = "*") -> list[str]:
        """The ids of the students with a folder in `submitted/`, less those excluded.

        `pattern` narrows them to one id, or to those that match a glob.
        """
        before, after = str(self.submitted(assignment, "\0")).split("\0")
        student = re.compile(f"{re.escape(before)}(.+){re.escape(after)}/?")
        folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}/")  # noqa: PTH207
        found = {match[1].rstrip("/") for path in folders if (match := student.fullmatch(path))}
        found -= self.excluded_students
        return [pattern] if pattern in found else sorted(fnmatch.filter(found, pattern))

    def assignments(self) -> list[str]:
        """Every assignment with a source or a release."""
        folders = (self.source("*"), self.release("*"))
        return sorted({p.name for f in folders for p in f.parent.glob("[!.]*") if p.is_dir()})

    def find_assignment(self, typed: str) -> str:
        """The assignment's name, also when typed as a path such as `source/ps1/`."""
        name, known = Path(typed).name, self.assignments()
        if name in known:
            return name
        hint = did_you_mean(name, known)
        raise PsetError(f"The course has no assignment called {typed!r}. {hint}")

    @contextmanager
    def lock(self, assignment: str) -> Iterator[None]:
        """Let one command at a time change an assignment. A killed holder frees it."""
        if self.directory.groupshared:
            os.umask(os.umask(0) & ~0o070)  # The next TA must be able to replace what we write.
        lock = FileLock(self.records / "locks" / f"{assignment}.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.warning("Waiting for another command that is working on %s.", assignment)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _folder(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))


def quote_database_path(directory: CourseDirectory) -> None:
    """Mend nbgrader's default database URL, which misreads a `?` or `%` in the course's path."""
    path = os.path.abspath(Path(directory.root, "gradebook.db"))  # noqa: PTH100
    if directory.db_url == f"sqlite:///{path}":
        directory.db_url = URL.create("sqlite", database=path).render_as_string()


def _update_old_names(config: Config) -> None:
    """Let nbgrader move outdated settings, such as `NbGrader.db_url`, to their present names."""
    if _OLD_SECTIONS & config.keys() or "course_id" in config.get("Exchange", ()):
        from nbgrader.apps.baseapp import NbGrader

        NbGrader()._load_config(config)
