"""The warm process. It imports and preloads once, then forks the judge and every student.

It is a fresh interpreter with a clean environment, and it never reads a test or a submission.
"""

import gc
import os
import pkgutil
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait

from msgspec import msgpack

from psetkit.base.files import MB
from psetkit.sandbox.setup import ConfinementReport, HeadStart, SandboxSetup
from psetkit.sandbox.student import kernel
from psetkit.sandbox.student.confine import Confinement
from psetkit.sandbox.student.forks import READY, fork, kill_group, reap_group
from psetkit.sandbox.student.outputs import Outputs
from psetkit.sandbox.student.parallel import accommodate
from psetkit.sandbox.student.shell import Shell
from psetkit.sandbox.student.warming import import_all, run_preload, use_libraries

MAX_REQUEST_BYTES = 8192


class Template:
    """Forks one judge, and a student's process whenever a worker of that judge asks."""

    def __init__(self, control: Connection, setup: SandboxSetup, shell: Shell) -> None:
        self.control = control
        self.setup = setup
        self.shell = shell
        self.requests: list[socket.socket] = []
        self.running: dict[object, int] = {}
        self.confinement = Confinement(setup)
        self.has_slow_imports = False

    def prepare_for_students(self) -> None:
        """What only students need is done while the judge collects the tests."""
        kernel.warm_up(self.shell)
        accommodate()
        self._load_libraries(slow_imports=not self.setup.short_runs)

    def _load_libraries(self, slow_imports: bool) -> None:
        gc.disable()
        self.has_slow_imports = slow_imports
        import_all(self.setup.slow_imports if slow_imports else [])
        use_libraries(self.shell)
        self.confinement.measure_template()
        _freeze()

    def start_judge(self) -> None:
        """Fork the judge, which shares our imports and caches. Only it reads the tests."""
        pairs = [socket.socketpair() for _ in self.setup.judge_fds]
        self.requests = [ours for ours, _ in pairs]

        def become_judge() -> None:
            self._leave_template()
            _freeze()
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
            dying = [group for group in dying if not reap_group(group)]

    def _fork_student(self, request: socket.socket) -> None:
        message, fds, _, _ = socket.recv_fds(request, MAX_REQUEST_BYTES, 1)
        if not message:
            self.requests.remove(request)
            return
        scratch, slow_imports = msgpack.decode(message)
        if slow_imports and not self.has_slow_imports:
            self._load_libraries(slow_imports=True)
        with socket.socket(fileno=fds[0]) as channel:
            self.running[request] = fork(
                lambda: self._become_student(channel, os.fsdecode(scratch))
            )
        request.send(self.running[request].to_bytes(4))

    def _become_student(self, channel: socket.socket, scratch: str) -> None:
        self._leave_template()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        try:
            listeners = self.confinement.enter(scratch)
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

    def shut_down(self) -> None:
        """End every process that was forked, and wait until all have gone."""
        for group in self.running.values():
            kill_group(group)
        with suppress(ChildProcessError):
            while True:
                os.wait()


def _freeze() -> None:
    """Turn the collector on. It never visits what exists now, so forks do not copy those pages."""
    gc.freeze()
    gc.enable()


def _receive_setup(control: Connection) -> SandboxSetup:
    setup: SandboxSetup = control.recv()
    with socket.socket(fileno=os.dup(control.fileno())) as carrier:
        fds = [socket.recv_fds(carrier, 1, 1)[1][0] for _ in setup.judge_fds]
    for fd in fds:
        os.set_inheritable(fd, False)
    return replace(setup, judge_fds=fds)


def _serve(control: Connection) -> None:
    start: HeadStart = control.recv()
    limits = start.limits
    shell = Shell.start(Outputs(limits.output_kb * 1024, limits.notebook_output_mb * MB))
    import_all(start.modules)
    preload_problem = run_preload(start.preload, start.givens)
    setup = _receive_setup(control)
    template = Template(control, setup, shell)
    report = template.confinement.choose_method() if setup.confined else ConfinementReport("", [])
    control.send(report)
    if setup.confined and not (report.method or setup.trusted):
        return
    try:
        control.send(preload_problem)
        template.start_judge()
        template.prepare_for_students()
        template.fork_students()
    finally:
        template.shut_down()


def main() -> None:
    """Serve the coordinator on the given descriptor, then clear the given scratch folder."""
    _, control, scratch_root = sys.argv
    del sys.argv[1:]
    try:
        _serve(Connection(int(control)))
    except (ConnectionError, EOFError):
        pass  # The coordinator has nothing to grade, or it or a judge was killed.
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        # A student may have left folders that are locked, or too deep for shutil.
        subprocess.run(["sh", "-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', scratch_root])
        os._exit(0)
