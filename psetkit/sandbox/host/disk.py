"""A grader's full disk is the grader's fault, and never a student's score."""

import errno
import os
from pathlib import Path

from psetkit.base.errors import GraderFault
from psetkit.base.files import MB

LEAST_FREE_MB = 64
LEAST_FREE_FILES = 1000
_NO_SPACE = [os.strerror(number).encode() for number in (errno.ENOSPC, errno.EDQUOT)]


def require_room(folder: Path, megabytes: int = LEAST_FREE_MB) -> None:
    """Stop unless the disk that holds the scratch folders has this much room."""
    disk = os.statvfs(folder)
    free = disk.f_bavail * disk.f_frsize // MB
    # Some file systems have no limit on files, and report none in all.
    if free < megabytes or (disk.f_files and disk.f_favail < LEAST_FREE_FILES):
        raise GraderFault(
            f"The grader's disk is nearly full: {folder} has room for {free} MB and "
            f"{disk.f_favail:,} files. Make room, or set TMPDIR to a folder on another disk."
        )


def mentions_full_disk(reply: bytes | bytearray) -> bool:
    """Whether a reply's error or output says that a write found no room."""
    return any(words in reply for words in _NO_SPACE)
