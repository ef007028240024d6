"""A cache of results on disk, which is used only inside `with disk_cache():`.

It holds plain arrays, never pickles, in a folder named after everything that could change them:
mlsynth's source, the libraries' versions and the kind of machine.
"""

import hashlib
import os
import platform
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from mlsynth._arguments import Array

LIBRARIES = ("lightgbm", "numpy", "scikit-learn", "scipy", "torch")

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def disk_cache() -> Iterator[None]:
    """Keep the experiments of this block in `$XDG_CACHE_HOME/mlsynth`, and reuse those there.

    Results of other versions are deleted. A cache that is damaged or full costs only time.
    """
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mlsynth"
    folder = root / f"results-{_installation()}"
    for outdated in set(root.glob("results-*")) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def cached(key: object, compute: Callable[[], Array]) -> Array:
    """The array kept under `key`, or else `compute()`, which is then kept.

    `repr(key)` must hold all that the result depends on, apart from mlsynth and its libraries.
    """
    if (array := load(key)) is None:
        array = compute()
        save(key, array)
    return array


def load(key: object) -> Array | None:
    """The array kept under `key`, if the cache is in use and holds it undamaged."""
    if path := _path(key):
        damage = OSError, ValueError, EOFError, KeyError, BadZipFile
        with suppress(*damage), path.open("rb") as file:
            array: Array = np.load(file, allow_pickle=False)["array"]
            return array
    return None


def save(key: object, array: Array) -> None:
    """Keep an array under `key`, if the cache is in use. No reader sees half a file."""
    if path := _path(key):
        draft = path.with_stem(uuid4().hex)
        with suppress(OSError):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                np.savez(draft, array=array)  # Unlike .npy, a zip has a checksum.
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)


def _path(key: object) -> Path | None:
    folder = _folder.get()
    return folder / f"{_digest(key)}.npz" if folder else None


@cache
def _installation() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    versions = [version(library) for library in LIBRARIES]
    return _digest([sources, versions, platform.python_version(), platform.machine()])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
