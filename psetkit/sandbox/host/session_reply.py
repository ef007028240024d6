"""What a student's process sends back. Only its shape is checked."""

from typing import Any

import msgspec

from psetkit.model.code_failure import Failure


class Reply(msgspec.Struct):
    """The answer to one request."""

    failures: list[Failure] = []
    outputs: list[Any] = []
    repairs: list[str] = []
    denials: list[str] = []  # of files, whether or not the code caught them
    cpu_seconds: float = 0.0
    # For a hidden test's request: its results, or how many calls succeeded before a failure.
    value: Any = None
    case: int = 0
    # For a test cell: the line that failed, or else its closing word and its partial credit.
    line: int = 0
    word: str = ""
    credit: float | None = None
