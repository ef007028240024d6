"""Notebooks as plain JSON, and the part that each cell plays."""

import json
import zlib
from enum import StrEnum
from typing import Any, TypedDict

Cell = dict[str, Any]
Notebook = dict[str, Any]


class Role(StrEnum):
    """Kept in an autograded cell's `metadata.psetkit.role`."""

    PROMPT = "prompt"  # the instructor's text
    GIVEN = "given"  # the instructor's locked code
    OPEN = "open"  # released code that the student may change
    ANSWER = "answer"  # a solution cell, code or prose
    ADDED = "added"  # a cell of the student's own
    CHECK = "check"  # a grade cell that the judge scores; it holds visible checks only
    TEST = "test"  # a grade cell with its tests inside, as in stock nbgrader
    RUBRIC = "rubric"  # for the TA's eyes only
    NOTICE = "notice"  # repairs and flags, for the TA


# Grading asks for a role thousands of times a notebook, and calling an enum is slow.
_ROLES = {role.value: role for role in Role}


class CellNotes(TypedDict, total=False):
    """What psetkit keeps in a cell's `metadata.psetkit`."""

    role: Role
    seal: str  # on a released prompt: see `seal`
    label: str  # on a cell with points: the question's name, such as "1.4 (c)"
    section: str  # on a cell with points: the heading above it
    released: str  # the source that students got, where the cell's own has hidden tests
    own: bool  # the student wrote or changed this cell
    blank: bool  # an answer that was surely left empty
    run: str  # the code to run, where repair made it differ from the code that is shown
    error: str  # what running the cell raised
    saved: list[dict[str, Any]]  # an untouched cell's outputs, from the student's file
    typed: str  # the student's Markdown, where the source has become safe HTML


def parse_notebook(content: bytes) -> Notebook:
    """A trusted notebook, with each cell's source as one string."""
    notebook: Notebook = json.loads(content)
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def dump_notebook(notebook: Notebook) -> bytes:
    """A notebook as JSON."""
    return json.dumps(notebook).encode()


def new_cell(cell_type: str, source: str, role: Role) -> Cell:
    """A cell that has not been run."""
    cell: Cell = {"cell_type": cell_type, "source": source, "metadata": {"psetkit": {"role": role}}}
    if cell_type == "code":
        cell |= {"outputs": [], "execution_count": None}
    return cell


def grading(cell: Cell) -> dict[str, Any]:
    """The cell's nbgrader metadata, empty for an ordinary cell."""
    return cell["metadata"].get("nbgrader") or {}


def grade_id(cell: Cell) -> str:
    """nbgrader's name for the cell, empty for an ordinary cell."""
    return str(grading(cell).get("grade_id", ""))


def carries_points(cell: Cell) -> bool:
    """Whether the cell is a question of its own in the gradebook."""
    return bool(grading(cell).get("grade") or grading(cell).get("task"))


def points_by_cell(notebooks: dict[str, Notebook]) -> dict[tuple[str, str], float]:
    """By notebook name and grade id."""
    return {
        (name, grade_id(cell)): float(grading(cell)["points"])
        for name, notebook in notebooks.items()
        for cell in filter(carries_points, notebook["cells"])
    }


def notes(cell: Cell) -> CellNotes:
    """The cell's notes, which are started if it has none."""
    kept: CellNotes = cell["metadata"].setdefault("psetkit", {})
    return kept


def released_source(cell: Cell) -> str:
    """The cell as students were given it, without its hidden tests."""
    return str(notes(cell).get("released", cell["source"]))


def role(cell: Cell) -> Role:
    """The part that an annotated cell plays."""
    return _ROLES[cell["metadata"]["psetkit"]["role"]]


def is_code(cell: Cell) -> bool:
    """Whether the cell holds code, and not text."""
    return bool(cell["cell_type"] == "code")


def squeeze(source: str) -> str:
    """Text without the white space that editors and formatters change."""
    return "".join(source.split())


def seal(source: str) -> str:
    """Kept on a released prompt, so that it is known for the instructor's after any later edit."""
    return f"{zlib.crc32(squeeze(source).encode()):08x}"
