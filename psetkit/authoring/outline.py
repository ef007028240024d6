"""A notebook's outline: its headings, and which cells a question's name stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean, listed
from psetkit.model.notebook import Cell, Notebook, carries_points, grade_id, grading, is_code
from psetkit.model.skeleton import BOLD_LEAD, STATED_POINTS, headings, labels


@dataclass
class Section:
    """A heading, and the cells from its own up to the next heading of its level or above."""

    level: int
    title: str
    cells: list[Cell]

    @property
    def graded(self) -> list[Cell]:
        """The cells that carry points."""
        return list(filter(carries_points, self.cells))


def sections(notebook: Notebook) -> list[Section]:
    """Every heading outside an answer, in order."""
    found: list[Section] = []
    unfinished: list[Section] = []
    for cell in notebook["cells"]:
        for level, title in () if grading(cell).get("solution") else headings(cell):
            found.append(Section(level, title, []))
            unfinished = [*(outer for outer in unfinished if outer.level < level), found[-1]]
        for section in unfinished:
            section.cells.append(cell)
    return found


def starts_part(cell: Cell) -> bool:
    """Whether this is a prompt with a heading, or with a label in bold."""
    is_prompt = not is_code(cell) and not grading(cell).get("solution")
    return is_prompt and bool(headings(cell) or BOLD_LEAD.search(cell["source"]))


def find_question(notebooks: Iterable[Notebook], name: str) -> list[Cell]:
    """The cells with points that a name stands for: an id, a label, or a word of a heading."""
    notebooks = list(notebooks)
    labelled = [pair for notebook in notebooks for pair in labels(notebook)]
    word = re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w|\.\w)")
    if exact := [cell for cell, label in labelled if name in (grade_id(cell), label)]:
        return exact
    if parts := [cell for cell, label in labelled if word.match(label)]:
        return parts
    titled = [
        section
        for notebook in notebooks
        for section in sections(notebook)
        if section.graded and word.search(STATED_POINTS.sub("", section.title))
    ]
    if not titled:
        hint = did_you_mean(name, [label for _, label in labelled])
        raise PsetError(f"There is no question called {name!r}. {hint}")
    # "1" is question 1, and not "Problem set 1" above it.
    deepest = [section for section in titled if section.level == max(s.level for s in titled)]
    if len(deepest) > 1:
        raise PsetError(f"{name!r} is in several headings: {listed([s.title for s in deepest])}.")
    return deepest[0].graded
