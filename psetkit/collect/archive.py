"""The files of a zip or a folder, checked before any is written."""

import os
import re
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import translate
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from psetkit.base.errors import PsetError
from psetkit.base.files import LITTER, MB

MAX_FILES = 100_000
MAX_PATH = 1000
IS_LITTER = re.compile("|".join(map(translate, (*LITTER, "Thumbs.db", "desktop.ini")))).match
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass
class Member:
    """One file of a download. `open` is None for a link or a device, which is never followed."""

    path: str
    size: int
    open: Callable[[], IO[bytes]] | None

    def copy_to(self, target: Path) -> None:
        """Write the file to a path where nothing is yet."""
        target.parent.mkdir(parents=True, exist_ok=True)
        with self._reading() as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)

    def peek(self) -> str:
        """The first line of a text file in UTF-8, or nothing if it is in another encoding."""
        with self._reading() as source:
            line = source.readline(1000)
        try:
            return line.decode("utf-8-sig")
        except UnicodeDecodeError:
            return ""

    @contextmanager
    def _reading(self) -> Iterator[IO[bytes]]:
        assert self.open
        try:
            with self.open() as source:
                yield source
        except DAMAGE as error:
            raise PsetError(f"{self.path!r} is damaged in its zip ({error}).") from error


def open_zip(path: Path) -> ZipFile:
    """Open a zip, or say that it is not one."""
    try:
        try:
            # macOS and some servers write names in UTF-8 without saying so.
            return ZipFile(path, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return ZipFile(path)
    except DAMAGE as error:
        raise PsetError(f"{path.name!r} is not a zip file, or is cut short.") from error


def zip_members(archive: ZipFile) -> list[Member]:
    """A zip's files. Reading stops at the size that it declares, so sizes can be trusted."""
    members = []
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/"):
            raise PsetError(f"{info.filename[:200]!r} points outside its zip's folder.")
        if info.flag_bits & 1:
            raise PsetError("The zip needs a password.")
        # bzip2 and LZMA can fill the memory before the declared size is reached.
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise PsetError("The zip is packed in an unusual way. Unpack it first.")
        if not name.endswith("/"):
            link = stat.S_ISLNK(info.external_attr >> 16)
            members.append(
                Member(name, info.file_size, None if link else partial(archive.open, info))
            )
    return _tidy(members)


def file_member(path: Path, name: str) -> Member:
    """A file on the disk, under the given name."""
    status = path.lstat()
    regular = stat.S_ISREG(status.st_mode)
    return Member(name, status.st_size, (lambda: path.open("rb")) if regular else None)


def folder_members(folder: Path) -> list[Member]:
    """Everything below a folder."""

    def fail(error: OSError) -> None:
        raise error

    members = []
    for parent, folders, files in os.walk(folder, onerror=fail):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink() or not path.is_dir():
                members.append(file_member(path, path.relative_to(folder).as_posix()))
        if len(members) > MAX_FILES:
            raise PsetError(f"It holds more than the {MAX_FILES:,} files allowed.")
    return _tidy(sorted(members, key=lambda member: member.path))


def excess(members: list[Member], max_files: int, max_mb: float) -> str:
    """Which limit the files pass, or nothing."""
    if len(members) > max_files:
        return f"It holds {len(members):,} files, and {max_files:,} are allowed."
    if (size := sum(member.size for member in members) / MB) > max_mb:
        return f"It unpacks to {size:,.0f} MB, and {max(max_mb, 0):,.0f} MB are allowed."
    return ""


def _tidy(members: list[Member]) -> list[Member]:
    """Drop what operating systems leave behind, and make names safe to print."""
    kept = []
    for member in members:
        if len(member.path) > MAX_PATH:
            raise PsetError(f"A file's name is longer than the {MAX_PATH} characters allowed.")
        name = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "_", member.path)
        parts = [p for p in unicodedata.normalize("NFC", name).split("/") if p not in ("", ".")]
        if parts and not any(map(IS_LITTER, parts)):
            kept.append(Member("/".join(parts), member.size, member.open))
    return kept
