"""An answer that a set's author lists, with what it must earn."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Known:
    """`cell` is the answer cell's id. Code replaces the solution's lines for the same names."""

    cell: str
    text: str
    kind: Literal["right", "wrong", "written", "printed"]
    says: str = ""
    earns: float | None = None
