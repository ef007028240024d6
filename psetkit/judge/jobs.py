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
    """A student's files. `earlier` is given, by notebook, if only the tests have changed since.

    With `only`, just the questions with those ids are judged.
    """

    student: str
    files: dict[str, Path]
    earlier: dict[str, Earlier] = field(default_factory=dict)
    only: frozenset[str] | None = None

    @property
    def may_be_short(self) -> bool:
        """Whether the earlier results say what each verdict rests on, as a short regrade needs."""
        cells = [cell for kept in self.earlier.values() for cell in kept.cells]
        return bool(cells) and all(cell.basis for cell in cells if cell.kind == "automatic")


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
