"""Confinement without root: Landlock for files, seccomp for the rest, and no capabilities."""

import os
import signal
import struct
from pathlib import Path

from py_landlock import AccessFs, Landlock

from psetkit.sandbox.student.parallel import accommodate
from psetkit.sandbox.syscalls import checked, compile_filter, install_filter, libc

_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFs.READ_DIR
_DEVICES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_CAPABILITY_VERSION = 0x20080522


class Confinement:
    """Prepared once in the template, and entered by each fork."""

    def __init__(self, readable: list[Path]) -> None:
        self._filter = compile_filter()
        # Not strict: what an older kernel's Landlock lacks, the seccomp filter covers.
        self._rules = Landlock(strict=False)
        for path in readable:
            self._rules.add_path_rule(path, access=_READ_FOLDER if path.is_dir() else _READ_FILE)
        writing = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        self._rules.add_path_rule(os.devnull, access=writing)
        checked(libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
        accommodate()

    def enter(self, scratch: str) -> int:
        """Confine this process for good. Returns the listener for the judge."""
        checked(libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24)))
        checked(libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        self._rules.add_path_rule(scratch, access=~_DEVICES)
        self._rules.add_path_rule(f"/proc/{os.getpid()}", access=_READ_FOLDER)
        self._rules.apply()
        return install_filter(self._filter)
