"""Faults that reading is enough to find: leaks, missing rubrics, points that do not add up."""

import math
import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import (
    Cell,
    Notebook,
    Role,
    carries_points,
    grade_id,
    grading,
    is_code,
    role,
    squeeze,
)
from psetkit.release.build import Built
from psetkit.authoring.markers import Markers
from psetkit.model.skeleton import STATED_POINTS, headings

# Shorter text, such as `return x`, turns up by chance.
_TELLING_LENGTH = 40
_SECRET_NAME = re.compile(r"(?<![a-z])(solutions?|rubrics?|answer.?keys?)(?![a-z])", re.IGNORECASE)


def where(name: str, notebook: Notebook, cell: Cell) -> str:
    number = next(n for n, other in enumerate(notebook["cells"], 1) if other is cell)
    return f"{name}.ipynb, cell {number}" + (f" ({grade_id(cell)})" if grade_id(cell) else "")


def lint_source(notebooks: dict[str, Notebook], markers: Markers) -> Iterator[str]:
    for name, notebook in notebooks.items():
        for cell in notebook["cells"]:
            found = list(markers.problems(cell))
            for (begin, _), flag in zip(markers.pairs, ("solution", "grade", "task"), strict=True):
                if begin in cell["source"] and not grading(cell).get(flag):
                    found.append(f"has {begin} but is not a {flag} cell")
            yield from (f"{where(name, notebook, cell)} {problem}." for problem in found)


def lint_release(built: dict[str, Built], spec: AssignmentSpec, markers: Markers) -> Iterator[str]:
    yield from _leaks(built, spec, markers)
    for name, path in spec.support.items():
        if _SECRET_NAME.search(name) or _holds_marker(path, markers):
            yield f"{path} would be released, and seems to hold solutions. Move or rename it."
    skeleton = spec.editions[0]
    if not any(role(cell) == Role.CHECK for cell in skeleton.cells):
        return
    for name, notebook in skeleton.notebooks.items():
        yield from _stated_points(name, notebook)
        for cell in built[name].master["cells"]:
            if grading(cell).get("grade") and markers.pairs[1][0] in cell["source"]:
                yield f"Cell {grade_id(cell)} has hidden tests, which belong in {spec.tests}."
    for cell in skeleton.cells:
        if role(cell) == Role.ANSWER and not is_code(cell) and grade_id(cell) not in spec.rubrics:
            yield f"The written answer {grade_id(cell)} has no section in {spec.tests}/rubrics.md."


def _leaks(built: dict[str, Built], spec: AssignmentSpec, markers: Markers) -> Iterator[str]:
    secrets = {
        line: f"the rubric of {cell_id}"
        for cell_id, rubric in spec.rubrics.items()
        for line in [rubric, *(line for line in rubric.split("\n") if len(line) > 80)]
    }
    for stages in built.values():
        for cell in stages.solution["cells"]:
            whole = [cell["source"]] if grading(cell).get("solution") else []
            for text in list(markers.regions(cell["source"])) or whole:
                secrets[text] = f"the hidden part of {grade_id(cell)}"
    telling = {
        squeeze(t): what for t, what in secrets.items() if len(squeeze(t)) >= _TELLING_LENGTH
    }
    for name, stages in built.items():
        for cell in stages.released["cells"]:
            text = squeeze(cell["source"])
            found = [what for secret, what in telling.items() if secret in text]
            found += ["its output"] * bool(cell.get("outputs"))
            found += ["a marker"] * markers.found_in(cell["source"])
            for what in dict.fromkeys(found):
                yield f"{where(name, stages.released, cell)} would show students {what}."


def _holds_marker(path: Path, markers: Markers) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(begin.encode()) >= 0 for begin, _ in markers.pairs)


def _stated_points(name: str, notebook: Notebook) -> Iterator[str]:
    totals: list[list[float]] = []
    titles: list[str] = []
    above: dict[int, list[float]] = {}
    for cell in notebook["cells"]:
        for level, title in headings(cell) if role(cell) == Role.PROMPT else ():
            above = {outer: points for outer, points in above.items() if outer < level} | {
                level: []
            }
            titles.append(title)
            totals.append(above[level])
        for points in above.values() if carries_points(cell) else ():
            points.append(float(grading(cell)["points"]))
    for title, points in zip(titles, totals, strict=True):
        stated = STATED_POINTS.search(title)
        if stated and not math.isclose(float(stated[1]), sum(points)):
            yield f"{name}.ipynb: the cells under {title!r} carry {sum(points):g} points."
