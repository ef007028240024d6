"""`nbgrader collect`, without following the links that a student may leave in the exchange."""

import os
import stat
import tempfile
from contextlib import ExitStack
from logging import Logger
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect, ExchangeSubmit
from traitlets.config import Application

from psetkit.base.files import regular_files, write_whole
from psetkit.course.settings import CONFIG_FILE
from psetkit.course.timestamp import TIMESTAMP


class CollectWithoutLinks(ExchangeCollect):
    """nbgrader's collector, less its copying of a link's target, such as the solutions.

    A course's configuration overrides the site's, so where the site has an exchange of its own,
    this class hands over to that exchange's collector.
    """

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """The collector for this site."""
        site = _sites_collector() if cls is CollectWithoutLinks else None
        if site is None:
            return super().__new__(cls, *args, **kwargs)
        if getattr(site, "do_copy", None) is not ExchangeCollect.do_copy:
            return site(*args, **kwargs)
        # It copies folders as nbgrader's does, so it needs the same care over links.
        careful: Any = type(site.__name__, (cls, site), {})
        return careful.__new__(careful, *args, **kwargs)

    def start(self) -> None:
        """Collect, unless students hand in to an exchange whose collector is not known."""
        submitter: Any = ExchangeFactory(config=self.config).submit
        if type(self) is CollectWithoutLinks and not issubclass(submitter, ExchangeSubmit):
            self.fail(
                f"Students hand in through {submitter.__module__}, which has its own collector. "
                f"In {CONFIG_FILE}, set c.ExchangeFactory.collect to that exchange's class."
            )
        super().start()

    def do_copy(self, src: str, dest: str, log: Logger | None = None) -> None:
        """Copy a submission's ordinary files, as many as fit its size limit."""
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


def _sites_collector() -> Any:
    """The collector that the site's own configuration names, if it is not nbgrader's or ours."""
    site = Application()
    for name in ("jupyter_config", "nbgrader_config"):
        site.load_config_file(name, path=jupyter_config_path())
    collector: Any = ExchangeFactory(config=site.config).collect
    return None if collector in (ExchangeCollect, CollectWithoutLinks) else collector


def _most_needed_first(name: str) -> tuple[bool, bool, int]:
    return name != TIMESTAMP, not name.endswith(".ipynb"), name.count("/")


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
