"""Starting and ending forked processes."""

import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

READY = b"+"  # what a student's process says once it is confined


def fork(work: Callable[[], None]) -> int:
    """Do the work in a child that never returns into its parent's code."""
    if pid := os.fork():
        return pid
    try:
        work()
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


def kill_group(leader: int) -> None:
    """End a process, and the group that it may already lead."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(leader, signal.SIGKILL)


def reap_group(leader: int) -> bool:
    """Whether the whole process group has gone."""
    try:
        while os.waitpid(-leader, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False
