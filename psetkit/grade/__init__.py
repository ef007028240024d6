"""The coordinator: it hands the judges whatever needs grading, and records the results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from time import monotonic

import msgspec
from tqdm import tqdm

from psetkit.authoring.converters import refuse_unsupported
from psetkit.base.errors import PsetError
from psetkit.base.files import digest_files, fill_folder, overlay
from psetkit.course import Course
from psetkit.course.digests import files_of_tests, submitted_files, tests_digest
from psetkit.course.timestamp import TIMESTAMP, read_timestamp
from psetkit.grade.solution_check import check_solution
from psetkit.gradebook.cells import read_masters
from psetkit.gradebook.database import open_book
from psetkit.gradebook.late import LateRules, record_penalties
from psetkit.gradebook.work import Work
from psetkit.judge.fingerprint import grader_digest
from psetkit.judge.for_course import start_judges
from psetkit.judge.jobs import Earlier, Fault, Graded, Submission
from psetkit.judge.released import released_spec
from psetkit.model.result import Flag, Result
from psetkit.repair.reading import looks_like_notebook

# Told how many submissions are done, and of how many.
Progress = Callable[[int, int], object]
# Results are recorded together this often, since each transaction waits for the disk.
RECORD_SECONDS = 0.5


@dataclass
class Run:
    """What a run did. `earlier` holds the automatic scores of those graded before."""

    graded: list[Result] = field(default_factory=list)
    earlier: dict[str, float] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    unchanged: int = 0


def grade(
    course: Course,
    assignment: str,
    *,
    students: str = "*",
    force: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Grade work that has changed, or whose tests have. `students` is an id or a glob."""
    refuse_unsupported(course, "Autograde")
    with course.lock(assignment):
        grader = _Grader(course, assignment, students)
        run = grader.grade(force, progress)
        with open_book(course, assignment) as book:
            record_penalties(book)
    run.graded.sort(key=lambda result: result.student)
    return run


class _Grader:
    def __init__(self, course: Course, assignment: str, students: str) -> None:
        self.course, self.assignment = course, assignment
        chosen = course.submitters(assignment, students)
        with open_book(course, assignment) as book:
            LateRules(book)  # A fault in the policy should stop the run before it starts.
            if students in book.authors:
                chosen = course.submitters(assignment, book.authors[students])
            if not chosen:
                raise PsetError(
                    f"There is no submission in {course.submitted(assignment, students)}."
                )
            # A team's work is graded once.
            self.authors = [s for s in chosen if book.authors.get(s, s) == s]
            self.recorded, checksums = book.load(self.authors), book.layout.checksums
        spec = released_spec(course, assignment, read_masters(course, assignment))
        self.spec = msgspec.structs.replace(spec, scoring_files=files_of_tests(course, assignment))
        self.tests_digest = tests_digest(course, assignment, checksums)
        self.grader_digest = grader_digest(course, assignment, self.spec)
        self.run = Run()
        self._unrecorded: list[tuple[Result, datetime | None]] = []
        self._recorded_at = 0.0

    def grade(self, force: bool, progress: Progress | None) -> Run:
        digests, waiting = {}, []
        for student in self.authors:
            with self._fault_of(student):
                files = submitted_files(self.course, self.assignment, student)
                digests[student] = digest_files(files)
                work = None if force else self.recorded.get(student)
                earlier = self._earlier(work, digests[student]) if work else {}
                if work and earlier and self._is_current(work):
                    self.run.unchanged += 1
                else:
                    waiting.append(Submission(student, files, earlier))
        if waiting:
            try:
                self._judge(waiting, digests, progress)
            finally:
                self._record()
        return self.run

    def _judge(
        self, waiting: list[Submission], digests: dict[str, str], progress: Progress | None
    ) -> None:
        pace = 0.1 if sys.stderr.isatty() else 5
        bar = tqdm(
            desc=self.assignment,
            total=len(waiting),
            unit="student",
            mininterval=pace,
            disable=progress is not None,
        )
        # Short runs go first, while the template is still small and so quick to fork.
        waiting.sort(key=lambda submission: not submission.may_be_short)
        short_runs = waiting[0].may_be_short
        with (
            bar,
            start_judges(
                self.course, self.assignment, self.spec, len(waiting), short_runs=short_runs
            ) as judges,
        ):
            check_solution(self.course, self.assignment, self.grader_digest, judges)
            for done, (submission, outcome) in enumerate(judges.map(waiting), 1):
                if isinstance(outcome, Fault):
                    self.run.faults[submission.student] = outcome.message
                else:
                    with self._fault_of(submission.student):
                        self._keep(submission, outcome, digests[submission.student])
                if monotonic() - self._recorded_at > RECORD_SECONDS:
                    self._record()
                bar.update()
                if progress:
                    progress(done, len(waiting))

    @contextmanager
    def _fault_of(self, student: str) -> Iterator[None]:
        """One student's files never stop the class."""
        try:
            yield
        except (OSError, UnicodeError) as error:
            self.run.faults[student] = f"Their files could not be handled: {error}"

    def _earlier(self, work: Work, digest: str) -> dict[str, Earlier]:
        """How each notebook was graded, if nothing but the tests can have changed since."""
        result = work.result
        if not result or result.submission_digest != digest:
            return {}
        if result.grader_digest != self.grader_digest:
            return {}
        folder = self.course.autograded(self.assignment, work.student)
        earlier = {n.name: Earlier(n.cells, folder / f"{n.name}.ipynb") for n in result.notebooks}
        return earlier if all(kept.notebook.exists() for kept in earlier.values()) else {}

    def _is_current(self, work: Work) -> bool:
        """Whether the tests are the same too, and the gradebook still holds the scores."""
        judged = {question: cell.score for question, cell in work.judged.items()}
        stored = {question: row.auto_score for question, row in work.rows.grades.items()}
        return (
            bool(work.result and work.result.tests_digest == self.tests_digest) and judged == stored
        )

    def _keep(self, submission: Submission, graded: Graded, digest: str) -> None:
        """Write the graded notebooks. Until the result is recorded, the work counts as ungraded."""
        result = graded.result
        result.submission_digest = digest
        result.tests_digest, result.grader_digest = self.tests_digest, self.grader_digest
        extras = {n: file for n, file in submission.files.items() if not looks_like_notebook(n)}
        contents = overlay(extras, self.spec.support | graded.modules | graded.notebooks)
        fill_folder(self.course.autograded(self.assignment, submission.student), contents)
        self._unrecorded.append((result, _timestamp(submission.files, result)))

    def _record(self) -> None:
        results, self._unrecorded = self._unrecorded, []
        if results:
            with open_book(self.course, self.assignment) as book:
                book.record_results(results)
        for result, _ in results:
            self.run.graded.append(result)
            if (work := self.recorded.get(result.student)) and work.result:
                self.run.earlier[result.student] = work.result.automatic_score
        self._recorded_at = monotonic()


def _timestamp(files: dict[str, Path], result: Result) -> datetime | None:
    stamp = read_timestamp(files.get(TIMESTAMP))
    if TIMESTAMP in files and not stamp:
        text = f"{TIMESTAMP} is not a date, so lateness is not known."
        result.notebooks[0].flags.append(Flag("No date", text))
    return stamp
