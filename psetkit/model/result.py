"""The one typed result that passes from the judge to the gradebook, feedback and the report."""

from enum import StrEnum
from typing import Literal

import msgspec


class Cause(StrEnum):
    """Why points were lost."""

    WRONG = "wrong answer"
    UNANSWERED = "no answer"
    ERROR = "error in the student's code"
    SURROUNDINGS = "the grader's surroundings"


class Measure(msgspec.Struct):
    """A score on an open task, with the scores of reference methods to set it among."""

    name: str
    value: float
    references: dict[str, float] = {}


class Flag(msgspec.Struct, frozen=True):
    """A doubt that a TA must settle.

    `kind` is a few words that like flags share. `cell` is the question's id, if it is about one.
    """

    kind: str
    text: str
    cell: str = ""
    evidence: str = ""


class Finding(msgspec.Struct):
    """One test's verdict, in words that the student may read."""

    title: str
    earned: float
    points: float
    message: str = ""
    misconception: str = ""
    cause: Cause | None = None
    measure: Measure | None = None


class Basis(msgspec.Struct):
    """What a question's verdict rests on, so that a regrade can tell whether it still holds."""

    tests: str  # a hash of its tests, with all the code and data that they reach
    names: list[str]  # the student's names that the tests read
    stateless: bool  # judging it left no trace in the student's process


class CellResult(msgspec.Struct):
    """One grade cell. `score` is None while only a TA can say."""

    id: str
    label: str
    section: str
    kind: Literal["automatic", "manual"]
    max_score: float
    score: float | None
    answer_digest: str
    blank: bool = False
    findings: list[Finding] = []
    basis: Basis | None = None


class NotebookResult(msgspec.Struct):
    """`repairs` are told to the student and the TA; `flags` ask the TA to decide."""

    name: str
    cells: list[CellResult]
    repairs: list[str] = []
    flags: list[Flag] = []
    unreadable: bool = False


class Result(msgspec.Struct):
    """One graded submission. Manual marks live in the gradebook alone."""

    student: str
    notebooks: list[NotebookResult]
    submission_digest: str = ""
    tests_digest: str = ""
    grader_digest: str = ""
    work_seconds: float = 0.0

    @property
    def cells(self) -> list[CellResult]:
        """The grade cells of every notebook."""
        return [cell for notebook in self.notebooks for cell in notebook.cells]

    @property
    def automatic_score(self) -> float:
        """The points that need no TA."""
        return round(sum(cell.score or 0 for cell in self.cells), 6)

    @property
    def automatic_points(self) -> float:
        """The most that the tests can give."""
        return round(sum(c.max_score for c in self.cells if c.kind == "automatic"), 6)

    @property
    def flags(self) -> list[Flag]:
        """The flags of every notebook."""
        return [flag for notebook in self.notebooks for flag in notebook.flags]
