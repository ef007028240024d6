"""Keeping a student's processes within their limits."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from psetkit.base.files import MB
from psetkit.model.limits import Limits

TICK_SECONDS = 0.1
MAX_FILES = 50_000


class Watch:
    """Looks at one process group. Nothing in it can leave the group."""

    def __init__(self, group: int, scratch: Path, limits: Limits, supervised: bool) -> None:
        """A `supervised` group cannot start a process without `has_room` being asked."""
        self._group = group
        self._scratch = scratch
        self._limits = limits
        self._cpu_seen = 0.0
        self._members: list[psutil.Process] = []
        self._is_alone = supervised
        self.is_overfull = False

    def has_room(self, for_process: bool) -> bool:
        """Whether one more process or thread may start."""
        self._find_members()
        self._is_alone &= not for_process
        return len(self._threads()) < self._limits.processes

    def has_died(self) -> bool:
        """Whether the first process has ended, though others may hold its channel open."""
        return psutil.Process(self._group).status() == psutil.STATUS_ZOMBIE

    def charge(self, first: bool) -> float:
        """Start a tick, and return its cost: CPU used, or the tick if nothing wanted to run.

        A process that waits for a busy core is runnable and uses no CPU, so it pays nothing.
        """
        self._find_members()
        cpu = 0.0
        for process in self._members:
            with suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
        used, self._cpu_seen = max(cpu - self._cpu_seen, 0.0), cpu
        if first:
            return 0.0
        runnable = psutil.STATUS_RUNNING in map(_status, self._threads())
        return used if runnable else max(used, TICK_SECONDS)

    def excess(self) -> str:
        """What the group has too much of, if anything. The kernel caps each process and file."""
        if len(self._members) > 1:
            memory = 0
            for process in self._members:
                with suppress(psutil.Error):
                    info = process.memory_full_info()
                    memory += getattr(info, "pss", info.uss)
            if memory > self._limits.memory_mb * MB:
                return f"used more than {self._limits.memory_mb} MB of memory"
        if self._overfull():
            self.is_overfull = True
            return f"wrote more than {self._limits.disk_mb} MB or {MAX_FILES:,} files"
        return ""

    def _find_members(self) -> None:
        """Going through every process of the machine is slow, and most students have just one."""
        self._members = []
        for pid in [self._group] if self._is_alone else psutil.pids():
            with suppress(OSError, psutil.Error):
                if pid and os.getpgid(pid) == self._group:
                    self._members.append(psutil.Process(pid))

    def _overfull(self) -> bool:
        size = count = 0
        folders = [str(self._scratch)]
        while folders and count <= MAX_FILES:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        count += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return True  # What cannot be measured could hold anything.
        return count > MAX_FILES or size > self._limits.disk_mb * MB

    def _threads(self) -> list[int]:
        threads = []
        for process in self._members:
            with suppress(psutil.Error):
                ids = [thread.id for thread in process.threads()] if psutil.LINUX else []
                threads += ids or [process.pid]
        return threads


def _status(thread: int) -> str:
    try:
        return psutil.Process(thread).status()
    except psutil.Error:
        return psutil.STATUS_DEAD
