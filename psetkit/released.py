"""What has been released: the notebooks in `release/`, and the editions that they replaced."""

from pathlib import Path
from typing import Any

import msgspec

from psetkit.course import Course
from psetkit.errors import PsetError
from psetkit.files import regular_files, write_whole
from psetkit.notebook import Notebook, parse_notebook


class PastEdition(msgspec.Struct):
    """Rendered again at each release, so that it has the current questions."""

    notebooks: dict[str, dict[str, Any]]
    holders: list[str]


class Draw(msgspec.Struct):
    """What a seed gave, kept so that releasing again never changes it."""

    attempt: int
    givens: dict[str, str]


class History(msgspec.Struct):
    draws: dict[int, Draw] = {}
    past: list[PastEdition] = []
    format: int = 1

    @classmethod
    def load(cls, course: Course, assignment: str) -> "History":
        path = cls._path(course, assignment)
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else cls()
        except msgspec.DecodeError as error:
            raise PsetError(f"{path} is damaged: {error}") from None

    def save(self, course: Course, assignment: str) -> None:
        write_whole(self._path(course, assignment), msgspec.json.encode(self))

    @staticmethod
    def _path(course: Course, assignment: str) -> Path:
        return course.records / "editions" / f"{assignment}.json"


def released_notebooks(course: Course, assignment: str) -> dict[str, Notebook]:
    notebooks = {}
    for path in sorted(course.release(assignment).glob("*.ipynb")):
        try:
            notebooks[path.stem] = parse_notebook(path.read_bytes())
        except (ValueError, KeyError, TypeError):
            raise PsetError(f"{path} is damaged. Delete it and release again.") from None
    return notebooks


def require_release(course: Course, assignment: str) -> dict[str, Notebook]:
    if not (notebooks := released_notebooks(course, assignment)):
        raise PsetError(f"{assignment} has no release. Run `psetkit release {assignment}`.")
    return notebooks


def support_files(course: Course, folder: Path) -> dict[str, Path]:
    """The data files beside an assignment's notebooks. The instructor's own links are followed."""
    return regular_files(folder, [*course.directory.ignore, "*.ipynb"], follow_links=True)
