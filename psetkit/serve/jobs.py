"""The week's long steps, run in the background so that marking goes on meanwhile."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError

log = logging.getLogger("psetkit")


@dataclass
class Job:
    """One run of a step. `lines` is what the command would print."""

    step: str
    running: bool = True
    done: int = 0
    total: int = 0
    lines: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    error: str = ""
    version: object = None  # of the scores that its files hold

    def progress(self, done: int, total: int) -> None:
        """Note how far the step has got."""
        self.done, self.total = done, total


class Jobs:
    """One assignment's steps. One runs at a time, and the last run of each is kept."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.last: dict[str, Job] = {}

    @property
    def running(self) -> Job | None:
        """The step that is under way."""
        return next((job for job in list(self.last.values()) if job.running), None)

    def start(self, step: str, work: Callable[[Job], None]) -> None:
        """Run `work` in a thread of its own, unless another step is under way."""
        with self._lock:
            if busy := self.running:
                raise PsetError(f"Wait for the {busy.step} step, which is still running.")
            job = self.last[step] = Job(step)
        threading.Thread(target=_run, args=(job, work), daemon=True).start()


def _run(job: Job, work: Callable[[Job], None]) -> None:
    try:
        work(job)
    except (PsetError, OSError) as error:
        job.error = str(error)
    except Exception as error:
        log.exception("The %s step failed.", job.step)
        job.error = f"psetkit failed with {error!r}. The server's terminal has the details."
    finally:
        job.running = False
