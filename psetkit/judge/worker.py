"""A judge process: it takes a submission through repair, run and judge."""

import gc
import socket
import sys
import traceback
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec.structs import replace

from psetkit.base.errors import PsetError
from psetkit.base.files import MB, overlay
from psetkit.base.text import encodable
from psetkit.judge.examine import Examination
from psetkit.judge.jobs import Fault, Graded, ProofRun, Submission
from psetkit.judge.plugin import HiddenTests
from psetkit.judge.present import present
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.edition import Edition
from psetkit.model.notebook import Role, carries_points, dump_notebook, grade_id, is_code, role
from psetkit.model.result import Flag, NotebookResult, Result
from psetkit.repair import Repaired, repair_submission
from psetkit.sandbox.host.session import Session
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student.template import fork

MAX_FILES = 10_000


def serve(setup: SandboxSetup, templates: list[socket.socket]) -> None:
    """Collect the tests once, then fork a worker for each connection."""
    connections = [Connection(fd) for fd in setup.judge_fds]
    spec = AssignmentSpec.decode(connections[0].recv_bytes())
    sys.dont_write_bytecode = True
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

    def work(index: int, tests: HiddenTests) -> None:
        for other, (connection, template) in enumerate(zip(connections, templates, strict=True)):
            if other != index:
                connection.close()
                template.close()
        worker = Worker(setup, spec, tests, templates[index])
        with suppress(EOFError, ConnectionError):
            while True:
                connections[index].send(worker.do(connections[index].recv()))

    def start_workers(tests: HiddenTests) -> None:
        problems = tests.problems or _mismatches(spec, tests)
        connections[0].send(Fault("\n".join(problems)) if problems else None)
        if not problems:
            gc.freeze()
            for index in range(1, len(connections)):
                fork(partial(work, index, tests))
            work(0, tests)

    HiddenTests(start_workers).collect_and_serve(spec.tests)


def _mismatches(spec: AssignmentSpec, tests: HiddenTests) -> list[str]:
    cells = [cell for cell in spec.editions[0].cells if carries_points(cell) and is_code(cell)]
    ids = [grade_id(cell) for cell in cells]
    untested = [
        grade_id(c) for c in cells if role(c) == Role.CHECK and grade_id(c) not in tests.by_cell
    ]
    return [
        *(f"The check cell {name} has no test in {spec.tests}." for name in untested),
        *(
            f"{items[0].nodeid} names the cell {name}, which is not a check cell of the release."
            for name, items in tests.by_cell.items()
            if name not in ids
        ),
        *(
            f"Two notebooks have a check cell called {name}."
            for name in tests.by_cell
            if ids.count(name) > 1
        ),
    ]


class Worker:
    def __init__(
        self, setup: SandboxSetup, spec: AssignmentSpec, tests: HiddenTests, template: socket.socket
    ) -> None:
        self._setup = setup
        self._spec = spec
        self._tests = tests
        self._template = template

    def do(self, job: Submission | ProofRun) -> Graded | Fault:
        try:
            return self._grade(job) if isinstance(job, Submission) else self._try(job)
        except PsetError as error:
            return Fault(str(error))
        except Exception:
            return Fault(traceback.format_exc())

    def _try(self, run: ProofRun) -> Graded:
        result, notebook = Result(run.name, []), {"cells": run.cells}
        edition = self._spec.editions[0].edition
        self._examine(run.name, Repaired(notebook), edition, self._spec.support, result)
        return Graded(result, {run.name: dump_notebook(notebook)})

    def _grade(self, submission: Submission) -> Graded:
        skeleton, repaired = repair_submission(
            submission.student, submission.files, self._spec.editions
        )
        files = overlay(submission.files, self._spec.support)
        size = sum(path.stat().st_size for path in submission.files.values())
        if len(files) > MAX_FILES or size > self._setup.limits.disk_mb * MB / 2:
            files = self._spec.support
            note = (
                "The submission's files are too many or too large, and were not copied for the run."
            )
            next(iter(repaired.values())).flags.append(Flag("Too large", note))
        result, notebooks = Result(submission.student, []), {}
        for name, work in repaired.items():
            self._examine(name, work, skeleton.edition, files, result)
            shown = present(work.notebook, result.notebooks[-1], self._spec.rubrics, files)
            notebooks[f"{name}.ipynb"] = dump_notebook(shown)
        return Graded(result, notebooks)

    def _examine(
        self, name: str, work: Repaired, edition: Edition, files: dict[str, Path], result: Result
    ) -> None:
        with closing(Session(self._template, self._setup, files)) as session:
            examination = Examination(session, self._tests, edition)
            cells = examination.run(work.notebook["cells"], execute=not work.unreadable)
        # These quote file names, which need not be valid text.
        repairs = list(map(encodable, work.repairs + examination.repairs))
        flags = [
            replace(flag, text=encodable(flag.text)) for flag in work.flags + examination.flags
        ]
        result.notebooks.append(NotebookResult(name, cells, repairs, flags, work.unreadable))
        result.work_seconds += session.work_seconds + examination.test_seconds
