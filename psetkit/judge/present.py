"""The autograded notebook, as a TA sees it in the Formgrader."""

from pathlib import Path

from psetkit.model.notebook import Cell, Notebook, Role, grade_id, is_code, new_cell, notes, role
from psetkit.model.result import CellResult, NotebookResult
from psetkit.safehtml.images import ImageFiles
from psetkit.safehtml.inert import make_inert


def present(
    notebook: Notebook, result: NotebookResult, rubrics: dict[str, str], files: dict[str, Path]
) -> Notebook:
    """Add findings, rubrics and notices, and make all that the student wrote or printed inert."""
    by_id = {cell.id: cell for cell in result.cells}
    cells, images = [], ImageFiles(files)
    if notices := [*(f"FLAG: {flag.text}" for flag in result.flags), *result.repairs]:
        # Indented, so that a file's name is shown as text.
        lines = "\n".join(f"    {' '.join(notice.split())}" for notice in notices)
        cells.append(new_cell("markdown", f"**From the grader**\n\n{lines}", Role.NOTICE))
    for cell in notebook["cells"]:
        if is_code(cell) or notes(cell).get("own"):
            make_inert(cell, images)
        if role(cell) == Role.CHECK:
            cell["outputs"] = [_findings_output(by_id[grade_id(cell)])]
        cells.append(cell)
    return notebook | {"cells": with_rubrics(cells, rubrics), "nbformat": 4, "nbformat_minor": 5}


def with_rubrics(cells: list[Cell], rubrics: dict[str, str]) -> list[Cell]:
    """The cells with each rubric below its answer, in place of any that they had, and new ids."""
    shown = []
    for cell in cells:
        if notes(cell).get("role") != Role.RUBRIC:
            shown.append(cell)
        if rubric := rubrics.get(grade_id(cell)):
            shown.append(new_cell("markdown", f"**Rubric**\n\n{rubric}", Role.RUBRIC))
    for number, cell in enumerate(shown):
        cell["id"] = f"cell-{number}"
    return shown


def _findings_output(result: CellResult) -> Cell:
    lines = [
        f"{'✓' if f.earned == f.points else '✗'} {f.earned:.3g}/{f.points:.3g}  {f.title}"
        + (f"\n    {f.message}" if f.message else "")
        for f in result.findings
    ]
    return {"output_type": "stream", "name": "stdout", "text": "\n".join(lines)}
