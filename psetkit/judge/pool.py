"""Starting the template and its judges, and handing out jobs."""

import logging
import os
import site
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import TypeVar

from nbgrader.exchange.default import Exchange

from psetkit.base.errors import GraderFault, PsetError
from psetkit.course import Course
from psetkit.judge.jobs import Fault, Graded, ProofRun, Submission
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import imports
from psetkit.sandbox.host.support import CANNOT_CONFINE, confinement_problem
from psetkit.sandbox.setup import SandboxSetup

log = logging.getLogger("psetkit")
Job = TypeVar("Job", Submission, ProofRun)

# The collector would only slow the imports; the template turns it on again.
_LAUNCH = "import gc; gc.disable(); from psetkit.sandbox.student.template import main; main()"
# These say how to run the installed libraries. Nothing else of the TA's environment is passed on.
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONPATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Judges:
    def __init__(self, workers: list[Connection]) -> None:
        self._workers = workers

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Graded | Fault]]:
        """Each job with its outcome, as they finish."""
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
    course: Course, assignment: str, spec: AssignmentSpec, jobs: int
) -> Iterator[Judges]:
    """Warm a template and collect the tests. Every process ends with this block, or with us."""
    if not hasattr(os, "fork"):
        raise PsetError("Grading needs Linux. On Windows, use WSL 2.")
    if not course.settings.unconfined and (cause := confinement_problem()):
        raise PsetError(CANNOT_CONFINE.format(cause=cause))
    count = max(1, min(course.settings.jobs or core_count(), jobs))
    with ExitStack() as stack:
        control, template_end = Pipe()
        workers, judge_ends = zip(*(Pipe() for _ in range(count)), strict=True)
        setup = _setup(course, assignment, spec, [end.fileno() for end in judge_ends])
        errors = stack.enter_context(tempfile.TemporaryFile())
        template = subprocess.Popen(
            [sys.executable, "-P", "-c", _LAUNCH, str(template_end.fileno())],
            pass_fds=[template_end.fileno(), *setup.judge_fds],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd=setup.scratch_root,
            env=_environment(course, setup.scratch_root),
            start_new_session=True,
        )
        stack.callback(template.wait)
        for end in (template_end, *judge_ends):
            end.close()
        for connection in (control, *workers):
            stack.enter_context(connection)
        try:
            control.send(setup)
            if problem := control.recv():
                log.warning(
                    "The preload for %s failed, so grading is slower: %s", assignment, problem
                )
            workers[0].send_bytes(spec.encode())
            fault = workers[0].recv()
        except (EOFError, ConnectionError):
            errors.seek(0)
            fault = Fault(f"The grader did not start.\n{errors.read().decode(errors='replace')}")
        if fault:
            raise GraderFault(fault.message)
        yield Judges(list(workers))


def course_packages(course: Course, assignment: str, spec: AssignmentSpec) -> list[str]:
    """The packages that students' code rests on, wherever they are installed."""
    preloaded = imports(course.settings.preload.get(assignment, ""))
    names = ("psetkit", *spec.editions[0].imports(), *preloaded, *course.settings.handout_packages)
    return sorted(
        {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"__main__"}
    )


def _setup(
    course: Course, assignment: str, spec: AssignmentSpec, judge_fds: list[int]
) -> SandboxSetup:
    scratch_root = tempfile.mkdtemp(prefix="psetkit-")
    folders = (course.source, course.release, course.tests)
    by_student = (course.submitted, course.autograded, course.feedback)
    private = [
        course.root,
        Path.home(),
        scratch_root,
        course.config.Exchange.get("root", Exchange.root.default()),
        *(folder(assignment).parent for folder in folders),
        *(folder(".", ".") for folder in by_student),
    ]
    return SandboxSetup(
        modules=spec.editions[0].imports(),
        packages=course_packages(course, assignment, spec),
        preload=course.settings.preload.get(assignment, ""),
        givens=spec.editions[0].edition.values(),
        limits=course.limits,
        confined=not course.settings.unconfined,
        private_paths=[str(path) for path in private],
        scratch_root=scratch_root,
        judge_entry="psetkit.judge.worker:serve",
        judge_fds=judge_fds,
    )


def _environment(course: Course, home: str) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        # A forked process cannot use its parent's thread pools, and the cores are shared anyway.
        **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
        "OMP_THREAD_LIMIT": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "HOME": home,
        "XDG_CACHE_HOME": str(course.records / "cache"),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "LANG": "C.UTF-8",
        "MALLOC_ARENA_MAX": "2",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
    }
