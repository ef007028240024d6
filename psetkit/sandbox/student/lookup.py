"""Which file a student's path means, when it was typed for another machine."""

# Path's methods and most of `os` are redirected here, so this module calls `posix` itself.
# ruff: noqa: PTH100, PTH118, PTH119, PTH120

import os
import posix
import re
import unicodedata
from collections.abc import Iterable

TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")
_TEMPORARY = re.compile(f"(?:{'|'.join(TEMPORARY_FOLDERS)})(/+[^/]*|$)")
_DRIVE = re.compile(r"(^|/)[A-Za-z]:/")
# In ordinary quotes, the `\r` of "data\returns.csv" has become one character.
_SLASHES = str.maketrans(
    {"\\": "/", "\a": "/a", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\v": "/v"}
)
_LONGEST_PATH = 1000
_MOST_FOLDERS_SEARCHED = 1000


class Lookup:
    """One student's view of the files. It only chooses a path: confinement still guards it."""

    def __init__(self, scratch: str, shared: list[str], fixed: list[str]) -> None:
        """`fixed` paths, the folders above them and the files in them are never redirected."""
        self._scratch = scratch
        self._work = f"{scratch}/work"
        self._shared = shared
        self._fixed = ["/dev", "/etc", "/proc", "/sys", scratch, *fixed]
        in_temporary = (_TEMPORARY.match(path) for path in (*shared, *self._fixed))
        self._real_temporary = {match[0] for match in in_temporary if match and match[1]}
        self.repairs: dict[str, str] = {}

    def private_temporary(self, path: str) -> str:
        """The student's own copy of a path under `/tmp` or its like. Other paths are unchanged."""
        match = _TEMPORARY.match(path)
        if not match or match[0] in self._real_temporary:
            return path
        return f"{self._scratch}/tmp{path[match.start(1) :]}"

    def locate(self, typed: str, *, reading: bool) -> str:
        """The path to use. For writing, only the folder is looked for, so nothing is replaced."""
        if (private := self.private_temporary(typed)) != typed:
            return private
        if not typed or len(typed) > _LONGEST_PATH or "\0" in typed or self._is_usable(typed):
            return typed
        slashed = typed.translate(_SLASHES)
        folder, name = os.path.split(slashed)
        if reading:
            found = self._find(slashed)
        elif folder and (found := self._find(folder)):
            found = os.path.join(found, name)
        else:
            return typed
        if not found or found == os.path.abspath(typed):
            return typed
        if not self._is_shared_under_its_name(typed, found):
            self.repairs.setdefault(found.removeprefix(f"{self._work}/"), typed)
        return found

    def _is_usable(self, path: str) -> bool:
        full = os.path.abspath(path)
        if _is_within(full, [self._scratch, *self._shared]):
            return posix.access(path, os.F_OK)
        if _is_within(full, self._fixed) or any(_is_within(f, [full]) for f in self._fixed):
            return True
        try:
            posix.close(posix.open(path, os.O_RDONLY | os.O_NONBLOCK))
        except OSError:
            return False
        return True

    def _find(self, slashed: str) -> str:
        full = os.path.abspath(slashed)
        if not _DRIVE.search(slashed) and not slashed.startswith("~"):
            for root in (self._work, f"{self._scratch}/tmp", *self._shared):
                if _is_within(full, [root]):
                    return _only(_ignoring_case(root, _parts(full.removeprefix(root))))
            folder = os.path.dirname(full)
            if folder.startswith(f"{self._scratch}/") and posix.access(folder, os.F_OK):
                return ""  # The student has made this folder, and not yet the file.
        parts = _parts(slashed)
        if not parts or any(part.startswith(".") for part in parts):
            return ""  # A library is looking for its settings.
        return self._by_ending(parts) or _only(self._by_name(parts[-1]))

    def _by_ending(self, parts: list[str]) -> str:
        """The file that the longest ending of the path names, from any folder of supplied files."""
        for start in range(len(parts)):
            found = _ignoring_case(self._work, parts[start:])
            for root in self._shared:
                if _fold(parts[start]) == _fold(os.path.basename(root)):
                    found += _ignoring_case(root, parts[start + 1 :])
                found = found or _ignoring_case(root, parts[start:])
            if found:
                return _only(found)
        return ""

    def _by_name(self, name: str) -> list[str]:
        found, folders = [], [self._work]
        for folder in folders:
            found += _ignoring_case(folder, [name])
            if len(folders) < _MOST_FOLDERS_SEARCHED:
                folders += [e.path for e in _entries(folder) if e.is_dir(follow_symlinks=False)]
        return found

    def _is_shared_under_its_name(self, typed: str, found: str) -> bool:
        """A path such as `../../data/x.csv` is right in the course's folder, and is no slip."""
        roots = (root for root in self._shared if _is_within(found, [root]))
        return any(typed.endswith(found.removeprefix(os.path.dirname(root))) for root in roots)


def _is_within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in folders)


def _parts(path: str) -> list[str]:
    return [part for part in os.path.normpath(path).split("/") if part not in ("", ".", "..")]


def _fold(name: str) -> str:
    """A name as macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(posix.scandir(folder))
    except OSError:
        return []


def _ignoring_case(root: str, parts: list[str]) -> list[str]:
    if posix.access(exact := os.path.join(root, *parts), os.F_OK):
        return [exact]
    found = [root]
    for part in map(_fold, parts):
        found = [e.path for folder in found for e in _entries(folder) if _fold(e.name) == part]
    return found


def _only(paths: list[str]) -> str:
    """The one match. Between two, a guess could be wrong."""
    return paths[0] if len(paths) == 1 else ""
