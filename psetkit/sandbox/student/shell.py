"""IPython as a notebook's kernel has it, without the kernel."""

import builtins
import getpass
import subprocess
import sys
import traceback
from contextlib import nullcontext
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from psetkit.sandbox.student.outputs import Outputs, Publisher, ResultHook, Stream

EMPTY_INPUTS = 100
SHOWN_FRAMES = 20


class Shell(InteractiveShell):
    outputs: Outputs
    inputs_given = 0
    carries_on = False

    @classmethod
    def start(cls, outputs: Outputs) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Shell = cls.instance(
            config=config, display_pub_class=Publisher, displayhook_class=ResultHook
        )
        shell.outputs = outputs
        sys.stdout, sys.stderr = Stream("stdout", outputs), Stream("stderr", outputs)
        builtins.input = getpass.getpass = shell.press_enter  # type: ignore[assignment]
        sys.breakpointhook = lambda *args, **options: None
        return shell

    def press_enter(self, prompt: object = "") -> str:
        """Nobody is there to answer `input()`, and a pause should not cost the rest of the cell."""
        self.inputs_given += 1
        self.carries_on = True  # The empty line may not be the number that the code expects.
        if self.inputs_given > EMPTY_INPUTS:
            raise EOFError("input() has nobody to ask while a notebook is graded")
        print(prompt)
        return ""

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement. With `carries_on`, its failure does not cost those after it."""
        failed = await super().run_code(code_obj, result, async_=async_)
        error = getattr(result, "error_in_exec", None)
        survivable = isinstance(error, Exception) and not isinstance(error, MemoryError)
        return bool(failed) and not (self.carries_on and survivable)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        # IPython's own takes a twentieth of a second, and a blank notebook raises dozens.
        error = (exc_tuple or sys.exc_info())[1]
        if error is None:
            return
        if hasattr(error, "_render_traceback_"):
            lines = error._render_traceback_()
        else:
            frames = traceback.extract_tb(error.__traceback__, limit=-SHOWN_FRAMES)
            own = [frame for frame in frames if "IPython" not in frame.filename]
            for frame in own:
                frame.filename = self._short_name(frame.filename)
            lines = traceback.format_list(own) + traceback.format_exception_only(error)
        self.outputs.fail(type(error).__name__, str(error), lines)

    def _format_exception_for_storage(self, *args: Any) -> dict[str, Any]:
        """IPython would format the traceback again, for a history that nobody reads."""
        return {}

    def _tee(self, channel: str) -> Any:
        """That history would also keep all that is printed, without limit."""
        return nullcontext()

    def showsyntaxerror(self, *args: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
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
