"""A judge process: it collects the tests, and forks a worker for each stream of jobs."""

import gc
import socket
import sys
import traceback
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from psetkit.base.errors import PsetError
from psetkit.judge.data_files import among_files
from psetkit.judge.grader import Grader
from psetkit.judge.jobs import Fault, Graded, ProofRun, Submission
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import Role, carries_points, grade_id, is_code, role
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student.forks import fork

if TYPE_CHECKING:
    from psetkit.judge.plugin import HiddenTests


def serve(setup: SandboxSetup, templates: list[socket.socket]) -> None:
    """Collect the tests once, then fork a worker for each connection."""
    connections = [Connection(fd) for fd in setup.judge_fds]
    spec = AssignmentSpec.decode(connections[0].recv_bytes())
    sys.dont_write_bytecode = True
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

    def work(index: int, tests: "HiddenTests | None") -> None:
        for other, (connection, template) in enumerate(zip(connections, templates, strict=True)):
            if other != index:
                connection.close()
                template.close()
        grader = Grader(setup, spec, tests, templates[index])
        with suppress(EOFError, ConnectionError):
            while True:
                connections[index].send(_do(grader, connections[index].recv()))

    def start_workers(tests: "HiddenTests | None") -> None:
        problems = (tests and tests.problems) or _mismatches(spec, tests)
        if problems:
            connections[0].send(Fault("\n".join(problems)))
            return
        connections[0].send(tests.digests if tests else {})
        gc.freeze()
        gc.set_threshold(20_000)  # A job makes many objects, and next to no cycles.
        for index in range(1, len(connections)):
            fork(partial(work, index, tests))
        work(0, tests)

    if not any(spec.tests.glob("test_*.py")):
        start_workers(None)
        return
    from psetkit.judge.plugin import HiddenTests  # pytest and hypothesis are slow to import.

    with among_files(spec.tests, spec.support, inside=setup.scratch_root):
        HiddenTests(spec, start_workers).collect_and_serve()


def _do(grader: Grader, job: Submission | ProofRun) -> Graded | Fault:
    try:
        return grader.grade(job) if isinstance(job, Submission) else grader.prove(job)
    except PsetError as error:
        return Fault(str(error))
    except Exception:
        return Fault(traceback.format_exc())


def _mismatches(spec: AssignmentSpec, tests: "HiddenTests | None") -> list[str]:
    cells = [cell for cell in spec.editions[0].cells if carries_points(cell) and is_code(cell)]
    ids = [grade_id(cell) for cell in cells]
    by_cell = tests.by_cell if tests else {}
    untested = [grade_id(c) for c in cells if role(c) == Role.CHECK and grade_id(c) not in by_cell]
    return [
        *(f"The check cell {name} has no test in {spec.tests}." for name in untested),
        *(
            f"{items[0].nodeid} names the cell {name}, which is not a check cell of the release."
            for name, items in by_cell.items()
            if name not in ids
        ),
        *(
            f"Two notebooks have a check cell called {name}."
            for name in by_cell
            if ids.count(name) > 1
        ),
    ]
