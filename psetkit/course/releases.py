"""What has been released: the notebooks in `release/`, and the editions that they replaced."""

from pathlib import Path

import msgspec

from psetkit.base.errors import PsetError
from psetkit.base.files import regular_files, write_whole
from psetkit.course import Course
from psetkit.model.edition import PastEdition, holder_key
from psetkit.model.formats import FORMAT, refuse_newer
from psetkit.model.notebook import Notebook, parse_notebook


class Draw(msgspec.Struct):
    """What a seed gave, kept so that releasing again never changes it."""

    attempt: int
    givens: dict[str, str]
    options: dict[str, str] | None = None


class _Header(msgspec.Struct):
    format: int


class History(msgspec.Struct):
    """An assignment's draws and past editions, kept in `editions/` with the course."""

    format: int = FORMAT
    draws: dict[int, Draw] = {}
    past: list[PastEdition] = []

    @classmethod
    def load(cls, course: Course, assignment: str) -> "History":
        """The stored history, or an empty one."""
        path = cls._path(course, assignment)
        # The first version kept the file out of the repository, with students' ids in it.
        uncommitted = course.records / "editions" / path.name
        try:
            if not path.exists() and uncommitted.exists():
                path = uncommitted
                history = msgspec.json.decode(path.read_bytes(), type=cls)
                for old in history.past:
                    old.holders = list(map(holder_key, old.holders))
                return msgspec.structs.replace(history, format=FORMAT)
            if not path.exists():
                return cls()
            refuse_newer(msgspec.json.decode(path.read_bytes(), type=_Header).format, str(path))
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except msgspec.DecodeError as error:
            raise PsetError(f"{path} is damaged: {error}") from None

    def save(self, course: Course, assignment: str) -> None:
        """Write the file, unless there has only ever been the source's edition."""
        path = self._path(course, assignment)
        if self.draws or self.past or path.exists():
            write_whole(path, msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")

    @staticmethod
    def _path(course: Course, assignment: str) -> Path:
        return course.root / "editions" / f"{assignment}.json"


def released_notebooks(course: Course, assignment: str) -> dict[str, Notebook]:
    """The notebooks in `release/`, by name. There may be none."""
    notebooks = {}
    for path in sorted(course.release(assignment).glob("*.ipynb")):
        try:
            notebooks[path.stem] = parse_notebook(path.read_bytes())
        except (ValueError, KeyError, TypeError):
            raise PsetError(f"{path} is damaged. Delete it and release again.") from None
    return notebooks


def require_release(course: Course, assignment: str) -> dict[str, Notebook]:
    """The released notebooks, or an error that says to release them."""
    if not (notebooks := released_notebooks(course, assignment)):
        raise PsetError(f"{assignment} has no release. Run `psetkit release {assignment}`.")
    return notebooks


def support_files(course: Course, folder: Path) -> dict[str, Path]:
    """The data files beside an assignment's notebooks. The instructor's own links are followed."""
    return regular_files(folder, [*course.directory.ignore, "*.ipynb"], follow_links=True)
