"""The student's process: it runs cells, and answers for a name's value or a function's result."""

import os
import random
import socket
import sys
import tempfile
from time import thread_time
from typing import Any

import numpy as np
from msgspec import msgpack

from psetkit.base.text import encodable
from psetkit.sandbox.student import values
from psetkit.sandbox.student.cell_tests import run_test
from psetkit.sandbox.student.shell import Shell
from psetkit.sandbox.wire import HEADER_BYTES, MAX_MESSAGE_BYTES, frame


def settle_in(scratch: str) -> None:
    """Point everything that writes at the scratch space, and make chance repeat on a regrade."""
    os.chdir(f"{scratch}/work")
    sys.path.insert(0, "")
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    os.environ["XDG_CACHE_HOME"] = scratch
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


def serve(channel: socket.socket, shell: Shell) -> None:
    pid = os.getpid()
    incoming = channel.makefile("rb")
    while header := incoming.read(HEADER_BYTES):
        request = msgpack.decode(incoming.read(int.from_bytes(header)))
        # Under a CPU limit, the clock of the whole process moves only in coarse steps.
        started = thread_time()
        reply = frame(_answer(shell, request) | {"cpu_seconds": thread_time() - started})
        if os.getpid() != pid:
            return  # The cell forked, and only the first process answers.
        if len(reply) > MAX_MESSAGE_BYTES:
            limit = f"more than {MAX_MESSAGE_BYTES // 2**20} MB of data"
            reply = frame({"error": "CannotCross", "text": limit})
        channel.sendall(reply)


def _answer(shell: Shell, request: list[Any]) -> dict[str, Any]:
    match request:
        case ["run" | "answer" as mode, source]:
            shell.carries_on = mode == "answer"
            outcome = shell.run_cell(source, store_history=True)
            error = outcome.error_before_exec or outcome.error_in_exec
            reply = _failure(error) if error else {}
            return reply | {"outputs": shell.outputs.take()}
        case ["test" | "retest" as mode, source]:
            # Out of its turn, a test must not overwrite the names of later answers.
            names = shell.user_ns if mode == "test" else dict(shell.user_ns)
            return run_test(shell, source, names) | {"outputs": shell.outputs.take()}
    results = []
    try:
        for result in values.answer(shell.user_ns, request[1]):
            results.append(result)
        return {"value": results}
    except BaseException as error:
        return _failure(error) | {"case": len(results)}
    finally:
        # What a function prints or draws about hidden inputs must not reach feedback.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        shell.outputs.clear()


def _failure(error: BaseException) -> dict[str, Any]:
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return {"error": kind, "text": encodable(str(error)[:300])}
