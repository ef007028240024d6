"""The proof that confinement works here: a real fork tries what it should and should not do."""

import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from psetkit.sandbox.setup import SandboxSetup
from psetkit.sandbox.student.forks import fork

_CONTENT = b"Student code must not be able to read or change this file.\n"
_PROVED = "proved"
_NO_ACCESS_MODE = 3
_OPENINGS = {
    "read": [os.O_RDONLY],
    "write to": [os.O_WRONLY, os.O_RDWR | os.O_APPEND],
    "empty": [os.O_RDONLY | os.O_TRUNC, _NO_ACCESS_MODE | os.O_TRUNC],
}


def disproof(enter: Callable[[str], object], setup: SandboxSetup, readable: list[Path]) -> str:
    """What is wrong with a fork that has called `enter` on its scratch folder, if anything.

    One canary lies in the course and one in a classmate's scratch folder. Their own modes allow
    everything, so only confinement protects them.
    """
    on_import_path = [Path(entry) for entry in sys.path if entry]
    needed = [p for p in on_import_path if any(map(p.is_relative_to, readable))] + readable
    samples = [path for path in _samples(needed) if not _failure(partial(_read, path))]
    with ExitStack() as stack:
        scratch, classmate = (
            stack.enter_context(tempfile.TemporaryDirectory(dir=setup.scratch_root))
            for _ in range(2)
        )
        canaries = []
        for folder in (setup.records, classmate):
            file = stack.enter_context(tempfile.NamedTemporaryFile(prefix="canary-", dir=folder))
            os.write(file.fileno(), _CONTENT)
            os.fchmod(file.fileno(), 0o666)
            canaries.append(Path(file.name))
        reading, writing = os.pipe()

        def try_everything() -> None:
            try:
                enter(scratch)
                problem = next(_problems(Path(scratch), samples, canaries, setup), _PROVED)
            except Exception as error:
                problem = str(error) or type(error).__name__
            os.write(writing, os.fsencode(problem))

        child = fork(try_everything)
        os.close(writing)
        with os.fdopen(reading, "rb") as answer:
            problem = os.fsdecode(answer.read()) or "the confined process died"
        os.waitpid(child, 0)
        if problem == _PROVED and any(canary.read_bytes() != _CONTENT for canary in canaries):
            return "student code could change a private file"
    return "" if problem == _PROVED else problem


def _samples(paths: list[Path]) -> Iterator[Path]:
    """Each path, and one file of each folder."""
    for path in paths:
        yield path
        with suppress(OSError), os.scandir(path) as entries:
            files = (entry.path for entry in entries if entry.is_file(follow_symlinks=False))
            if file := next(files, None):
                yield Path(file)


def _problems(
    scratch: Path, samples: list[Path], canaries: list[Path], setup: SandboxSetup
) -> Iterator[str]:
    for path in samples:
        if failure := _failure(partial(_read, path)):
            yield f"student code could not read {path}, which it needs: {failure}"
    own = scratch / "own"
    if failure := _failure(lambda: (own.write_bytes(_CONTENT), own.read_bytes())):
        yield f"student code could not use its folder in {scratch.parent.parent}: {failure}"
    for canary in canaries:
        attempts: list[tuple[str, Callable[[], object]]] = [
            (verb, partial(os.open, canary, flags))
            for verb, all_flags in _OPENINGS.items()
            for flags in all_flags
        ]
        attempts += [("empty", partial(os.truncate, canary, 0))]
        attempts += [("write beside", partial(os.open, f"{canary}-new", os.O_CREAT | os.O_WRONLY))]
        for verb, attempt in attempts:
            if not _failure(attempt):
                yield f"student code could {verb} a private file in {canary.parent}"
    for folder in (*setup.course_paths, setup.scratch_root):
        if not _failure(partial(os.listdir, folder)):
            yield f"student code could list {folder}"
    if not _failure(socket.socket):
        yield "student code could open a socket"


def _read(path: Path) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _failure(attempt: Callable[[], object]) -> str:
    try:
        attempt()
    except OSError as error:
        return str(error.strerror or error)
    return ""
