"""Starting the template on a second core while the command is still importing nbgrader.

What to import and preload is remembered from the assignment's last run. A template that turns out
to have done anything else is thrown away, so a score never depends on that memory.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from psetkit.base.files import write_whole
from psetkit.sandbox.host.launch import TemplateProcess
from psetkit.sandbox.setup import HeadStart, SandboxSetup

_started: list[TemplateProcess] = []


@contextmanager
def early_template(assignment: str) -> Iterator[None]:
    """Have a template warming up for an assignment of the course in the current folder."""
    records = Path(".psetkit").resolve()
    with suppress(OSError, msgspec.DecodeError):
        start = msgspec.json.decode(_memory(records, assignment).read_bytes(), type=HeadStart)
        if hasattr(os, "fork") and not _started:
            _started.append(TemplateProcess(start, records))
    try:
        yield
    finally:
        while _started:
            _started.pop().close()


def remember(setup: SandboxSetup, assignment: str) -> None:
    """Note how the next command's template should start."""
    write_whole(_memory(Path(setup.records), assignment), msgspec.json.encode(setup.head_start))


def template_for(setup: SandboxSetup) -> TemplateProcess:
    """The early template if it started as this setup asks, and otherwise a new one."""
    start, records = setup.head_start, Path(setup.records)
    if _started:
        early = _started.pop()
        if (early.start, early.records) == (start, records):
            return early
        early.close()
    return TemplateProcess(start, records)


def _memory(records: Path, assignment: str) -> Path:
    return records / "cache" / "templates" / f"{Path(assignment).name}.json"
