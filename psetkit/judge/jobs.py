"""What passes between the coordinator and the judge. Both are trusted."""

from dataclasses import dataclass, field
from pathlib import Path

from psetkit.model.notebook import Cell
from psetkit.model.result import CellResult, Result


@dataclass(frozen=True)
class Earlier:
    """How a notebook was graded before, and the file in which it was shown."""

    cells: list[CellResult]
    notebook: Path


@dataclass(frozen=True)
class Submission:
    """A student's files. `earlier` is given, by notebook, if only the tests have changed since."""

    student: str
    files: dict[str, Path]
    earlier: dict[str, Earlier] = field(default_factory=dict)


@dataclass(frozen=True)
class ProofRun:
    """Cells to run and judge as they stand, by which a release proves its tests.

    `files` are laid over the set's own, as a student's modules are.
    """

    name: str
    cells: list[Cell]
    files: dict[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Graded:
    """By file name, the executed `notebooks` and the released `modules` as they were completed."""

    result: Result
    notebooks: dict[str, bytes]
    modules: dict[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Fault:
    """The grader failed. Nothing may be recorded."""

    message: str
