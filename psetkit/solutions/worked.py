"""Running the released edition's solutions, and tidying them for students to read."""

import ast
from typing import Any

from psetkit.authoring.roles import tags
from psetkit.authoring.solved import Solved, solve
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.course.releases import require_release
from psetkit.judge.for_course import start_judges
from psetkit.judge.jobs import Fault, ProofRun
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.code import is_placeholder, names_bound, statements
from psetkit.model.notebook import (
    Cell,
    Notebook,
    Role,
    grade_id,
    grading,
    is_code,
    new_cell,
    notes,
    parse_notebook,
    role,
)
from psetkit.model.skeleton import SUMMARY_CALL, annotate, headings
from psetkit.safehtml.outputs import safe_outputs

# The tag on a cell that holds a solution.
WORKED = "solution"
_SHOW_VALUES = """
import numbers as _numbers
for _name in {names}:
    _value = globals().get(_name)
    if isinstance(_value, _numbers.Real) and not isinstance(_value, _numbers.Integral):
        print(f"{{_name}} = {{float(_value):.5g}}")
    elif isinstance(_value, _numbers.Number | str) or len(str(_value)) < 100:
        print(f"{{_name}} = {{_value}}")
"""


def worked_solutions(source: Source) -> Solved:
    """The notebooks with their solutions and outputs, and the solved modules."""
    course, assignment = source.course, source.assignment
    notebooks, modules = solve(source)
    tests, released = course.tests(assignment), require_release(course, assignment)
    for notebook in notebooks.values():
        notebook["cells"] = _worth_reading(annotate(notebook, {}, tests)["cells"])
    runs = [ProofRun(name, _cells_to_run(notebook)) for name, notebook in notebooks.items()]
    may_raise = {cell["source"] for cell in source.cells if "raises-exception" in tags(cell)}
    # The source's files hold the modules' solutions.
    spec = AssignmentSpec.of(released, {name: {} for name in released}, tests, source.support)
    with start_judges(course, assignment, spec, len(runs), trusted=True) as judges:
        for run, outcome in judges.map(runs):
            if isinstance(outcome, Fault):
                raise PsetError(f"The solution of {run.name} could not be run: {outcome.message}")
            (content,) = outcome.notebooks.values()
            _take_outputs(notebooks[run.name], parse_notebook(content)["cells"], may_raise)
    for notebook in notebooks.values():
        notebook["cells"] = list(map(_tidied, notebook["cells"]))
    *_, last = notebooks.values()
    for name, text in modules.items():
        listing = f"## The module `{name}`\n\n````python\n{text.decode().rstrip()}\n````"
        last["cells"].append({"cell_type": "markdown", "source": listing, "metadata": {}})
    for notebook in notebooks.values():
        notebook.update(nbformat=4, nbformat_minor=5)
        for number, cell in enumerate(notebook["cells"]):
            cell["id"] = f"cell-{number}"
    return notebooks, modules


def _worth_reading(cells: list[Cell]) -> list[Cell]:
    """All but the visible checks, and the closing summary with the words that lead to it."""
    kept: list[Cell] = []
    for cell in cells:
        if is_code(cell) and cell["source"].startswith(SUMMARY_CALL.removesuffix(")")):
            if kept and role(kept[-1]) == Role.PROMPT and headings(kept[-1]):
                kept.pop()
        elif role(cell) != Role.CHECK:
            kept.append(cell)
    return kept


def _cells_to_run(notebook: Notebook) -> list[Cell]:
    """Each code cell, then one that prints the values which it works out."""
    cells = []
    for cell in filter(is_code, notebook["cells"]):
        names = _values_worked_out(cell["source"]) if role(cell) == Role.ANSWER else []
        shown = _SHOW_VALUES.format(names=names) if names else ""
        cells += [new_cell("code", code, Role.OPEN) for code in (cell["source"], shown)]
    return cells


def _values_worked_out(code: str) -> list[str]:
    """The names that a student fills in, less those whose value can be read from the code."""
    body = statements(code)
    typed = names_bound(*(s for s in body if _is_literal(s) and not is_placeholder(s)))
    asked = [name for s in filter(is_placeholder, body) for name in sorted(names_bound(s))]
    return [name for name in asked if name not in typed]


def _is_literal(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)


def _take_outputs(notebook: Notebook, run: list[Cell], may_raise: set[str]) -> None:
    code = filter(is_code, notebook["cells"])
    for number, (cell, ran, shown) in enumerate(zip(code, run[::2], run[1::2], strict=True), 1):
        if (error := notes(ran).get("error")) and cell["source"] not in may_raise:
            where = grade_id(cell) or f"code cell {number}"
            raise PsetError(f"The solution fails in {where}: {error}")
        cell["outputs"] = safe_outputs(ran["outputs"] + shown["outputs"])
        cell["execution_count"] = number


def _tidied(cell: Cell) -> Cell:
    """An ordinary cell, with no `name = ...` line above the solution that fills it in."""
    metadata: dict[str, Any] = {}
    text = cell["source"]
    if grading(cell).get("solution"):
        metadata["tags"] = [WORKED]
        lines = text.split("\n")
        for statement in reversed(statements(text) if is_code(cell) else ()):
            if is_placeholder(statement):
                del lines[statement.lineno - 1 : statement.end_lineno]
        text = "\n".join(lines).strip("\n")
    return cell | {"source": text, "metadata": metadata}
