"""One notebook's run. It outlives a runaway cell by replaying the others in a new process."""

import socket
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from psetkit.base.files import MB
from psetkit.model.notebook import statement_text, statements
from psetkit.sandbox.host.process import Reply, Stopped, StudentProcess
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student.outputs import CUT_OFF, error_output
from psetkit.sandbox.wire import pack, unpack

__all__ = ["Session", "Stopped", "StudentError"]

# An "answer" carries on past a failed statement. A "retest" is a test cell out of its turn.
Mode = Literal["run", "answer", "test", "retest"]
STOPS_PER_FUNCTION = 2
MAX_RESTARTS = 100


class StudentError(Exception):
    """The student's code raised. `case` counts the calls that had succeeded."""

    def __init__(self, kind: str, text: str, case: int) -> None:
        self.kind, self.text, self.case = kind[:100], text[:300], case


class Session:
    def __init__(
        self, template: socket.socket, setup: SandboxSetup, files: dict[str, Path]
    ) -> None:
        self._start = lambda: StudentProcess(template, setup, files)
        self._limits = setup.limits
        self._process: StudentProcess | None = None
        self._history: list[list[Any]] = []
        self._seconds_left = setup.limits.notebook_seconds
        self._restarts_left = MAX_RESTARTS
        self._output_left = setup.limits.notebook_output_mb * MB
        self._stops: Counter[str] = Counter()
        self._last_stop: dict[str, Stopped] = {}
        self.work_seconds = 0.0
        self.generation = 0  # rises whenever the process ends, and its objects with it

    @property
    def out_of_time(self) -> bool:
        return self._seconds_left <= 0 or self._restarts_left <= 0

    def run(self, source: str, mode: Mode = "run") -> Reply:
        """Run a cell. If it has to be stopped, its other statements still count."""
        try:
            return self._execute([mode, source])
        except Stopped as stopped:
            if mode in ("run", "answer"):
                self._salvage(source)
            text = f"This cell {stopped}."
            return Reply("Stopped", text, outputs=[error_output("Stopped", text, [text])])

    def request(self, name: str, request: list[Any]) -> list[Any]:
        """What `values.answer` yields for a request about the student's `name`, still packed.

        Raises `StudentError` if their code raised, and `Stopped` if it passed a limit or died.
        """
        if self._stops[name] >= STOPS_PER_FUNCTION:
            raise self._last_stop[name]
        try:
            reply = self._ask(["values", request], self._limits.call_seconds)
        except Stopped as stopped:
            self._stops[name] += 1
            self._last_stop[name] = stopped
            raise
        if reply.error:
            raise StudentError(reply.error, reply.text, reply.case)
        if not isinstance(reply.value, list):
            raise StudentError("CannotCross", "the result is not plain data", 0)
        return reply.value

    def value(self, name: str) -> Any:
        """What the name holds."""
        return self._unpacked(self.request(name, [name, None]), 1)[0]

    def call(self, name: str, cases: Sequence[Sequence[object]]) -> list[Any]:
        """The function's result for each tuple of arguments."""
        results = self.request(name, [name, pack([list(args) for args in cases])])
        return self._unpacked(results, len(cases))

    def close(self) -> None:
        """End the process. The next request starts another, and replays the cells."""
        if self._process:
            self._process.close()
            self.generation += 1
        self._process = None

    @staticmethod
    def _unpacked(results: list[Any], count: int) -> list[Any]:
        try:
            return [unpack(result) for result, _ in zip(results, range(count), strict=True)]
        except Exception:
            raise StudentError("CannotCross", "the result is not plain data", 0) from None

    def _execute(self, request: list[Any]) -> Reply:
        reply = self._ask(request, self._limits.cell_seconds)
        self._history.append(request)
        assert self._process
        if self._process.reply_bytes <= max(self._output_left, 2000):
            self._output_left -= self._process.reply_bytes
        else:
            reply.outputs = [{"output_type": "stream", "name": "stdout", "text": CUT_OFF}]
        return reply

    def _salvage(self, source: str) -> None:
        body, culprits = statements(source), 0
        for statement in body:
            # If no other statement was at fault the last one was, and need not be waited for again.
            if culprits > 1 or (statement is body[-1] and not culprits):
                return
            try:
                self._execute(["run", statement_text(source, statement)])
            except Stopped:
                culprits += 1

    def _ask(self, request: list[Any], seconds: float) -> Reply:
        process = self._process or self._replay()
        before = process.seconds_charged
        try:
            if self.out_of_time:
                raise Stopped("was not run, because the notebook had used all of its time")
            reply = process.ask(request, seconds)
            # Whatever filled the memory may still be held, and would fail every later cell.
            if reply.error == "MemoryError":
                raise Stopped(f"needed more than {self._limits.memory_mb} MB of memory")
        except Stopped:
            if not self.out_of_time:
                self._restarts_left -= 1
                self.close()
            raise
        finally:
            self._seconds_left -= process.seconds_charged - before
        self.work_seconds += reply.cpu_seconds
        return reply

    def _replay(self) -> StudentProcess:
        while True:
            self._process = process = self._start()
            for request in () if self.out_of_time else self._history:
                try:
                    process.ask(request, self._limits.cell_seconds)
                except Stopped:
                    self._history = [kept for kept in self._history if kept is not request]
                    self._seconds_left -= process.seconds_charged
                    self._restarts_left -= 1
                    self.close()
                    break
            else:
                return process
