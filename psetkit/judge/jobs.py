"""What passes between the coordinator and the judge. Both are trusted."""

from dataclasses import dataclass
from pathlib import Path

from psetkit.model.notebook import Cell
from psetkit.model.result import Result


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, Path]


@dataclass(frozen=True)
class ProofRun:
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
