"""The few calls into the C library that Python does not wrap."""

import ctypes
import os

# From <linux/prctl.h>.
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 4, 36, 38

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """A call's result, or the `OSError` that it stands for."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    """Set one property of this process."""
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))
