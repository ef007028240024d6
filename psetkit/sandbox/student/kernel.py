"""The student's process: it runs cells, and answers the requests of hidden tests."""

import os
import socket
import sys
from collections.abc import Iterator
from time import thread_time
from typing import Any

from msgspec import msgpack

from psetkit.sandbox.student import values
from psetkit.sandbox.student.cell_tests import run_test
from psetkit.sandbox.student.obstacles import take_obstacles
from psetkit.sandbox.student.paths import take_repairs
from psetkit.sandbox.student.run_traces import Chance, is_stateless
from psetkit.sandbox.student.shell import Shell
from psetkit.sandbox.wire import HEADER_BYTES, MAX_MESSAGE_BYTES, frame

Answer = dict[str, Any]


def warm_up(shell: Shell) -> None:
    """Run a cell and a failure in the template, so that no fork pays for the first of each."""
    for source in ("1", "1 / 0"):
        shell.run_notebook_cell(source, -1, is_python=False, carries_on=False)
    shell.outputs.clear()


def serve(channel: socket.socket, shell: Shell) -> None:
    """Answer the judge's requests until it hangs up. The working folder is the student's."""
    pid, kernel = os.getpid(), _Kernel(shell)
    incoming = channel.makefile("rb")
    while header := incoming.read(HEADER_BYTES):
        request = msgpack.decode(incoming.read(int.from_bytes(header)))
        # Under a CPU limit, the clock of the whole process moves only in coarse steps.
        started = thread_time()
        answer = kernel.answer(request)
        answer |= {"repairs": take_repairs(), "denials": take_obstacles()}
        reply = frame(answer | {"cpu_seconds": thread_time() - started})
        if os.getpid() != pid:
            return  # The cell forked, and only the first process answers.
        if len(reply) > MAX_MESSAGE_BYTES:
            error = values.CannotCross(f"more than {MAX_MESSAGE_BYTES // 2**20} MB of data")
            reply = frame({"failures": [shell.describe(error)]})
        channel.sendall(reply)


class _Kernel:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._chance = Chance()
        shell.folder = os.getcwd() + os.sep  # noqa: PTH109
        sys.path.insert(0, "")

    def answer(self, request: list[Any]) -> Answer:
        shell, names = self._shell, self._shell.user_ns
        match request:
            case ["run", *cell]:
                failures = shell.run_notebook_cell(*cell)
                return {"failures": failures, "outputs": shell.outputs.take()}
            case ["test", compiled, in_turn]:
                # Out of its turn, a test must not overwrite the names of later answers.
                outcome = run_test(shell, compiled, names if in_turn else dict(names))
                return outcome | {"outputs": shell.outputs.take()}
            case ["save draws"]:
                self._chance.save()
                return {}
            case ["settle", used]:
                self._chance.restore()
                stateless = is_stateless(tuple(map(names.get, used)), shell.folder, set())
                return {"value": stateless}
        self._chance.save()
        return self._gather(values.answer(names, request[1]))

    def _gather(self, answers: Iterator[Any]) -> Answer:
        results = []
        try:
            for result in answers:
                results.append(result)
            return {"value": results}
        except BaseException as error:
            return {"failures": [self._shell.describe(error)], "case": len(results)}
        finally:
            # What a function prints or draws about hidden inputs must not reach feedback.
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")
            self._shell.outputs.clear()
