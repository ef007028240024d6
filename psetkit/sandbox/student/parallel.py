"""Keeping honest parallel code working in a process with one core and no shared folders."""

import _multiprocessing
import ctypes
import functools
import inspect
import mmap
import multiprocessing.synchronize
import os
import sys
from typing import Any

from psetkit.sandbox.syscalls import checked, libc

_IN_PROCESS = {"num_workers": 0, "persistent_workers": False, "prefetch_factor": None, "timeout": 0}


def accommodate() -> None:
    # A pool with a worker for each of a large machine's cores would pass the limit on processes.
    os.cpu_count = lambda: 1
    multiprocessing.synchronize.SemLock.__init__ = _private_semaphore  # type: ignore[method-assign,assignment]
    if data := sys.modules.get("torch.utils.data"):
        _load_in_process(data.DataLoader)


def _private_semaphore(lock: Any, kind: int, value: int, maxvalue: int, *, ctx: object) -> None:
    """Named semaphores live in /dev/shm, which every student would share."""
    lock._memory = mmap.mmap(-1, mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(lock._memory))
    checked(libc.sem_init(ctypes.c_void_p(address), 1, value))
    lock._semlock = _multiprocessing.SemLock._rebuild(address, kind, maxvalue, None)
    lock._is_fork_ctx = True
    lock._make_methods()
    multiprocessing.util.register_after_fork(lock, lambda forked: forked._semlock._after_fork())


def _load_in_process(loader: Any) -> None:
    """torch's workers hand batches over through /dev/shm. The batches are the same without them."""
    original, signature = loader.__init__, inspect.signature(loader.__init__)

    @functools.wraps(original)
    def without_workers(*args: Any, **options: Any) -> None:
        original(**signature.bind(*args, **options).arguments | _IN_PROCESS)

    loader.__init__ = without_workers
