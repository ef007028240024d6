"""Confinement without root: Landlock for files, seccomp for the rest, and no capabilities."""

import os
import signal
import struct
from pathlib import Path

from py_landlock import AccessFs, Landlock, RulesetError

from psetkit.sandbox.libc import PR_SET_PDEATHSIG, checked, libc, prctl
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.syscalls import compile_filter, install_filter

_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFs.READ_DIR
_DEVICES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
_CAPABILITY_VERSION = 0x20080522


class Landlocked:
    """Prepared once in the template, and entered by each fork."""

    def __init__(self, setup: SandboxSetup, readable: list[Path]) -> None:
        # Not strict: what an older kernel's Landlock lacks, the seccomp filter covers.
        self._rules = Landlock(strict=False)
        for path in readable:
            self._rules.add_path_rule(path, access=_READ_FOLDER if path.is_dir() else _READ_FILE)
        writing = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        self._rules.add_path_rule(os.devnull, access=writing)
        self._filter = compile_filter(supervised=True)

    def enter(self, scratch: str) -> list[int]:
        """Confine this process for good. Returns the listener for the judge."""
        checked(libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24)))
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        self._rules.add_path_rule(scratch, access=~_DEVICES)
        self._rules.add_path_rule(f"/proc/{os.getpid()}", access=_READ_FOLDER)
        try:
            self._rules.apply()
        except RulesetError:
            # Some kernels of RHEL 9 report scopes and refuse them. The filter covers both scopes.
            self._rules.allow_all_scope().apply()
        return install_filter(self._filter, supervised=True)
