"""Passing the paths that student code uses through a `Lookup`.

This gives each student a `/tmp` of their own, and finds a supplied file under a path that was
typed for a laptop. It is a convenience, and no part of confinement.
"""

import builtins
import functools
import glob
import io
import os
import re
import subprocess
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from typing import Any

from psetkit.sandbox.student.lookup import Lookup
from psetkit.sandbox.student.obstacles import note_denial
from psetkit.sandbox.student.patching import when_imported

# By module, the functions that take a path. Libraries are listed where they open files in C.
# `name:1` says that the path is the second argument, and `name:01` that both are paths.
_READERS = {
    "os": "stat lstat access listdir scandir chdir readlink statvfs listxattr",
    "lightgbm.basic": "Booster.__init__:3",
    "pandas": "read_parquet read_feather read_orc",
    "pyarrow": "memory_map input_stream",
    "pyarrow.csv": "read_csv open_csv",
    "pyarrow.feather": "read_table read_feather",
    "pyarrow.parquet": "read_table ParquetFile.__init__:1",
    "sqlite3": "connect",
    "sqlite3.dbapi2": "connect",
}
_WRITERS = {
    "os": "mkdir rmdir remove unlink chmod utime mkfifo rename:01 replace:01 link:01 symlink:01",
    "lightgbm.basic": "Booster.save_model:1",
    "pandas": "DataFrame.to_parquet:1 DataFrame.to_feather:1 DataFrame.to_orc:1",
    "pyarrow.csv": "write_csv:1",
    "pyarrow.feather": "write_feather:1",
    "pyarrow.parquet": "ParquetWriter.__init__:1",
    "torch": "save:1",
}
_PATH_KEYWORDS = {
    *("path", "file", "src", "dst", "f", "filename", "database"),
    *("source", "where", "dest", "input_file", "output_file", "model_file"),
}
_OTHER_START = ("dir_fd", "src_dir_fd", "dst_dir_fd")
_PATH_IN_COMMAND = re.compile(r"(?<![\w./~-])/[\w./-]+")
_MOST_REPAIRS = 10

IsReading = Callable[[list[Any], dict[str, Any]], bool]
_lookup: Lookup | None = None
_told: set[str] = set()


def intercept() -> None:
    """Wrap the functions, before any library keeps its own name for one. Nothing changes yet."""
    for table, reading in ((_READERS, True), (_WRITERS, False)):
        for module, names in table.items():
            when_imported(module, functools.partial(_wrap_all, names.split(), reading))
    _wrap(io, "open", [0], _mode_reads)
    builtins.open = io.open
    _wrap(os, "open", [0], _flags_read)
    # Another program is not wrapped, so `/tmp` is replaced in its command line.
    _rewrite(os, "system", 0, ["command"], _in_command)
    _rewrite(subprocess.Popen, "__init__", 1, ["args", "cwd"], _in_command)
    _rewrite(glob, "iglob", 0, ["pathname"], _with_slashes)


def redirect(lookup: Lookup) -> None:
    """From now on, this process and its forks see the files as the lookup does."""
    global _lookup
    _lookup = lookup
    sys.path_hooks.insert(0, _import_from_temporary)


def take_repairs() -> list[str]:
    """A note for each path that has been mended since the last call."""
    repairs = list(_lookup.repairs.items())[:_MOST_REPAIRS] if _lookup else []
    new = [(found, typed) for found, typed in repairs if found not in _told]
    _told.update(found for found, _ in new)
    return [
        f"The path `{_as_typed(typed)}` does not exist on the grader, so `{found}` was used."
        for found, typed in new
        if not any(other.startswith(f"{found}/") for other in _told)  # The file's note says it all.
    ]


def _as_typed(path: str) -> str:
    home = os.environ.get("HOME", "~")
    short = path.removeprefix(f"{home}/work/").replace(home, "~")
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in short)


def _mode_reads(args: list[Any], options: dict[str, Any]) -> bool:
    mode = args[1] if len(args) > 1 else options.get("mode", "r")
    return "r" in str(mode)


def _flags_read(args: list[Any], options: dict[str, Any]) -> bool:
    flags = args[1] if len(args) > 1 else options.get("flags", 0)
    return not flags & (os.O_CREAT | os.O_WRONLY)


def _wrap_all(names: list[str], reading: bool, module: Any) -> None:
    for entry in names:
        dotted, _, positions = entry.partition(":")
        owner, _, name = dotted.rpartition(".")
        holder = getattr(module, owner, None) if owner else module
        if hasattr(holder, name):
            _wrap(holder, name, list(map(int, positions or "0")), lambda *_: reading)


def _wrap(holder: Any, name: str, positions: list[int], is_reading: IsReading) -> None:
    original = getattr(holder, name)

    @functools.wraps(original)
    def redirected(*given: Any, **options: Any) -> Any:
        if _lookup is None or any(options.get(key) is not None for key in _OTHER_START):
            return original(*given, **options)
        args = list(given)
        reading = is_reading(args, options)
        places: list[tuple[Any, Any]] = [(args, n) for n in positions if n < len(args)]
        places += [(options, key) for key in _PATH_KEYWORDS.intersection(options)]
        typed_for = {}
        for arguments, key in places:
            if isinstance(path := arguments[key], str | bytes | os.PathLike):
                typed = os.fsdecode(path)
                if (found := _lookup.locate(typed, reading=reading)) != typed:
                    arguments[key] = os.fsencode(found) if isinstance(path, bytes) else found
                    typed_for[found] = typed
        try:
            return original(*args, **options)
        except OSError as error:
            if error.filename in typed_for:
                error.filename = typed_for[error.filename]
            if isinstance(error, PermissionError):
                note_denial(error)
            raise

    if holder in (os, io):
        redirected.__module__ = holder.__name__  # so that pickle finds it, to send it to a pool
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(redirected)
    setattr(holder, name, redirected)


def _rewrite(
    holder: Any, name: str, position: int, keywords: list[str], change: Callable[[Any], Any]
) -> None:
    original = getattr(holder, name)

    @functools.wraps(original)
    def rewritten(*given: Any, **options: Any) -> Any:
        args = [change(arg) if n == position else arg for n, arg in enumerate(given)]
        options |= {key: change(options[key]) for key in keywords if key in options}
        return original(*args, **options)

    setattr(holder, name, rewritten)


def _with_slashes(pattern: Any) -> Any:
    return pattern.replace("\\", "/") if _lookup and isinstance(pattern, str) else pattern


def _in_command(command: Any) -> Any:
    if isinstance(command, list | tuple):
        return list(map(_in_command, command))
    if not (lookup := _lookup) or not isinstance(command, str | os.PathLike):
        return command
    return _PATH_IN_COMMAND.sub(lambda m: lookup.private_temporary(m[0]), os.fsdecode(command))


def _import_from_temporary(folder: str) -> Any:
    """Let `sys.path` name the student's own `/tmp`."""
    if _lookup is None or (private := _lookup.private_temporary(folder)) == folder:
        raise ImportError
    return PathFinder._path_hooks(private)  # type: ignore[attr-defined]
