"""Points in a prompt: `[[points]]` is filled in from the cells, and a typed figure is checked."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from psetkit.authoring.outline import sections, starts_part
from psetkit.authoring.render import QUOTE
from psetkit.base.errors import PsetError
from psetkit.base.text import count, did_you_mean
from psetkit.model.notebook import Cell, Notebook, carries_points, grade_id, grading, is_code
from psetkit.model.skeleton import BOLD_LEAD, HEADING, headings

_FIGURE = r"(?P<all>(?P<figure>\d+(?:\.\d+)?) points?)\b"
_IN_HEADING = re.compile(rf"^#{{1,6}} .*?(?<![\d.])\b{_FIGURE}", re.MULTILINE)
_OF_PART = re.compile(rf"^\*\*[^*\n]+\*\* *[*_(\[]+{_FIGURE}\.?[*_)\]]", re.MULTILINE)
_OF_SET = re.compile(rf"(?:There are|set is worth) {_FIGURE}(?=\.| in all| in total)")


@dataclass
class _Typed:
    """A figure typed in a prompt, the quote that can replace it, and the sums that it may mean."""

    cell: Cell
    found: re.Match[str]
    quote: str
    sums: list[float]

    def equals(self, points: float) -> bool:
        return math.isclose(float(self.found["figure"]), points)


def total(cells: Iterable[Cell]) -> float:
    """The points that these cells carry."""
    return math.fsum(
        float(grading(cell).get("points", 0)) for cell in filter(carries_points, cells)
    )


def is_written(cell: Cell) -> bool:
    """Whether a person marks this cell."""
    return carries_points(cell) and bool(grading(cell).get("solution") or grading(cell).get("task"))


def wrong_figures(notebooks: dict[str, Notebook]) -> Iterator[str]:
    """Each typed figure that the cells' points contradict."""
    for name, typed in _typed_figures(notebooks):
        if not any(map(typed.equals, typed.sums)):
            yield (
                f"{name}.ipynb says {typed.found[0].lstrip('# ')!r}, but the cells carry "
                f"{count(typed.sums[0], 'point')}. Write {typed.quote} to have it filled in."
            )


def quote_figures(notebooks: dict[str, Notebook]) -> None:
    """Turn the right figures into quotes, so that they follow when questions are left out."""
    from_the_end = sorted(_typed_figures(notebooks), key=lambda pair: -pair[1].found.start("all"))
    for _, typed in from_the_end:
        if typed.equals(typed.sums[0]):
            text, (start, end) = typed.cell["source"], typed.found.span("all")
            typed.cell["source"] = text[:start] + typed.quote + text[end:]


def fill_points(notebooks: dict[str, Notebook], left_out: list[Cell]) -> None:
    """Write out each `[[points]]` and `[[points:…]]`. A cell that is left out has none."""
    graded = [c for notebook in notebooks.values() for c in notebook["cells"] if carries_points(c)]
    named = {grade_id(cell): 0.0 for cell in left_out if carries_points(cell)}
    named |= {grade_id(cell): total([cell]) for cell in graded} | {
        "total": total(graded),
        "written": total(filter(is_written, graded)),
        "automatic": total(cell for cell in graded if not is_written(cell)),
    }
    for notebook in notebooks.values():
        filled = [
            (cell, _filled(notebook, index, named))
            for index, cell in enumerate(notebook["cells"])
            if not is_code(cell) and "[[points" in cell["source"]
        ]
        for cell, text in filled:
            cell["source"] = text


def _filled(notebook: Notebook, index: int, named: dict[str, float]) -> str:
    def fill(found: re.Match[str]) -> str:
        if found["name"] != "points" or found["escape"] or found["subscript"] is not None:
            return found[0]
        if found["format"] and found["format"] not in named:
            hint = did_you_mean(found["format"], named)
            raise PsetError(f"A prompt quotes {found[0]}, which names no cell with points. {hint}")
        points = named[found["format"]] if found["format"] else _near(notebook, index, found)
        return count(points, "point")

    return QUOTE.sub(fill, notebook["cells"][index]["source"])


def _near(notebook: Notebook, index: int, found: re.Match[str]) -> float:
    """In a heading, the points under it. Elsewhere, those of the next cell that has any."""
    cells = notebook["cells"][index:]
    line = found.string[found.string.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
    if heading := HEADING.match(line):
        for section in sections(notebook):
            if section.title == heading[2].strip() and section.cells[:1] == cells[:1]:
                return total(section.cells)
    return total(list(filter(carries_points, cells))[:1])


def _typed_figures(notebooks: dict[str, Notebook]) -> Iterator[tuple[str, _Typed]]:
    whole_set = sum(total(notebook["cells"]) for notebook in notebooks.values())
    for name, notebook in notebooks.items():
        cells = notebook["cells"]
        for index, cell in enumerate(cells):
            if is_code(cell) or grading(cell).get("solution"):
                continue
            for found in _IN_HEADING.finditer(cell["source"]):
                if any(found[0].lstrip("# ") in title for _, title in headings(cell)):
                    yield name, _Typed(cell, found, "[[points]]", [_near(notebook, index, found)])
            part = _rest_of_part(cells[index:])
            for found in _OF_PART.finditer(cell["source"]):
                if total(part) and len(BOLD_LEAD.findall(cell["source"])) == 1:
                    sums = [_near(notebook, index, found), total(part)]
                    yield name, _Typed(cell, found, "[[points]]", sums)
            # Lower down, "There are 5 points." is about one question.
            if index == 0 and all(level == 1 for level, _ in headings(cell)):
                for found in _OF_SET.finditer(cell["source"]):
                    yield name, _Typed(cell, found, "[[points:total]]", [whole_set, total(cells)])


def _rest_of_part(cells: list[Cell]) -> list[Cell]:
    """A prompt, and the cells after it up to the next heading or prompt that opens in bold."""
    for end, cell in enumerate(cells[1:], 1):
        if starts_part(cell):
            return cells[:end]
    return cells
