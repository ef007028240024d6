"""The warm process. It imports and preloads once, then forks the judge and every student.

It is a fresh interpreter with a clean environment, and it never reads a test or a submission.
"""

import gc
import importlib
import os
import pkgutil
import resource
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING

import psutil

from psetkit.base.files import MB
from psetkit.sandbox.readable import readable_paths
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student import kernel
from psetkit.sandbox.student.cell_tests import run_test
from psetkit.sandbox.student.outputs import Outputs
from psetkit.sandbox.student.shell import Shell

if TYPE_CHECKING:
    from psetkit.sandbox.student.confine import Confinement

READY = b"+"
MAX_PATH_BYTES = 4096


def fork(work: Callable[[], None]) -> int:
    """Do the work in a child that never returns into its parent's code."""
    if pid := os.fork():
        return pid
    try:
        work()
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


def kill_group(leader: int) -> None:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(leader, signal.SIGKILL)


class Template:
    def __init__(self, control: Connection, setup: SandboxSetup) -> None:
        self.control = control
        self.setup = setup
        self.requests: list[socket.socket] = []
        self.running: dict[object, int] = {}
        self.confinement: Confinement | None = None
        limits = setup.limits
        self.shell = Shell.start(Outputs(limits.output_kb * 1024, limits.notebook_output_mb * MB))

    def warm_up(self) -> str:
        """Returns what went wrong in the course's preload, which costs only speed."""
        problem = ""
        for module in self.setup.modules:
            with suppress(Exception):  # It may be a file in the assignment's own folder.
                importlib.import_module(module)
        try:
            exec(self.setup.preload, dict(self.setup.givens))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
        for source in ("1", "1 / 0"):
            self.shell.run_cell(source)
            run_test(self.shell, source, {})
        self.shell.outputs.clear()
        if self.setup.confined:
            from psetkit.sandbox.student.confine import Confinement

            self.confinement = Confinement(
                readable_paths(self.setup.packages, self.setup.private_paths)
            )
        # Frozen objects are never visited again, so forks do not copy their pages.
        gc.freeze()
        gc.enable()
        return problem

    def start_judge(self) -> None:
        pairs = [socket.socketpair() for _ in self.setup.judge_fds]
        self.requests = [ours for ours, _ in pairs]

        def become_judge() -> None:
            self._leave_template()
            pkgutil.resolve_name(self.setup.judge_entry)(
                self.setup, [theirs for _, theirs in pairs]
            )

        self.running["judge"] = fork(become_judge)
        for fd, (_, theirs) in zip(self.setup.judge_fds, pairs, strict=True):
            os.close(fd)
            theirs.close()

    def fork_students(self) -> None:
        """Serve until the coordinator goes, however it goes."""
        dying: list[int] = []
        while self.control not in (ready := wait([self.control, *self.requests])):
            for request in [request for request in self.requests if request in ready]:
                # A pid stays reserved until its worker asks again, so a kill cannot hit a stranger.
                if finished := self.running.pop(request, None):
                    kill_group(finished)
                    dying.append(finished)
                self._fork_student(request)
            dying = [group for group in dying if not _reap(group)]

    def _fork_student(self, request: socket.socket) -> None:
        scratch, fds, _, _ = socket.recv_fds(request, MAX_PATH_BYTES, 1)
        if not scratch:
            self.requests.remove(request)
            return
        with socket.socket(fileno=fds[0]) as channel:
            self.running[request] = fork(
                lambda: self._become_student(channel, os.fsdecode(scratch))
            )
        request.send(self.running[request].to_bytes(4))

    def _become_student(self, channel: socket.socket, scratch: str) -> None:
        self._leave_template()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        try:
            kernel.settle_in(scratch)
            self._set_limits()
            listeners = [self.confinement.enter(scratch)] if self.confinement else []
        except Exception as error:
            channel.sendall(f"{type(error).__name__}: {error}".encode())
            return
        socket.send_fds(channel, [READY], listeners)
        for listener in listeners:
            os.close(listener)
        kernel.serve(channel, self.shell)

    def _leave_template(self) -> None:
        os.setsid()
        self.control.close()
        for request in self.requests:
            request.close()

    def _set_limits(self) -> None:
        limits = self.setup.limits
        caps = {
            resource.RLIMIT_FSIZE: limits.file_mb * MB,
            resource.RLIMIT_CORE: 0,
            # The judge keeps time; this only ends a process that has outlived it.
            resource.RLIMIT_CPU: int(limits.notebook_seconds) * 4 + 60,
        }
        if sys.platform == "linux":
            caps[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + limits.memory_mb * MB
        for kind, wanted in caps.items():
            ceiling = resource.getrlimit(kind)[1]
            value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (value, value))

    def shut_down(self) -> None:
        for group in self.running.values():
            kill_group(group)
        with suppress(ChildProcessError):
            while True:
                os.wait()


def _reap(group: int) -> bool:
    """Whether the whole process group has gone."""
    try:
        while os.waitpid(-group, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def main() -> None:
    control = Connection(int(sys.argv[1]))
    setup: SandboxSetup = control.recv()
    template = Template(control, setup)
    try:
        control.send(template.warm_up())
        template.start_judge()
        template.fork_students()
    except ConnectionError:
        pass  # The coordinator or a judge was killed.
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        template.shut_down()
        # A student may have left folders that are locked, or too deep for shutil.
        subprocess.run(["sh", "-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', setup.scratch_root])
        os._exit(0)
