"""The coordinator: it hands the judges whatever needs grading, and records the results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec
from sqlalchemy import Connection, Engine
from tqdm import tqdm

from psetkit.base.errors import PsetError
from psetkit.base.files import digest_files, fill_folder, overlay
from psetkit.base.files import regular_files as regular_files
from psetkit.course import Course
from psetkit.course.digests import submitted_files, tests_digest
from psetkit.course.releases import History, require_release, support_files
from psetkit.course.timestamp import TIMESTAMP, read_timestamp
from psetkit.grade.fingerprint import grader_digest
from psetkit.gradebook import late
from psetkit.gradebook.database import open_gradebook, transaction
from psetkit.gradebook.layout import Layout, Question
from psetkit.gradebook.scores import record_result, recorded_scores
from psetkit.judge.jobs import Fault, Graded, Submission
from psetkit.judge.pool import start_judges
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import Notebook as Notebook
from psetkit.model.notebook import Role, points_by_cell, role
from psetkit.model.result import Flag, Result
from psetkit.model.skeleton import Skeleton as Skeleton
from psetkit.model.skeleton import annotate as annotate
from psetkit.model.skeleton import read_rubrics as read_rubrics
from psetkit.repair.reading import looks_like_notebook


@dataclass
class Run:
    """What a run did. `earlier` holds the automatic scores of those graded before."""

    graded: list[Result] = field(default_factory=list)
    earlier: dict[str, float] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    unchanged: int = 0


def grade(course: Course, assignment: str, *, students: str = "*", force: bool = False) -> Run:
    """Grade work that has changed, or whose tests have. `students` is an id or a glob."""
    if not (chosen := course.submitters(assignment, students)):
        raise PsetError(f"There is no submission in {course.submitted(assignment, students)}.")
    with course.lock(assignment):
        with open_gradebook(course) as gradebook:
            run = _Grader(course, assignment, gradebook.engine).grade(chosen, force)
        late.record_penalties(course, assignment)
    run.graded.sort(key=lambda result: result.student)
    return run


class _Grader:
    def __init__(self, course: Course, assignment: str, engine: Engine) -> None:
        self.course, self.assignment, self.engine = course, assignment, engine
        with engine.connect() as connection:
            self.layout = Layout.read(connection, assignment)
            self.spec = self._spec(connection)
            self.recorded = recorded_scores(connection, self.layout)
        self.tests_digest = tests_digest(course, assignment, self.layout.checksums)
        self.grader_digest = grader_digest(course, assignment, self.spec)
        self.run = Run()

    def grade(self, students: list[str], force: bool) -> Run:
        digests, waiting = {}, []
        for student in students:
            with self._fault_of(student):
                files = submitted_files(self.course, self.assignment, student)
                digests[student] = digest_files(files)
                if not force and self._is_current(student, digests[student]):
                    self.run.unchanged += 1
                else:
                    waiting.append(Submission(student, files))
        if not waiting:
            return self.run
        pace = 0.1 if sys.stderr.isatty() else 5
        with (
            tqdm(desc=self.assignment, total=len(waiting), unit="student", mininterval=pace) as bar,
            start_judges(self.course, self.assignment, self.spec, len(waiting)) as judges,
        ):
            for submission, outcome in judges.map(waiting):
                if isinstance(outcome, Fault):
                    self.run.faults[submission.student] = outcome.message
                else:
                    with self._fault_of(submission.student):
                        self._record(submission, outcome, digests[submission.student])
                bar.update()
        return self.run

    @contextmanager
    def _fault_of(self, student: str) -> Iterator[None]:
        """One student's files never stop the class."""
        try:
            yield
        except (OSError, UnicodeError) as error:
            self.run.faults[student] = f"Their files could not be handled: {error}"

    def _spec(self, connection: Connection) -> AssignmentSpec:
        course, name = self.course, self.assignment
        tests, released = course.tests(name), require_release(course, name)
        points = points_by_cell(released)
        if points != self.layout.points or released.keys() != self.layout.notebooks.keys():
            raise PsetError(
                f"The release does not match the gradebook. Run `psetkit release {name}`."
            )
        masters = {title: self.layout.masters(connection, title) for title in released}
        # Tests in cells may need files that students were not given, so take the source's.
        # The judge's never do, and only the release has been checked for solutions.
        spec = AssignmentSpec.of(released, masters, tests, {}, History.load(course, name).past)
        in_cells = any(role(cell) == Role.TEST for cell in spec.editions[0].cells)
        support = support_files(course, course.source(name) if in_cells else course.release(name))
        for kept in course.config.Autograde.get("exclude_overwriting", {}).get(name, ()):
            support.pop(kept, None)
        return msgspec.structs.replace(spec, support=support)

    def _is_current(self, student: str, digest: str) -> bool:
        result = Result.load(self.course.result_file(self.assignment, student))
        if not result or result.submission_digest != digest:
            return False
        if (result.tests_digest, result.grader_digest) != (self.tests_digest, self.grader_digest):
            return False
        folder = self.course.autograded(self.assignment, student)
        scores: dict[Question, float | None] = {
            (notebook.name, cell.id): cell.score
            for notebook in result.notebooks
            for cell in notebook.cells
        }
        return scores == self.recorded.get(student, {}) and all(
            (folder / f"{notebook.name}.ipynb").exists() for notebook in result.notebooks
        )

    def _record(self, submission: Submission, graded: Graded, digest: str) -> None:
        """The result file goes last: until it is there, a new run grades this student again."""
        result, student = graded.result, submission.student
        result.submission_digest = digest
        result.tests_digest, result.grader_digest = self.tests_digest, self.grader_digest
        path = self.course.result_file(self.assignment, student)
        # A result that outlived its gradebook says nothing about the flags and marks in a new one.
        earlier = Result.load(path) if student in self.recorded else None
        timestamp = _timestamp(submission.files, result)
        with transaction(self.engine) as connection:
            record_result(connection, self.layout, result, earlier, timestamp)
        extras = {n: file for n, file in submission.files.items() if not looks_like_notebook(n)}
        contents = overlay(extras, self.spec.support | graded.notebooks)
        fill_folder(self.course.autograded(self.assignment, student), contents)
        result.save(path)
        self.run.graded.append(result)
        if earlier:
            self.run.earlier[student] = earlier.automatic_score


def _timestamp(files: dict[str, Path], result: Result) -> datetime | None:
    stamp = read_timestamp(files.get(TIMESTAMP))
    if TIMESTAMP in files and not stamp:
        result.notebooks[0].flags.append(
            Flag("No date", f"{TIMESTAMP} is not a date, so lateness is not known.")
        )
    return stamp
