"""One student process, seen from the judge. Nothing that it sends is trusted."""

import os
import select
import shutil
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from psetkit.base.errors import GraderFault
from psetkit.base.files import copy_files
from psetkit.sandbox.host.disk import mentions_full_disk, require_room
from psetkit.sandbox.host.session_reply import Reply
from psetkit.sandbox.host.watch import TICK_SECONDS, Watch
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student.forks import READY, kill_group
from psetkit.sandbox.wire import HEADER_BYTES, MAX_MESSAGE_BYTES, frame

CRASHED = "crashed the Python process"


class Stopped(Exception):
    """The process hung, died or passed a limit. The text completes "This cell …"."""

    def __init__(self, text: str, kind: Literal["time", "memory", "disk", "crash"] = "time"):
        super().__init__(text)
        self.kind = kind


_decode_reply = msgspec.msgpack.Decoder(Reply).decode


class StudentProcess:
    """A fresh fork in a scratch folder that holds copies of the given files.

    With `slow_imports`, the template first loads those if it has not yet.
    """

    def __init__(
        self,
        template: socket.socket,
        setup: SandboxSetup,
        files: dict[str, Path],
        slow_imports: bool,
    ) -> None:
        self.seconds_charged = 0.0
        self.reply_bytes = 0
        self._disk = Path(setup.scratch_root).parent
        self._disk_mb = setup.limits.disk_mb
        require_room(self._disk)
        self._scratch = Path(tempfile.mkdtemp(dir=setup.scratch_root))
        (self._scratch / "tmp").mkdir()
        copy_files(files, self._scratch / "work")
        self._channel, theirs = socket.socketpair()
        with theirs:
            request = msgspec.msgpack.encode([os.fsencode(self._scratch), slow_imports])
            socket.send_fds(template, [request], [theirs.fileno()])
        self._pid = int.from_bytes(template.recv(4))
        greeting, self._listeners, _, _ = socket.recv_fds(self._channel, 4096, 1)
        if not self._pid or not greeting:
            raise GraderFault("A process for the student's code could not be started.")
        if greeting != READY:
            raise GraderFault(f"A student's process could not be confined: {greeting.decode()}")
        self._channel.setblocking(False)
        self._watch = Watch(self._pid, self._scratch, setup.limits, bool(self._listeners))
        self._template = template
        self._events = select.poll()
        for listener in self._listeners:
            self._events.register(listener, select.POLLIN)

    def ask(self, request: list[Any], seconds: float) -> Reply:
        """The reply to one request, which may take this many seconds."""
        try:
            body = self._exchange(memoryview(frame(request)), seconds)
            self.reply_bytes = len(body)
            if mentions_full_disk(body):
                # The file may have gone again, so ask for all the room that a student may use.
                require_room(self._disk, self._disk_mb)
            return _decode_reply(body)
        except (ConnectionError, msgspec.DecodeError, UnicodeError, RecursionError):
            # Students die with the template, and that is not their doing.
            if select.select([self._template], [], [], 0)[0]:
                raise GraderFault("The process that forks students has died.") from None
            raise Stopped(CRASHED, "crash") from None
        finally:
            if not self._watch.is_overfull:
                require_room(self._disk)

    def close(self) -> None:
        """End the process and all that it started, and clear its folder."""
        kill_group(self._pid)
        self._channel.close()
        for listener in self._listeners:
            os.close(listener)
        with suppress(RecursionError):  # The template clears what is left.
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _exchange(self, unsent: memoryview, seconds: float) -> bytearray:
        received = bytearray()
        spent, ticks, next_tick = 0.0, 0, time.monotonic() + TICK_SECONDS
        while True:
            with suppress(BlockingIOError):
                unsent = unsent[self._channel.send(unsent) :] if unsent else unsent
            self._events.register(self._channel, select.POLLOUT if unsent else select.POLLIN)
            for fd, event in self._events.poll(TICK_SECONDS * 1000):
                if fd in self._listeners:
                    self._rule_on_call(fd, event)
                elif not unsent and self._receive(received):
                    return received[HEADER_BYTES:]
            if time.monotonic() >= next_tick:
                charge = self._watch.charge(first=ticks == 0)
                self.seconds_charged += charge
                spent += charge
                if self._watch.has_died():
                    raise ConnectionResetError
                if spent > seconds:
                    raise Stopped(f"ran for more than {seconds:g} seconds and was stopped")
                if excess := self._watch.excess():
                    text = f"{excess} and was stopped"
                    raise Stopped(text, "disk" if self._watch.is_overfull else "memory")
                ticks, next_tick = ticks + 1, time.monotonic() + TICK_SECONDS

    def _receive(self, received: bytearray) -> bool:
        """Read what has come, and say whether the message is whole."""
        chunk = self._channel.recv(2**16)
        received += chunk
        length = int.from_bytes(received[:HEADER_BYTES])
        if not chunk or length > MAX_MESSAGE_BYTES:
            raise ConnectionResetError
        return len(received) >= HEADER_BYTES + length

    def _rule_on_call(self, listener: int, event: int) -> None:
        from psetkit.sandbox.syscalls import rule_on_call

        if event & select.POLLIN:
            rule_on_call(listener, self._pid, self._watch.has_room)
        else:
            self._events.unregister(listener)
