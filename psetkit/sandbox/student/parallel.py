"""Keeping honest parallel code working in a process with no shared folder and no socket."""

import _multiprocessing
import ctypes
import functools
import inspect
import mmap
import multiprocessing.context
import multiprocessing.heap
import multiprocessing.synchronize
import os
import sys
import tempfile
from types import SimpleNamespace
from typing import Any

import psutil

from psetkit.sandbox.libc import checked, libc
from psetkit.sandbox.student.patching import when_imported

# The same on every grader: enough for `cpu_count() - 2`, and far below the limit on processes.
CORES = 4
_IN_PROCESS = {"num_workers": 0, "persistent_workers": False, "prefetch_factor": None, "timeout": 0}


def accommodate() -> None:
    """Change this process's libraries so that pools, locks and shared values work in it."""
    _always_fork()
    os.cpu_count = lambda: CORES
    psutil.cpu_count = lambda logical=True: CORES
    when_imported("joblib", _count_cores_in_joblib)
    when_imported("torch.utils.data", _load_in_process)
    if sys.platform == "linux":
        os.sched_getaffinity = lambda pid: set(range(CORES))
        multiprocessing.synchronize.SemLock.__init__ = _private_semaphore  # type: ignore[method-assign,assignment]
        multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
        when_imported("multiprocessing.managers", _manage_through_pipes)
        when_imported("multiprocessing.shared_memory", _share_through_files)


def _always_fork() -> None:
    """Only a fork knows the functions that a notebook defines. Python 3.14 no longer prefers it."""
    module: Any = multiprocessing.context
    fork = module._concrete_contexts["fork"]
    module._concrete_contexts.update(dict.fromkeys(module._concrete_contexts, fork))
    module._default_context._default_context = fork
    module._default_context._actual_context = None


def _count_cores_in_joblib(joblib: Any) -> None:
    """Libraries size their own threads by the physical cores, and are held to one thread."""
    joblib.cpu_count = lambda only_physical_cores=False: 1 if only_physical_cores else CORES


def _private_semaphore(lock: Any, kind: int, value: int, maxvalue: int, *, ctx: object) -> None:
    """Named semaphores live in /dev/shm, which every student would share."""
    lock._memory = mmap.mmap(-1, mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(lock._memory))
    checked(libc.sem_init(ctypes.c_void_p(address), 1, value))
    lock._semlock = _multiprocessing.SemLock._rebuild(address, kind, maxvalue, None)
    lock._is_fork_ctx = True
    lock._make_methods()
    multiprocessing.util.register_after_fork(lock, lambda forked: forked._semlock._after_fork())


def _manage_through_pipes(managers: Any) -> None:
    from psetkit.sandbox.student.pipes import PipeListener, connect

    managers.listener_client["pickle"] = (PipeListener, connect)


def _share_through_files(shared_memory: Any) -> None:
    """A block of shared memory becomes a file in the scratch folder, which is cleared with it."""
    shared_memory._posixshmem = SimpleNamespace(
        shm_open=lambda name, flags, mode: os.open(tempfile.gettempdir() + name, flags, mode),
        shm_unlink=lambda name: os.unlink(tempfile.gettempdir() + name),  # noqa: PTH108
    )
    shared_memory.resource_tracker = SimpleNamespace(
        register=lambda *_: None, unregister=lambda *_: None, ensure_running=lambda: None
    )


def _load_in_process(data: Any) -> None:
    """torch's workers hand batches over through /dev/shm. The batches are the same without them."""
    original = data.DataLoader.__init__

    @functools.wraps(original)
    def without_workers(*args: Any, **options: Any) -> None:
        original(**inspect.signature(original).bind(*args, **options).arguments | _IN_PROCESS)

    data.DataLoader.__init__ = without_workers
