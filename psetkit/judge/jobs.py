"""What passes between the coordinator and the judge. Both are trusted."""

from dataclasses import dataclass
from pathlib import Path

from psetkit.notebook import Cell
from psetkit.result import Result
from psetkit.skeleton import Skeleton


@dataclass(frozen=True)
class Brief:
    """The assignment. The current edition is first; `support` holds the instructor's data files."""

    editions: list[Skeleton]
    tests: Path
    rubrics: dict[str, str]
    support: dict[str, Path]


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, Path]


@dataclass(frozen=True)
class Trial:
    """Cells to run and judge as they stand, by which a release proves its tests."""

    name: str
    cells: list[Cell]


@dataclass(frozen=True)
class Graded:
    """`notebooks` holds the executed notebooks by file name."""

    result: Result
    notebooks: dict[str, bytes]


@dataclass(frozen=True)
class Fault:
    """The grader failed. Nothing may be recorded."""

    message: str
