"""Starting the template and its judges, and handing out jobs. A bundle does so with no course."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import TypeVar

from psetkit.base.errors import GraderFault
from psetkit.judge.jobs import Fault, Graded, ProofRun, Submission
from psetkit.judge.spec import AssignmentSpec
from psetkit.sandbox.host.early import template_for
from psetkit.sandbox.host.launch import TemplateProcess
from psetkit.sandbox.host.support import accept_confinement
from psetkit.sandbox.setup import LANDLOCK, SandboxSetup

JUDGE_ENTRY = "psetkit.judge.worker:serve"

log = logging.getLogger("psetkit")
Job = TypeVar("Job", Submission, ProofRun)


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
