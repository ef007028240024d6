"""Confinement for root where there is no Landlock: each student becomes a user of their own."""

import ctypes
import os
import resource
import signal
import stat
from pathlib import Path

from psetkit.sandbox.libc import PR_SET_DUMPABLE, PR_SET_PDEATHSIG, checked, libc, prctl
from psetkit.sandbox.readable import outermost
from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student.lookup import TEMPORARY_FOLDERS
from psetkit.sandbox.syscalls import compile_filter, install_filter

# A user's number is one of these plus the process's, so no two running students share one.
_FIRST_USER = 1_900_000_000
# Some containers have only 16-bit users. systemd keeps this range for passing users.
_SMALL_USERS = range(61184, 65520)
# From <linux/sched.h> and <linux/mount.h>.
_NEW_MOUNTS, _BIND, _RECURSIVE, _PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000


class _OtherUser:
    def __init__(self, setup: SandboxSetup) -> None:
        self._filter = compile_filter(supervised=False)
        self._processes = setup.limits.processes
        Path(setup.scratch_root).chmod(0o711)

    def enter(self, scratch: str) -> list[int]:
        """Give up root for good. The judge has nothing to rule on."""
        user = _FIRST_USER + os.getpid()
        try:
            os.chown(scratch, user, user)
        except OSError:
            user = _SMALL_USERS[os.getpid() % len(_SMALL_USERS)]
        for path in (Path(scratch), *Path(scratch).rglob("*")):
            os.chown(path, user, user)
        resource.setrlimit(resource.RLIMIT_NPROC, (self._processes, self._processes))
        os.umask(0o077)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        prctl(PR_SET_DUMPABLE, 1)  # Or the process could not read its own files in /proc.
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        return install_filter(self._filter, supervised=False)


class BehindMounts(_OtherUser):
    """Hides what is private under empty folders that only this student's processes see.

    A folder that other users cannot enter is hidden too, which opens the way to a Python in it.
    """

    def __init__(self, setup: SandboxSetup, readable: list[Path]) -> None:
        super().__init__(setup)
        needed = [*readable, Path(setup.scratch_root)]
        closed = [folder for path in needed for folder in path.parents if _is_closed(folder)]
        self._private = private = [
            Path(path).resolve() for path in (*setup.private_paths, *TEMPORARY_FOLDERS)
        ]
        self._hidden = outermost(p for p in (*private, *closed) if p.exists() and p != p.parent)
        self._kept = [path for path in readable if not set(path.parents).isdisjoint(self._hidden)]

    def enter(self, scratch: str) -> list[int]:
        """Change what this process sees, then give up root."""
        checked(libc.unshare(_NEW_MOUNTS))
        _mount("none", Path("/"), _RECURSIVE | _PRIVATE)
        kept = {path: os.open(path, os.O_PATH) for path in (*self._kept, Path(scratch))}
        for path in self._hidden:
            if path.is_dir():
                _mount("tmpfs", path, 0, "mode=0711")
            else:
                _mount(os.devnull, path, _BIND)
        os.umask(0)
        for path, handle in kept.items():
            for folder in reversed(path.parents):
                folder.mkdir(0o711 if folder in self._private else 0o755, exist_ok=True)
            if stat.S_ISDIR(os.fstat(handle).st_mode):
                path.mkdir(exist_ok=True)
            else:
                path.touch()
            _mount(f"/proc/self/fd/{handle}", path, _BIND | _RECURSIVE)
            os.close(handle)
        return super().enter(scratch)


class BehindPermissions(_OtherUser):
    """Closes the course's folders to other users, for a container that may not mount."""

    def __init__(self, setup: SandboxSetup, readable: list[Path]) -> None:
        super().__init__(setup)
        course = [Path(path) for path in setup.course_paths]
        for path in course:
            if Path(setup.scratch_root).is_relative_to(path) or Path("/usr").is_relative_to(path):
                raise PermissionError(f"{path} holds more than the course, and cannot be closed")
        for path in (*readable, Path(setup.scratch_root)):
            for folder in filter(_is_closed, path.parents):
                if not any(map(folder.is_relative_to, course)):
                    raise PermissionError(f"other users cannot enter {folder}, to reach {path}")
        for path in course:
            if path.exists() and not any(map(_is_closed, path.parents)):
                _close(path, readable)


def _is_closed(folder: Path) -> bool:
    return not folder.stat().st_mode & stat.S_IXOTH


def _close(path: Path, readable: list[Path]) -> None:
    """Take away other users' rights, but for the way to what students may read."""
    if path in readable or path.is_symlink():
        return
    mode = stat.S_IMODE(path.stat().st_mode) & ~stat.S_IRWXO
    if any(path in granted.parents for granted in readable):
        for child in path.iterdir():
            _close(child, readable)
        mode |= stat.S_IXOTH
    path.chmod(mode)


def _mount(source: str, target: Path, flags: int, options: str = "") -> None:
    names = map(os.fsencode, (source, str(target), "tmpfs"))
    checked(libc.mount(*names, ctypes.c_ulong(flags), options.encode()))
