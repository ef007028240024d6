"""IPython as a notebook's kernel has it, without the kernel."""

import ast
import builtins
import getpass
import os
import subprocess
import sys
import traceback
from contextlib import nullcontext
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

from psetkit.model.code import one_import_each
from psetkit.model.code_failure import Failure, Place
from psetkit.sandbox.student.cell_failures import describe, text_of
from psetkit.sandbox.student.outputs import Outputs, Publisher, ResultHook, Stream

EMPTY_INPUTS = 100
SHOWN_FRAMES = 20
MOST_FAILURES = 200
_OUR_FRAMES = (f"{os.sep}IPython{os.sep}", f"{os.sep}psetkit{os.sep}sandbox{os.sep}")


def _is_ours(filename: str) -> bool:
    return any(folder in filename for folder in _OUR_FRAMES)


class Shell(InteractiveShell):
    """Runs a cell statement by statement, and notes each one that fails."""

    outputs: Outputs
    folder = os.devnull  # where the student's files are
    _cells: dict[str, int]  # each cell's position in the notebook, by its file name
    _failures: list[Failure]
    _position: int | None = None  # of a cell that is about to start
    _python = ""  # a cell that needs no transforming
    _carries_on = _met_obstacle = _asked_for_input = False
    _inputs_given = 0

    @classmethod
    def start(cls, outputs: Outputs) -> "Shell":
        """Make the process's one shell, and send what is printed to `outputs`."""
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Shell = cls.instance(
            config=config, display_pub_class=Publisher, displayhook_class=ResultHook
        )
        shell.outputs, shell._cells = outputs, {}
        sys.stdout, sys.stderr = Stream("stdout", outputs), Stream("stderr", outputs)
        builtins.input = getpass.getpass = shell.press_enter  # type: ignore[assignment]
        sys.breakpointhook = lambda *args, **options: None
        return shell

    def run_notebook_cell(
        self, source: str, position: int, is_python: bool, carries_on: bool
    ) -> list[Failure]:
        """Run a cell. Without `carries_on`, it ends at the first failure that is the code's own."""
        self._position, self._carries_on, self._failures = position, carries_on, []
        self._python = source if is_python else ""
        self._asked_for_input = False
        outcome = self.run_cell(source, store_history=True)
        if error := outcome.error_before_exec or outcome.error_in_exec:
            failure = self.describe(error)
            failure.places = [Place(position, getattr(error, "lineno", None) or 1)]
            failure.statement, failure.ended_cell = 0, True
            self._failures.append(failure)
        self._position = None
        return self._failures

    def describe(self, error: BaseException) -> Failure:
        """The exception, as the judge is told of it."""
        failure = describe(error, self._cells, self.folder)
        if self._asked_for_input and not failure.obstacle:
            failure.obstacle = "Asks for input"
        self._asked_for_input = False
        return failure

    def transform_cell(self, raw_cell: str) -> str:
        """The judge has done this already, and kept the numbers of the lines."""
        return raw_cell if raw_cell is self._python else str(super().transform_cell(raw_cell))

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles each cell a second time to find out."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and bool(super().should_run_async(raw_cell, **options))

    async def run_ast_nodes(
        self, nodelist: list[ast.stmt], cell_name: str, *args: Any, **options: Any
    ) -> bool:
        """Run the statements one at a time. Those of a nested cell count as one."""
        if self._position is None:
            return bool(await super().run_ast_nodes(nodelist, cell_name, *args, **options))
        self._cells[cell_name], self._position = self._position, None
        body = one_import_each(nodelist)
        for number, statement in enumerate(body):
            outcome = ExecutionResult(None)
            shown = options["interactivity"] if statement is body[-1] else "none"
            await super().run_ast_nodes([statement], cell_name, shown, options["compiler"], outcome)
            if error := outcome.error_before_exec or outcome.error_in_exec:
                failure = self.describe(error)
                failure.statement = number
                failure.ended_cell = not self._survives(statement, error, failure)
                self._failures.append(failure)
                if failure.ended_cell:
                    return True
        return bool(self._failures)

    def _survives(self, statement: ast.stmt, error: BaseException, failure: Failure) -> bool:
        if isinstance(error, MemoryError) or len(self._failures) >= MOST_FAILURES:
            return False
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if failure.obstacle or is_import or isinstance(error, UsageError):
            self._met_obstacle = True
            return True
        # `sns.set_theme()` fails only because `import seaborn as sns` did.
        return self._carries_on or (self._met_obstacle and isinstance(error, NameError))

    def press_enter(self, prompt: object = "") -> str:
        """Nobody is there to answer `input()`, and a pause should not cost the rest of the cell."""
        self._inputs_given += 1
        self._asked_for_input = True  # The empty line may not be the number that the code expects.
        if self._inputs_given > EMPTY_INPUTS:
            raise EOFError("input() has nobody to ask while a notebook is graded")
        print(prompt)
        return ""

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        """Add the error to the cell's outputs."""
        # IPython's own takes a twentieth of a second, and a blank notebook raises dozens.
        error = (exc_tuple or sys.exc_info())[1]
        if error is None:
            return
        if hasattr(error, "_render_traceback_"):
            lines = error._render_traceback_()
        else:
            depth = 0 if isinstance(error, SyntaxError) else SHOWN_FRAMES
            trace = error.__traceback__
            while trace and _is_ours(trace.tb_frame.f_code.co_filename):
                trace = trace.tb_next  # Extracting a frame reads its file.
            own = [f for f in traceback.extract_tb(trace, -depth) if not _is_ours(f.filename)]
            for frame in own:
                frame.filename = self._short_name(frame.filename)
            lines = traceback.format_list(own) + traceback.format_exception_only(error)
        self.outputs.fail(type(error).__name__, text_of(error), lines)

    def _format_exception_for_storage(self, *args: Any) -> dict[str, Any]:
        """IPython would format the traceback again, for a history that nobody reads."""
        return {}

    def _tee(self, channel: str) -> Any:
        """That history would also keep all that is printed, without limit."""
        return nullcontext()

    def showsyntaxerror(self, *args: Any, **options: Any) -> None:
        """As any other error."""
        self.showtraceback()

    def showindentationerror(self) -> None:
        """As any other error."""
        self.showtraceback()

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal that IPython would open for it."""
        with subprocess.Popen(
            self.var_expand(cmd, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as command:
            while command.stdout and (text := command.stdout.read(4096)):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = command.returncode

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """There is no screen, so `%matplotlib widget` and its like draw inline too."""
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: str | None = None) -> None:
        """Inline plots need no event loop."""

    def ask_exit(self) -> None:
        """`exit()` ends nothing: later answers still count."""

    @staticmethod
    def _short_name(filename: str) -> str:
        return "cell" if filename.startswith("<ipython") else "/".join(filename.split("/")[-2:])
