"""One notebook's run. It outlives a runaway cell by replaying the others in a new process."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from psetkit.base.files import MB
from psetkit.model.code import as_python, is_python, one_import_each, statement_alone, statements
from psetkit.model.code_failure import Failure, Place
from psetkit.model.limits import Limits
from psetkit.sandbox.host.process import Stopped, StudentProcess
from psetkit.sandbox.host.session_reply import Reply
from psetkit.sandbox.student.outputs import CUT_OFF, error_output

__all__ = ["Session", "Stopped", "StudentError"]

STOPS_PER_FUNCTION = 2
STOPS_PER_CELL = 2
MAX_RESTARTS = 100
MAX_REPAIRS = 10
_STOPS = {"time": "Out of time", "memory": "Out of memory", "disk": "Out of disk", "crash": "Crash"}


class StudentError(Exception):
    """The student's code raised. `case` counts the calls that had succeeded."""

    def __init__(self, kind: str, text: str, case: int) -> None:
        self.kind, self.text, self.case = kind[:100], text[:300], case
        self.name = ""  # the student's name that the request was about
        self.failure = Failure(kind, text, "Value cannot cross" if kind == "CannotCross" else "")


def stop_failure(subject: str, stopped: Stopped) -> Failure:
    """A stop as a failure. `subject` opens its sentence."""
    return Failure("Stopped", f"{subject} {stopped}.", _STOPS[stopped.kind])


class Session:
    """The student's process, started at the first request and again after each stop."""

    def __init__(self, start: Callable[[], StudentProcess], limits: Limits) -> None:
        self._start = start
        self._limits = limits
        self._process: StudentProcess | None = None
        self._history: list[list[Any]] = []
        self._seconds_left = limits.notebook_seconds
        self._restarts_left = MAX_RESTARTS
        self._output_left = limits.notebook_output_mb * MB
        self._stops: Counter[str] = Counter()
        self._last_stop: dict[str, Stopped] = {}
        self.work_seconds = 0.0
        self.generation = 0  # rises whenever the process ends, and its objects with it
        self.asked: list[str] = []  # the name that each of the hidden tests' requests was about
        self.repairs: list[str] = []
        self.was_stopped = False
        # After `import a` alone, `a.b` works only if some other code has imported it.
        self.module_lacked_a_name = False
        # Denials that the code caught, by the cell's position or the name that was asked for.
        self.hidden_denials: dict[int | str, str] = {}
        self.lost_cell: Failure | None = None  # a cell that ran once and was stopped on a replay

    @property
    def out_of_time(self) -> bool:
        """Whether nothing more will be run."""
        return self._seconds_left <= 0 or self._restarts_left <= 0

    def run(self, source: str, position: int, carries_on: bool) -> Reply:
        """Run the cell at this position. If it has to be stopped, its other statements count."""
        # IPython also reads a lone line such as `cd data` as a magic.
        prepared = "\n" in source.rstrip() and is_python(source)
        try:
            code = as_python(source) if prepared else source
            reply = self._execute(["run", code, position, prepared, carries_on])
        except Stopped as stopped:
            reply = _stopped_reply(stopped)
            reply.failures = self._salvage(source, position, stopped) or reply.failures
        self._note_denial(position, reply)
        return reply

    def run_test(self, compiled: bytes, in_turn: bool) -> Reply:
        """Run a test cell. Out of its turn, the names that it defines are not kept."""
        try:
            return self._execute(["test", compiled, in_turn])
        except Stopped as stopped:
            return _stopped_reply(stopped)

    def request(self, name: str, request: list[Any]) -> list[Any]:
        """What `values.answer` yields for a request about the student's `name`, still packed.

        Raises `StudentError` if their code raised, and `Stopped` if it passed a limit or died.
        """
        self.asked.append(name)
        if self._stops[name] >= STOPS_PER_FUNCTION:
            raise self._last_stop[name]
        try:
            reply = self._ask(["values", request], self._limits.call_seconds)
        except Stopped as stopped:
            self._stops[name] += 1
            self._last_stop[name] = stopped
            raise
        self._note_denial(name, reply)
        for failure in reply.failures:
            error = StudentError(failure.kind, failure.text, reply.case)
            error.name, error.failure = name, failure
            raise error
        if not isinstance(reply.value, list):
            raise StudentError("CannotCross", "the result is not plain data", 0)
        return reply.value

    def settle(self, names: Iterable[str]) -> bool:
        """Undo the requests' random draws, and say whether using these names leaves no trace."""
        return bool(self._ask_if_running(["settle", sorted(names)]))

    @contextmanager
    def draws_undone(self) -> Iterator[None]:
        """Put the shared random generators back after the cells that are run in this block."""
        self._ask_if_running(["save draws"])
        yield
        self.settle(())

    def close(self) -> None:
        """End the process. The next request starts another, and replays the cells."""
        if self._process:
            self._process.close()
            self.generation += 1
        self._process = None

    def _ask_if_running(self, request: list[Any]) -> Any:
        try:
            return self._process and self._ask(request, self._limits.call_seconds).value
        except Stopped:
            return None

    def _note_denial(self, subject: int | str, reply: Reply) -> None:
        if reply.denials and not any(failure.obstacle for failure in reply.failures):
            self.hidden_denials[subject] = reply.denials[0]

    def _execute(self, request: list[Any]) -> Reply:
        reply = self._ask(request, self._limits.cell_seconds)
        self._history.append(request)
        assert self._process
        if self._process.reply_bytes <= max(self._output_left, 2000):
            self._output_left -= self._process.reply_bytes
        else:
            reply.outputs = [{"output_type": "stream", "name": "stdout", "text": CUT_OFF}]
        return reply

    def _salvage(self, source: str, position: int, stopped: Stopped) -> list[Failure]:
        """Run a stopped cell's statements one at a time. Returns the failures among them."""
        body, failures = statements(source), list[Failure]()
        number = stops = 0
        for statement in body:
            # If no other statement was at fault the last one was, and need not be waited for again.
            found = None
            if stops or statement is not body[-1]:
                try:
                    alone = statement_alone(source, statement)
                    found = self._execute(["run", alone, position, True, True]).failures
                except Stopped as again:
                    stopped = again
            if found is None:
                stops += 1
                found = [stop_failure("It", stopped)]
                found[0].statement, found[0].ended_cell = 0, stops == STOPS_PER_CELL
                found[0].places = [Place(position, statement.lineno)]
            for failure in found:
                failure.statement += number
            failures += found
            number += len(one_import_each([statement]))
            if stops == STOPS_PER_CELL:
                break
        return failures

    def _ask(self, request: list[Any], seconds: float) -> Reply:
        process = self._process or self._replay()
        before = process.seconds_charged
        try:
            if self.out_of_time:
                raise Stopped("was not run, because the notebook had used all of its time")
            reply = process.ask(request, seconds)
            # Whatever filled the memory may still be held, and would fail every later cell.
            if any(failure.kind == "MemoryError" for failure in reply.failures):
                raise Stopped(f"needed more than {self._limits.memory_mb} MB of memory", "memory")
        except Stopped:
            self.was_stopped = True
            if not self.out_of_time:
                self._restarts_left -= 1
                self.close()
            raise
        finally:
            self._seconds_left -= process.seconds_charged - before
        self.work_seconds += reply.cpu_seconds
        self.module_lacked_a_name |= any(
            str(failure).startswith("AttributeError: module ") for failure in reply.failures
        )
        for repair in reply.repairs[:MAX_REPAIRS]:
            if len(self.repairs) < MAX_REPAIRS and repair[:300] not in self.repairs:
                self.repairs.append(repair[:300])
        return reply

    def _replay(self) -> StudentProcess:
        while True:
            self._process = process = self._start()
            for request in () if self.out_of_time else self._history:
                try:
                    process.ask(request, self._limits.cell_seconds)
                except Stopped as stopped:
                    self.lost_cell = stop_failure("Run a second time, an earlier cell", stopped)
                    self._history = [kept for kept in self._history if kept is not request]
                    self._seconds_left -= process.seconds_charged
                    self._restarts_left -= 1
                    self.close()
                    break
            else:
                return process


def _stopped_reply(stopped: Stopped) -> Reply:
    failure = stop_failure("This cell", stopped)
    return Reply([failure], [error_output(failure.kind, failure.text, [failure.text])])
