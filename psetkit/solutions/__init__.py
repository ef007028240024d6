"""The released edition's worked solutions, as a notebook and as a page."""

from pathlib import Path

import nbformat

from psetkit.authoring.converters import refuse_unsupported, with_hooks
from psetkit.authoring.source import Source
from psetkit.base.files import fill_folder, write_whole
from psetkit.course import Course
from psetkit.course.releases import support_files
from psetkit.model.notebook import Notebook
from psetkit.pages.cells import CellRenderer
from psetkit.pages.page import render_page
from psetkit.solutions.worked import WORKED, worked_solutions


def write_solutions(course: Course, assignment: str) -> list[Path]:
    """Write the page and the notebooks to `exports/`. Returns the files."""
    notebooks, _ = worked_solutions(Source(course, assignment))
    render = CellRenderer(course.release(assignment))
    cells = [
        [(render(cell), WORKED in cell["metadata"].get("tags", ())) for cell in notebook["cells"]]
        for notebook in notebooks.values()
    ]
    page = render_page("solutions", assignment=assignment, notebooks=cells)
    files = {f"{assignment}-solutions.html": page}
    for name, notebook in notebooks.items():
        stem = assignment if len(notebooks) == 1 else f"{assignment}-{name}"
        files[f"{stem}-solutions.ipynb"] = _as_bytes(notebook)
    for name, content in files.items():
        write_whole(course.exports(assignment) / name, content)
    return [course.exports(assignment) / name for name in files]


def write_solution_folder(course: Course, assignment: str) -> Path:
    """Fill nbgrader's `solution/` with the notebooks, and the files that they need to run."""
    refuse_unsupported(course, "GenerateSolution")
    directory = course.directory
    folder = Path(directory.format_path(directory.solution_directory, ".", assignment))
    with with_hooks(course, "GenerateSolution", assignment):
        notebooks, modules = worked_solutions(Source(course, assignment))
        written = {f"{name}.ipynb": _as_bytes(notebook) for name, notebook in notebooks.items()}
        fill_folder(folder, support_files(course, course.release(assignment)) | modules | written)
    return folder


def _as_bytes(notebook: Notebook) -> bytes:
    return f"{nbformat.writes(nbformat.from_dict(notebook))}\n".encode()
