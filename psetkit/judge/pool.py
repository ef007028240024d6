"""Starting the template and its judges, and handing out jobs."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from psetkit.base.errors import GraderFault
from psetkit.judge.jobs import Fault, Graded, ProofRun, Submission
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.code import imports
from psetkit.sandbox.host.early import remember, template_for
from psetkit.sandbox.host.launch import TemplateProcess
from psetkit.sandbox.host.support import accept_confinement
from psetkit.sandbox.setup import LANDLOCK, SandboxSetup
from psetkit.sandbox.shared_folders import checked_shared_folders

if TYPE_CHECKING:  # A bundle grades without a course, and without importing nbgrader.
    from psetkit.course import Course

JUDGE_ENTRY = "psetkit.judge.worker:serve"

log = logging.getLogger("psetkit")
Job = TypeVar("Job", Submission, ProofRun)


def core_count() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Judges:
    """The workers of one run. They are still starting until they are first asked for something."""

    def __init__(self, template: TemplateProcess, workers: list[Connection]) -> None:
        self._template, self._workers = template, workers
        self._test_digests: dict[str, str] | None = None

    def test_digests(self) -> dict[str, str]:
        """By question, a hash of all that its hidden tests rest on. Waits for their collection."""
        if self._test_digests is None:
            with _starting(self._template):
                collected = self._workers[0].recv()
            if isinstance(collected, Fault):
                raise GraderFault(collected.message)
            self._test_digests = collected
        return self._test_digests

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Graded | Fault]]:
        """Each job with its outcome, as they finish."""
        self.test_digests()
        pending = iter(jobs)
        busy: dict[Connection, Job] = {}

        def assign(worker: Connection) -> None:
            if (job := next(pending, None)) is not None:
                worker.send(job)
                busy[worker] = job

        for worker in self._workers:
            assign(worker)
        while busy:
            for ready in wait(list(busy)):
                assert isinstance(ready, Connection)
                job = busy.pop(ready)
                try:
                    outcome = ready.recv()
                    assign(ready)
                except (EOFError, ConnectionError):
                    raise GraderFault("A judge process died. Run the command again.") from None
                yield job, outcome


@contextmanager
def start_judges(
    course: "Course",
    assignment: str,
    spec: AssignmentSpec,
    jobs: int,
    *,
    trusted: bool = False,
    short_runs: bool = False,
) -> Iterator[Judges]:
    """Judges for so many jobs. `trusted` code, the instructor's own, may run unconfined."""
    setup = replace(sandbox_setup(course, assignment, spec), trusted=trusted, short_runs=short_runs)
    remember(setup, assignment)
    with judges_for(setup, spec, max(1, min(course.settings.jobs or core_count(), jobs))) as judges:
        yield judges


@contextmanager
def judges_for(setup: SandboxSetup, spec: AssignmentSpec, count: int) -> Iterator[Judges]:
    """Warm a template and collect the tests. Every process ends with this block, or with us."""
    with ExitStack() as stack:
        template = stack.enter_context(closing(template_for(setup)))
        Path(setup.records).mkdir(parents=True, exist_ok=True)
        workers, judge_ends = zip(*(Pipe() for _ in range(count)), strict=True)
        for connection in (*workers, *judge_ends):
            stack.enter_context(connection)
        with _starting(template):
            report = template.configure(setup, judge_ends)
            for end in judge_ends:
                end.close()
            accept_confinement(report, setup)
            if report.method not in ("", LANDLOCK):
                # Students may be held back by permissions alone, so what we write is closed too.
                stack.callback(os.umask, mask := os.umask(0o077))
                os.umask(mask | 0o007)
            if problem := template.wait_until_warm():
                log.warning("The preload failed, so grading is slower: %s", problem)
            workers[0].send_bytes(spec.encode())
        yield Judges(template, list(workers))


@contextmanager
def _starting(template: TemplateProcess) -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise GraderFault(f"The grader did not start.\n{template.errors()}") from None


def course_packages(course: "Course", assignment: str, spec: AssignmentSpec) -> list[str]:
    """The packages that students' code rests on, wherever they are installed."""
    settings = course.settings
    names = ["psetkit", *spec.editions[0].imports(), *settings.handout_packages]
    names += imports(settings.preload.get(assignment, "")) + settings.slow_imports.get(
        assignment, []
    )
    return sorted(
        {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"__main__"}
    )


def sandbox_setup(course: "Course", assignment: str, spec: AssignmentSpec) -> SandboxSetup:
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


def shared_folders(course: "Course", assignment: str) -> list[Path]:
    """The real paths of `c.PsetKit.shared_folders`. One that shows anything private is refused."""
    private = [*_private_parts(course, assignment), _exchange(course)]
    return checked_shared_folders(course.settings.shared_folders, course.root, private)


def _exchange(course: "Course") -> Path:
    from nbgrader.exchange.default import Exchange

    return Path(course.config.Exchange.get("root", Exchange.root.default())).resolve()


def _private_parts(course: "Course", assignment: str) -> list[Path]:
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
