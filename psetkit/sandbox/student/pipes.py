"""Connections for `multiprocessing.Manager` through named pipes, since sockets are refused."""

import os
import shutil
import tempfile
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any


class _TwoPipes(Connection):  # type: ignore[type-arg,unused-ignore]
    """A connection that reads from one pipe and writes to another."""

    def __init__(self, reading: int, writing: int) -> None:
        super().__init__(reading)
        self._outgoing = Connection(writing, readable=False)

    def _send(self, *args: Any) -> None:
        self._outgoing._send(*args)  # type: ignore[attr-defined]

    def close(self) -> None:
        self._outgoing.close()
        super().close()


class PipeListener:
    """The manager's side. A client writes to it the name of a folder that holds two pipes."""

    def __init__(self, address: object = None, backlog: int = 0) -> None:
        self.address = f"{tempfile.mkdtemp()}/manager"
        os.mkfifo(self.address)
        self._callers = os.fdopen(os.open(self.address, os.O_RDWR))

    def accept(self) -> _TwoPipes:
        """Wait for the next client."""
        folder = self._callers.readline().strip()
        connection = _TwoPipes(
            os.open(f"{folder}/requests", os.O_RDONLY), os.open(f"{folder}/replies", os.O_WRONLY)
        )
        shutil.rmtree(folder)
        return connection


def connect(address: str, authkey: bytes) -> _TwoPipes:
    """Connect to a `PipeListener`, as `multiprocessing.connection.Client` does to a socket."""
    # Without waiting, so that a call to a manager that has stopped fails and does not hang.
    with os.fdopen(os.open(address, os.O_WRONLY | os.O_NONBLOCK), "w") as listener:
        folder = Path(tempfile.mkdtemp())
        os.mkfifo(folder / "requests")
        os.mkfifo(folder / "replies")
        print(folder, file=listener)
    writing = os.open(folder / "requests", os.O_WRONLY)
    connection = _TwoPipes(os.open(folder / "replies", os.O_RDONLY), writing)
    answer_challenge(connection, authkey)
    deliver_challenge(connection, authkey)
    return connection
