"""A cell's role and points, given in its text by a line such as `### CELL check q1, 3 points`."""

import re
from enum import StrEnum
from typing import Any

from psetkit.base.errors import PsetError
from psetkit.base.text import closest
from psetkit.model.notebook import Cell, Notebook, grade_id, grading, is_code


class Tag(StrEnum):
    """What an author says of a cell. Each is kept as a cell tag, which the release removes."""

    CLAIM = "psetkit-claim"
    SHOWS_SOLUTION = "shows-solution"
    FREE_POINTS = "free-points"
    SOLUTION_FAILS = "solution-fails"


# Starts the tag that names a file which students are meant to get, whatever it is called.
SUPPLIES = "supplies:"
# The key of a cell's metadata that holds its place in the source, until the release is written.
NUMBER = "psetkit_number"

_FLAGS = {
    "read-only": {"locked"},
    "answer": {"solution"},
    "check": {"grade", "locked"},
    "written": {"grade", "solution"},
    "task": {"task", "locked"},
}
_TAGS = {tag.removeprefix("psetkit-"): tag for tag in Tag}
_WORDS = [*_FLAGS, *_TAGS, "supplies"]
# Read loosely, since a line that is missed can leave a claim or a model answer in plain sight.
_LINE = re.compile(
    r"^[^\S\n]*(?:#+|<!--)[^\S\n]*((?i:ce?l+s?)):?[^\S\n]+([^\n]+?)(?:-->)?[^\S\n]*(?:\n|\Z)",
    re.MULTILINE,
)
_POINTS = re.compile(r"(\d+(?:\.\d+)?) points?")


def read_roles(notebook: Notebook, name: str = "The notebook") -> Notebook:
    """Turn each `CELL` line into nbgrader's metadata and tags, and take it out of the text."""
    for number, cell in enumerate(notebook["cells"], 1):
        for line in filter(_is_meant_for_us, list(_LINE.finditer(cell["source"]))):
            try:
                _apply(cell, [" ".join(part.split()) for part in line[2].split(",")], number)
            except ValueError as error:
                raise PsetError(f"{name}, cell {number}, `{line[0].strip()}`: {error}") from None
            cell["source"] = cell["source"].replace(line[0], "", 1).strip("\n")
    return notebook


def tags(cell: Cell) -> list[str]:
    """The cell's tags."""
    return list(cell["metadata"].get("tags", ()))


def forget_notes(cell: Cell) -> None:
    """Remove the tags and the number that only the release needs."""
    cell["metadata"].pop(NUMBER, None)
    kept = [tag for tag in tags(cell) if tag not in _TAGS.values() and not tag.startswith(SUPPLIES)]
    if kept:
        cell["metadata"]["tags"] = kept
    elif tags(cell):
        del cell["metadata"]["tags"]


def place(cell: Cell) -> str:
    """Where an author finds the cell, such as `cell 4 (q1-answer)`."""
    number = cell["metadata"].get(NUMBER)
    position = f"cell {number}" if number else "a cell of the header or footer"
    return f"{position} ({grade_id(cell)})" if grade_id(cell) else position


def how_to_mark(cell: Cell, words: str) -> str:
    """The sentence of a refusal that says how to mark a cell as meant."""
    line = f"### CELL {words}" if is_code(cell) else f"<!-- CELL {words} -->"
    return f"If that is meant, add the line `{line}` to the cell."


def _is_meant_for_us(line: re.Match[str]) -> bool:
    """`# CELL 3` and `# Cell for your notes` are ordinary comments."""
    first = re.split(r"[\s,]", line[2])[0]
    if line[1].isupper():
        return closest(first, _WORDS, likeness=0.75) is not None
    return first in _WORDS and len(line[2].partition(",")[0].split()) <= 2


def _apply(cell: Cell, parts: list[str], number: int) -> None:
    kind, cell_id, points = "", "", None
    for part in parts:
        word, _, rest = part.partition(" ")
        if stated := _POINTS.fullmatch(part):
            points = float(stated[1]) if "." in stated[1] else int(stated[1])
        elif word in _FLAGS and not kind and re.fullmatch(r"[A-Za-z0-9_-]*", rest):
            kind, cell_id = word, rest
        elif part in _TAGS:
            cell["metadata"]["tags"] = [*tags(cell), str(_TAGS[part])]
        elif word == "supplies" and rest:
            cell["metadata"]["tags"] = [*tags(cell), SUPPLIES + rest]
        else:
            raise ValueError(
                f"{part!r} is not understood. Write a role, an id and any points, such as "
                f"`check q1, 3 points`. The words are: {', '.join(_WORDS)}."
            )
    if kind:
        _set_metadata(cell, kind, cell_id, points, number)
    elif points is not None:
        raise ValueError("points go with check, written or task.")
    if Tag.CLAIM in tags(cell) and (grade_id(cell) or not is_code(cell)):
        raise ValueError("a claim is a code cell with no other role.")


def _set_metadata(cell: Cell, kind: str, cell_id: str, points: float | None, number: int) -> None:
    flags = _FLAGS[kind]
    if kind == "read-only":
        cell_id = cell_id or grade_id(cell) or cell.get("id") or f"read-only-{number}"
    if not cell_id:
        raise ValueError(f"give the cell an id, such as `{kind} q1`.")
    if flags & {"grade", "task"} and points is None:
        raise ValueError(f"give its points, such as `{kind} {cell_id}, 3 points`.")
    if not flags & {"grade", "task"} and points is not None:
        raise ValueError("points go with check, written or task.")
    if kind in ("answer", "check") and not is_code(cell):
        raise ValueError(f"`{kind}` is for a code cell. An answer in Markdown is `written`.")
    wanted: dict[str, Any] = {f: f in flags for f in ("grade", "locked", "solution", "task")}
    wanted |= {"grade_id": cell_id, "schema_version": 3}
    if points is not None:
        wanted["points"] = points
    panel = grading(cell) if grade_id(cell) else {}
    for key in ("grade_id", "points", "grade", "solution", "task"):
        if key in panel and key in wanted and panel[key] != wanted[key]:
            raise ValueError(
                f"the cell's nbgrader metadata says otherwise ({key} is {panel[key]}). "
                "Remove this line, or the metadata."
            )
    cell["metadata"]["nbgrader"] = wanted
