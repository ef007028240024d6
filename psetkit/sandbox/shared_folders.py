"""`c.PsetKit.shared_folders`: data that every student's code may read."""

import tempfile
from pathlib import Path

from psetkit.base.errors import PsetError

# These show other processes, and raw disks.
_KERNEL_FOLDERS = (Path("/proc"), Path("/dev"), Path("/sys"))


def checked_shared_folders(named: list[str], root: Path, private: list[Path]) -> list[Path]:
    """The folders' real paths. None may hold anything private, or lie in a private folder."""
    sealed = [*private, *_KERNEL_FOLDERS]
    # A folder in one of these is fine, but one that holds it is not.
    homes = [root, Path.home().resolve(), Path(tempfile.gettempdir()).resolve()]
    folders = []
    for name in named:
        folder = (root / Path(name).expanduser()).resolve()
        subject = f"c.PsetKit.shared_folders names {name!r}"
        if not folder.is_dir():
            raise PsetError(f"{subject}, but there is no folder {folder}.")
        for path in (*homes, *sealed):
            if path.is_relative_to(folder):
                held = "the course" if path == root else path
                raise PsetError(
                    f"{subject}, which holds {held}. Every student could read it. "
                    "Keep the data in a folder of its own."
                )
        for path in sealed:
            if folder.is_relative_to(path):
                raise PsetError(f"{subject}, which is inside {path}. That is private.")
        folders.append(folder)
    return folders
