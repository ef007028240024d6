"""The students' copy of a notebook, made by nbgrader's own steps."""

import copy
import logging
import re
from dataclasses import dataclass
from itertools import dropwhile

from nbformat import v4
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from psetkit.authoring.render import render
from psetkit.authoring.roles import Tag, forget_notes, tags
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.model.code import imports, is_placeholder, statements
from psetkit.model.edition import Edition
from psetkit.model.notebook import (
    Cell,
    Notebook,
    Role,
    carries_points,
    grade_id,
    grading,
    is_code,
    notes,
    role,
    seal,
)
from psetkit.model.skeleton import CHECK_LABEL, SUMMARY_CALL, annotate

_FIND_HANDOUT = """\
# If a module is not found, open this notebook in the unzipped handout, or on Colab upload
# {assignment}-handout.zip. Then restart the kernel. Don't pip install the course's own packages.
import sys
from pathlib import Path

sys.path[:0] = [f"{{path}}/{assignment}" for path in Path().glob("{assignment}-handout*.zip")]

"""
_silent = logging.Logger("psetkit.silent", logging.CRITICAL)


@dataclass
class Built:
    """One notebook at each stage on its way to students."""

    solution: Notebook
    master: Notebook  # without solutions
    tagged: Notebook  # without hidden tests either
    released: Notebook  # without claims and the author's tags either

    def solutions(self) -> dict[str, str]:
        """By grade id, each cell's source with its solution."""
        return {grade_id(cell): cell["source"] for cell in self.solution["cells"]}

    def masters(self) -> dict[str, str]:
        """By grade id, each cell's source with its hidden tests."""
        return {grade_id(cell): cell["source"] for cell in self.master["cells"]}


class _ClearSolutions(ClearSolutions):
    def _replace_solution_region(self, cell: Cell, language: str) -> bool:
        """Where `name = ...` already shows what to fill in, a stub would only be in the way."""
        removed = 0
        if is_code(cell) and any(map(is_placeholder, statements(cell["source"]))):
            begin, end = map(
                re.escape, (self.begin_solution_delimeter, self.end_solution_delimeter)
            )
            region = re.compile(rf"^#[^\n]*{begin}.*?{end}[^\n]*\n?", re.DOTALL | re.MULTILINE)
            source, removed = region.subn("", cell["source"])
            cell["source"] = source.rstrip()
        return bool(super()._replace_solution_region(cell, language) or removed)


def build_notebooks(source: Source, edition: Edition) -> dict[str, Built]:
    """Each of the source's notebooks in this edition."""
    return {
        name: _build(source.course, source.assignment, name, render(notebook, edition))
        for name, notebook in source.notebooks.items()
    }


def stub_module(source: Source, text: str) -> str:
    """A module's text with a stub in place of each solution."""
    cell = v4.new_code_cell(text)
    _ClearSolutions(config=source.course.config)._replace_solution_region(cell, "python")
    return f"{cell['source'].rstrip()}\n"


def _build(course: Course, assignment: str, name: str, notebook: Notebook) -> Built:
    _find_handout(course, assignment, notebook)
    _list_questions(course, assignment, name, notebook)
    resources = {
        "nbgrader": {"assignment": assignment, "notebook": name},
        "metadata": {"path": str(course.source(assignment))},
    }
    solution = master = notebook
    for listed in GenerateAssignment(course.directory, config=course.config).preprocessors:
        kind = import_item(listed) if isinstance(listed, str) else listed
        if kind is SaveCells:
            master = copy.deepcopy(notebook)
            continue
        if kind is ClearSolutions:
            solution, kind = copy.deepcopy(notebook), _ClearSolutions
        try:
            notebook, resources = kind(config=course.config, log=_silent)(notebook, resources)
        except Exception as error:
            cause = getattr(error.__context__, "message", error)
            raise PsetError(f"{name}.ipynb: {cause}") from None
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        _finish(cell)
    released = copy.deepcopy(notebook)
    released["cells"] = [cell for cell in released["cells"] if Tag.CLAIM not in tags(cell)]
    for cell in released["cells"]:
        forget_notes(cell)
    _let_run_all_finish(list(filter(is_code, released["cells"])))
    return Built(solution, master, notebook, released)


def _find_handout(course: Course, assignment: str, notebook: Notebook) -> None:
    """Let the first import of the course's own packages find them in the handout's zip."""
    ours = {"psetkit", *course.settings.handout_packages}
    for cell in filter(is_code, notebook["cells"]):
        if "-handout" in cell["source"]:
            return  # The author has seen to it.
        if any(module.partition(".")[0] in ours for module in imports(cell["source"])):
            can_take_lines = (
                not cell["source"].startswith("%%") and "__future__" not in cell["source"]
            )
            if can_take_lines and Tag.CLAIM not in tags(cell) and not grading(cell).get("solution"):
                cell["source"] = _FIND_HANDOUT.format(assignment=assignment) + cell["source"]
                return


def _finish(cell: Cell) -> None:
    cell["metadata"].pop("execution", None)
    # A picture pasted into a model answer outlives the answer's text.
    for picture in list(cell.get("attachments", ())):
        if grading(cell).get("solution") and picture not in cell["source"]:
            del cell["attachments"][picture]
    if not is_code(cell) and not grading(cell).get("solution"):
        notes(cell)["seal"] = seal(cell["source"])


def _let_run_all_finish(code: list[Cell]) -> None:
    """Let "Run all" carry on past an unanswered question, down to the summary."""
    if any(CHECK_LABEL.search(cell["source"]) for cell in code):
        for cell in dropwhile(
            lambda c: not (grading(c).get("solution") or carries_points(c)), code
        ):
            cell["metadata"]["tags"] = sorted({*tags(cell), "raises-exception"})


def _list_questions(course: Course, assignment: str, name: str, notebook: Notebook) -> None:
    cells = annotate(copy.deepcopy(notebook), {}, course.tests(assignment))["cells"]
    questions = [label for c in cells if is_code(c) for label in CHECK_LABEL.findall(c["source"])]
    prose = (cell for cell in cells if role(cell) == Role.ANSWER and not is_code(cell))
    written = {grade_id(cell): notes(cell).get("label", "") for cell in prose}
    rows = [", ".join(map(repr, questions[at : at + 7])) for at in range(0, len(questions), 7)]
    listed = "".join(f"        {row},\n" for row in rows)
    arguments = f"    [\n{listed}    ],\n    {written!r},\n    {name + '.ipynb'!r},\n"
    for cell in filter(is_code, notebook["cells"]):
        cell["source"] = cell["source"].replace(SUMMARY_CALL, f"selfcheck.summary(\n{arguments})")
