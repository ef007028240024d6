"""Choosing the best way to confine students that can be proved on this machine."""

import os
import pkgutil
import resource
import sys
import tempfile
from pathlib import Path
from typing import Protocol

import psutil

from psetkit.base.files import MB
from psetkit.sandbox.libc import PR_SET_CHILD_SUBREAPER, prctl
from psetkit.sandbox.readable import readable_paths
from psetkit.sandbox.setup import LANDLOCK, ConfinementReport, SandboxSetup
from psetkit.sandbox.student import paths
from psetkit.sandbox.student.canary import disproof
from psetkit.sandbox.student.lookup import Lookup

# Imported by name, since their libraries may be missing or fail to load.
_METHODS = {LANDLOCK: "psetkit.sandbox.student.landlock:Landlocked"}
_METHODS_FOR_ROOT = {
    "another user, with private mounts": "psetkit.sandbox.student.other_user:BehindMounts",
    "another user, with the course closed to other users": (
        "psetkit.sandbox.student.other_user:BehindPermissions"
    ),
}


class Method(Protocol):
    """A way to confine a process."""

    def enter(self, scratch: str) -> list[int]:
        """Confine this process for good. Returns descriptors on which the judge is to listen."""


class Confinement:
    """Made once in the template, and entered by each student's fork."""

    def __init__(self, setup: SandboxSetup) -> None:
        self._setup = setup
        self._method: Method | None = None
        self._installed = readable_paths(setup.packages, setup.private_paths)
        self._fixed = [*map(str, self._installed), *setup.course_paths]
        self._template_bytes = 0
        if sys.platform == "linux":
            prctl(PR_SET_CHILD_SUBREAPER, 1)

    def choose_method(self) -> ConfinementReport:
        """Take the first way that passes the canary. With none, forks are only limited."""
        if sys.platform != "linux":
            return ConfinementReport("", [f"the system is {sys.platform}, not Linux"])
        readable = [*self._installed, *map(Path, self._setup.shared_folders)]
        failures: list[str] = []
        for name, entry in (_METHODS | (_METHODS_FOR_ROOT if os.geteuid() == 0 else {})).items():
            try:
                method = pkgutil.resolve_name(entry)(self._setup, readable)
            except Exception as error:  # Each library has errors of its own, some at import.
                problem = str(error)
            else:
                problem = disproof(method.enter, self._setup, readable)
            if not problem:
                self._method = method
                return ConfinementReport(name, failures)
            failures.append(f"{name}: {problem}")
        return ConfinementReport("", failures)

    def measure_template(self) -> None:
        """A student's limit on memory comes on top of what the template holds now."""
        self._template_bytes = psutil.Process().memory_info().vms

    def enter(self, scratch: str) -> list[int]:
        """Move this fork into its scratch folder. Returns the judge's listeners."""
        self._set_limits()
        listeners = self._method.enter(scratch) if self._method else []
        os.chdir(f"{scratch}/work")
        tempfile.tempdir = os.environ["TMPDIR"] = f"{scratch}/tmp"
        os.environ["HOME"] = scratch
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/.cache"
        paths.redirect(Lookup(scratch, self._setup.shared_folders, self._fixed))
        return listeners

    def _set_limits(self) -> None:
        limits = self._setup.limits
        caps = {
            resource.RLIMIT_FSIZE: limits.file_mb * MB,
            resource.RLIMIT_CORE: 0,
            # The judge keeps time; this only ends a process that has outlived it.
            resource.RLIMIT_CPU: int(limits.notebook_seconds) * 4 + 60,
        }
        if sys.platform == "linux":
            caps[resource.RLIMIT_AS] = self._template_bytes + limits.memory_mb * MB
        for kind, wanted in caps.items():
            ceiling = resource.getrlimit(kind)[1]
            value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (value, value))
