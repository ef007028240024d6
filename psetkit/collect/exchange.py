"""`nbgrader collect`, without following the links that a student may leave in the exchange."""

import os
import stat
import tempfile
from contextlib import ExitStack
from logging import Logger
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect

from psetkit.base.files import regular_files, write_whole


class CollectWithoutLinks(ExchangeCollect):
    """nbgrader's own would copy a link's target, such as the solutions, as the student's work."""

    def do_copy(self, src: str, dest: str, log: Logger | None = None) -> None:
        try:
            names = sorted(regular_files(Path(src)), key=_most_needed_first)
        except OSError as error:
            self.log.warning("%s is not collected: %s.", src, error.strerror)
            return
        room = 1000 * self.coursedir.max_dir_size
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch, "work")
            work.mkdir()
            for name in names:
                try:
                    content = _read_without_links(Path(src), name, room)
                except (OSError, ValueError) as error:
                    self.log.warning("%s is not collected: %s.", Path(src, name), error)
                    continue
                write_whole(work / name, content)
                room -= len(content)
            super().do_copy(str(work), dest, log)


def _most_needed_first(name: str) -> tuple[bool, bool, int]:
    return name != "timestamp.txt", not name.endswith(".ipynb"), name.count("/")


def _read_without_links(folder: Path, name: str, room: int) -> bytes:
    """The student still owns the folder, and may swap any step for a link after it is listed."""
    with ExitStack() as opened:
        handle = None
        for step in (str(folder), *name.split("/")):
            handle = os.open(step, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=handle)
            opened.callback(os.close, handle)
        assert handle is not None
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("it is not an ordinary file")
        if status.st_size > room:
            raise ValueError("with it, the submission is larger than CourseDirectory.max_dir_size")
        with open(handle, "rb", closefd=False) as file:
            return file.read(status.st_size)
