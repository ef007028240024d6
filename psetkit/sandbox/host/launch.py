"""The template's process, seen from the command that starts it."""

import os
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.files import MB
from psetkit.sandbox.setup import ConfinementReport, HeadStart, SandboxSetup

_LAUNCH = """
import gc
gc.disable()  # It would only slow the imports. The template turns it on again.
from psetkit.sandbox.student.paths import intercept
intercept()
from psetkit.sandbox.student.template import main
main()
"""
# These say how to run the installed libraries. Nothing else of the TA's environment is passed on.
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONPATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_MALLOC = {
    "arena_max": 2,
    # Freed arrays are kept for the next ones. Fresh pages would each cost a fault.
    "mmap_threshold": 32 * MB,
    "trim_threshold": 128 * MB,
    # A heap that grows in huge pages is quicker to fork.
    "hugetlb": 1,
    "top_pad": 8 * MB,
    "mxfast": 0,  # Fast bins slow down the aligned blocks that torch asks for at every step.
}


class TemplateProcess:
    """A new interpreter that only warms up until `configure`. It ends with `close`, or with us."""

    def __init__(self, start: HeadStart, records: Path) -> None:
        if not hasattr(os, "fork"):
            raise PsetError(
                "Running notebooks needs Linux or macOS. On Windows, work inside WSL 2, "
                "with the course in its home folder."
            )
        self.start, self.records = start, records
        self._is_configured = False
        self.scratch_root = Path(tempfile.mkdtemp(prefix="psetkit-")).resolve()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._control, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _LAUNCH, str(theirs.fileno()), self.scratch_root],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                cwd=self.scratch_root,
                env=_environment(self.scratch_root, records),
                start_new_session=True,
            )
        with suppress(ConnectionError):  # `configure` will find that it has died.
            self._control.send(start)

    def configure(self, setup: SandboxSetup, judges: Iterable[Connection]) -> ConfinementReport:
        """Hand over the setup and the judges' ends of their connections."""
        self._is_configured = True
        fds = [judge.fileno() for judge in judges]
        self._control.send(replace(setup, scratch_root=str(self.scratch_root), judge_fds=fds))
        with socket.socket(fileno=os.dup(self._control.fileno())) as carrier:
            for fd in fds:
                socket.send_fds(carrier, [b"j"], [fd])
        report: ConfinementReport = self._control.recv()
        return report

    def wait_until_warm(self) -> str:
        """Returns what went wrong in the course's preload, which costs only speed."""
        return str(self._control.recv())

    def errors(self) -> str:
        """What the template and the judges have written to stderr."""
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def close(self) -> None:
        """End the template, the judges and every student's process, and clear their folders."""
        self._control.close()
        if not self._is_configured:
            self._process.kill()  # It has forked nothing, and may have seconds of imports to go.
        self._process.wait()
        shutil.rmtree(self.scratch_root, ignore_errors=True)
        self._errors.close()


def _environment(home: Path, records: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        # A forked process cannot use its parent's thread pools, and the cores are shared anyway.
        **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
        "OMP_THREAD_LIMIT": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        # Students have no GPU. Once torch has trained beside one, it cannot train in a fork.
        "CUDA_VISIBLE_DEVICES": "",
        "HOME": str(home),
        "XDG_CACHE_HOME": str(records / "cache"),
        "USER": "student",
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "LANG": "C.UTF-8",
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={n}" for name, n in _MALLOC.items()),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
    }
