"""An edition: one set of givens and one order of each question's options."""

import ast
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from psetkit.base.errors import PsetError
from psetkit.base.files import digest_text
from psetkit.model.notebook import Cell, Notebook, is_code

GIVEN_LINE = re.compile(r"^(?P<name>\w+) *= *(?P<literal>.+?) *(?=# given\b)", re.MULTILINE)


class Edition(msgspec.Struct):
    """Givens are kept as Python literals. `options` lists source letters in the order shown."""

    givens: dict[str, str] = {}
    options: dict[str, str] = {}

    @property
    def id(self) -> str:
        """A short hash that only equal editions share."""
        return digest_text(sorted(self.givens.items()), sorted(self.options.items()))[:12]

    def values(self) -> dict[str, Any]:
        """The givens as Python values."""
        values = {}
        for name, literal in self.givens.items():
            try:
                values[name] = ast.literal_eval(literal)
            except (SyntaxError, ValueError):
                raise PsetError(f"The given {name} must be a literal, not {literal}.") from None
        return values

    @classmethod
    def of(cls, notebook: Notebook) -> "Edition":
        """The edition that a released notebook was made for."""
        return msgspec.convert(notebook["metadata"].get("psetkit", {}), cls)


def given_lines(cells: Iterable[Cell]) -> list[tuple[str, str]]:
    """Each `NAME = literal  # given` in these cells."""
    code = (cell["source"] for cell in cells if is_code(cell))
    return [found for source in code for found in GIVEN_LINE.findall(source)]


class PastEdition(msgspec.Struct):
    """An edition since replaced, rendered again at each release with the current questions.

    `holders` has the `holder_key` of each student who had handed in work when it was replaced.
    """

    notebooks: dict[str, Notebook]
    holders: list[str]


def holder_key(student: str) -> str:
    """A hash of a student's id. Past editions are committed, so they name nobody."""
    return digest_text("holder", student)[:16]
