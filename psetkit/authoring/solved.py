"""A release as a perfect student would hand it in."""

import copy

from psetkit.authoring.build import build_notebooks, stub_module
from psetkit.authoring.roles import Tag, tags
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.course.releases import require_release
from psetkit.model.edition import Edition
from psetkit.model.notebook import Notebook, grade_id, grading, is_code

Solved = tuple[dict[str, Notebook], dict[str, bytes]]


def solve(source: Source) -> Solved:
    """The released notebooks with their edition's solutions in them, and the solved modules."""
    released = require_release(source.course, source.assignment)
    stale = PsetError(
        f"The source has changed since {source.assignment} was released. "
        f"Run `psetkit release {source.assignment}`."
    )
    edition = Edition.of(next(iter(released.values())))
    if not _fits(edition, source.edition) or released.keys() != source.notebooks.keys():
        raise stale
    for name, text in source.modules.items():
        stub = source.course.release(source.assignment) / name
        if not stub.is_file() or stub.read_bytes() != stub_module(source, text).encode():
            raise stale
    solved = copy.deepcopy(released)
    for name, built in build_notebooks(source, edition).items():
        if _graded_code(built.released) != _graded_code(released[name]):
            raise stale
        solutions = built.solutions()
        for cell in solved[name]["cells"]:
            if grading(cell).get("solution"):
                cell["source"] = source.markers.without(solutions[grade_id(cell)])
    modules = {name: source.markers.without(text).encode() for name, text in source.modules.items()}
    return solved, modules


def solved_release(course: Course, assignment: str) -> Solved | None:
    """As `solve`, or None where there is no source that is sure to earn every point."""
    try:
        source = Source(course, assignment)
        if any(Tag.SOLUTION_FAILS in tags(cell) for cell in source.cells):
            return None
        return solve(source)
    except PsetError:
        return None


def _fits(released: Edition, source: Edition) -> bool:
    letters = {name: "".join(sorted(order)) for name, order in released.options.items()}
    return released.givens.keys() == source.givens.keys() and letters == source.options


def _graded_code(notebook: Notebook) -> list[tuple[str, str]]:
    """A reworded prompt changes no solution, so only ids and code are compared."""
    cells = filter(grade_id, notebook["cells"])
    return [(grade_id(cell), cell["source"] if is_code(cell) else "") for cell in cells]
