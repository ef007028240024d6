"""Running an ordinary nbgrader test cell, which the judge has compiled."""

import inspect
import marshal
import sys
import traceback
from contextlib import redirect_stderr
from numbers import Real
from typing import Any

from psetkit.sandbox.student.cell_failures import text_of
from psetkit.sandbox.student.outputs import Stream
from psetkit.sandbox.student.shell import Shell

FILENAME = "<test>"
LAST_VALUE = "__psetkit_last_value__"
# A test that passes ends in an AssertionError on this line, which no cell has.
CLOSING_LINE = 10**6


class _Complaints(Stream):
    """stderr. It fails a test only when the test itself writes to it."""

    by_test = False

    def write(self, text: str) -> int:
        self.by_test |= sys._getframe(1).f_code.co_filename == FILENAME
        return super().write(text)


def run_test(shell: Shell, compiled: bytes, names: dict[str, Any]) -> dict[str, Any]:
    """The failure and the test's line that raised it, or else its closing word and last value."""
    stderr = _Complaints("stderr", shell.outputs)
    code = marshal.loads(compiled)
    try:
        with shell.builtin_trap, redirect_stderr(stderr):
            running = eval(code, names)
            if code.co_flags & inspect.CO_COROUTINE:
                shell.loop_runner(running)
    except BaseException as error:
        steps = traceback.walk_tb(error.__traceback__)
        line = next((n for frame, n in steps if frame.f_code.co_filename == FILENAME), 1)
        if line != CLOSING_LINE:
            shell.showtraceback()
            return {"failures": [shell.describe(error)], "line": line}
        credit = _credit(shell, names.pop(LAST_VALUE, None))
        return {"word": text_of(error), "credit": 0.0 if stderr.by_test else credit}
    finally:
        shell.events.trigger("post_execute")
    return {}


def _credit(shell: Shell, last: Any) -> float | None:
    if last is None:
        return None
    assert shell.display_formatter
    shell.outputs.show("execute_result", *shell.display_formatter.format(last))
    if type(last).__name__ == "bool":
        return None if last else 0.0
    return float(last) if isinstance(last, Real) else None
