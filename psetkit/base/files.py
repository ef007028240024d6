"""Files as the engine handles them: never through a link, never half written."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import TypeVar

LITTER = (".ipynb_checkpoints", "__pycache__", "__MACOSX", ".DS_Store", "._*")
MAX_DEPTH = 20
MB = 2**20
File = TypeVar("File")


def regular_files(
    folder: Path, ignore: Sequence[str] = (), *, follow_links: bool = False
) -> dict[str, Path]:
    """The ordinary files below a folder, by relative name. Links and devices are left out."""

    def walk(directory: str, prefix: str) -> Iterator[tuple[str, Path]]:
        with os.scandir(directory) as entries:
            kept = [e for e in entries if not any(fnmatch(e.name, p) for p in (*LITTER, *ignore))]
        for entry in kept:
            if entry.is_file(follow_symlinks=follow_links):
                yield prefix + entry.name, Path(entry.path)
            elif entry.is_dir(follow_symlinks=follow_links) and prefix.count("/") < MAX_DEPTH:
                yield from walk(entry.path, f"{prefix}{entry.name}/")

    if (folder.is_symlink() and not follow_links) or not folder.is_dir():
        return {}
    return dict(sorted(walk(str(folder), "")))


def digest_files(files: dict[str, Path]) -> str:
    """A hash of the files' names and contents."""
    digest = hashlib.sha256()
    for name, path in files.items():
        with path.open("rb") as file:
            digest.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def digest_text(*parts: object) -> str:
    """A hash of these values, as `repr` writes them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def write_whole(path: Path, content: bytes | Path) -> None:
    """Replace a file in one step, with the given bytes or a copy of another file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{digest_text(path.name)[:12]}.partial")
    if isinstance(content, Path):
        shutil.copyfile(content, partial)
    else:
        partial.write_bytes(content)
    partial.replace(path)


def overlay(below: Mapping[str, File], above: Mapping[str, File]) -> dict[str, File]:
    """Both sets of files, less those below whose name or folder is taken by one above."""
    folders = {str(parent) for name in above for parent in PurePath(name).parents}

    def is_free(name: str) -> bool:
        return name not in folders and not any(str(p) in above for p in PurePath(name).parents)

    return {name: path for name, path in below.items() if is_free(name)} | dict(above)


def copy_files(files: dict[str, Path], folder: Path) -> None:
    """Copy files into a folder, under their relative names."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def fill_folder(folder: Path, contents: Mapping[str, bytes | Path]) -> None:
    """Make a folder hold just these files. Each is whole at every moment."""
    for name, stale in regular_files(folder).items():
        if name not in contents:
            stale.unlink()
    for name, content in contents.items():
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
        write_whole(folder / name, content)
