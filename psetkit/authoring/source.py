"""An assignment's source: its notebooks, and the modules that students complete."""

from collections.abc import Sequence
from pathlib import Path

import nbformat

from psetkit.authoring.leave_out import leave_out
from psetkit.authoring.markers import Markers
from psetkit.authoring.names import defined_by
from psetkit.authoring.outline import find_question
from psetkit.authoring.points import fill_points, quote_figures, wrong_figures
from psetkit.authoring.render import source_edition
from psetkit.authoring.roles import NUMBER, Tag, read_roles, tags
from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.course.releases import support_files
from psetkit.model.notebook import Cell, Notebook, carries_points, grade_id, grading


class Source:
    """A set with its roles read, its points filled in, and the left-out questions taken away.

    `edition` keeps the givens of left-out questions, so that tests and draws need no edit.
    `only` names the questions to keep, where an author is proving just those.
    """

    def __init__(self, course: Course, assignment: str, only: Sequence[str] = ()) -> None:
        self.course, self.assignment = course, assignment
        self.only, self.markers = only, Markers(course.config)
        self.notebooks = _read_notebooks(course.source(assignment))
        self.edition = source_edition(self.notebooks.values())
        self.support = support_files(course, course.source(assignment))
        self.modules = self._read_modules()
        # An ordinary assignment's prompts are its author's own affair.
        judged = any(course.tests(assignment).glob("test_*.py"))
        self.wrong_figures = list(wrong_figures(self.notebooks)) if judged else []
        self.left_out: list[Cell] = []
        if only:
            self._keep_only(only)
        else:
            self._leave_out(course.settings.leave_out.get(assignment, []))
        fill_points(self.notebooks, self.left_out)
        recorded = {
            "left_out": [grade_id(cell) for cell in self.left_out if carries_points(cell)],
            "modules": list(self.modules),
        }
        for notebook in self.notebooks.values():
            notebook["metadata"].pop("psetkit", None)
            if any(recorded.values()):
                notebook["metadata"]["psetkit"] = dict(recorded)

    @property
    def cells(self) -> list[Cell]:
        """The cells that stay, of every notebook."""
        return [cell for notebook in self.notebooks.values() for cell in notebook["cells"]]

    @property
    def missing_names(self) -> set[str]:
        """The names that only left-out cells define."""
        return defined_by(*self.left_out) - defined_by(*self.cells)

    def _read_modules(self) -> dict[str, str]:
        begin = self.markers.solution[0].encode()
        modules = {}
        for name, path in self.support.items():
            if path.suffix == ".py" and begin in path.read_bytes():
                try:
                    modules[name] = path.read_text("utf-8-sig")
                except UnicodeDecodeError:
                    raise PsetError(
                        f"{path} holds solutions, and must be saved as UTF-8."
                    ) from None
        return modules

    def _find(self, names: Sequence[str]) -> list[Cell]:
        return [cell for name in names for cell in find_question(self.notebooks.values(), name)]

    def _leave_out(self, names: list[str]) -> None:
        if not names:
            return
        try:
            questions = self._find(names)
            quote_figures(self.notebooks)
            for notebook in self.notebooks.values():
                self.left_out += leave_out(notebook, questions, keep_answers=False)
        except PsetError as error:
            raise PsetError(f"c.PsetKit.leave_out for {self.assignment}: {error}") from None

    def _keep_only(self, names: Sequence[str]) -> None:
        kept = set(map(id, self._find(names)))
        others = [cell for cell in self.cells if carries_points(cell) and id(cell) not in kept]
        for notebook in self.notebooks.values():
            self.left_out += leave_out(notebook, others, keep_answers=True)
        # An earlier answer that these questions need is supplied to them.
        for cell in self.left_out:
            if grading(cell).get("solution"):
                cell["source"] = self.markers.without(cell["source"])
                cell["metadata"]["tags"] = [*tags(cell), str(Tag.SHOWS_SOLUTION)]
                grading(cell).update(solution=False, locked=True)


def _read_notebooks(folder: Path) -> dict[str, Notebook]:
    notebooks = {}
    for path in sorted(folder.glob("[!.]*.ipynb")):
        try:
            notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise PsetError(f"{path} is not a valid notebook: {error}") from None
        for number, cell in enumerate(notebook["cells"], 1):
            cell["metadata"][NUMBER] = number
        notebooks[path.stem] = read_roles(notebook, path.name)
    if not notebooks:
        raise PsetError(f"There is no notebook in {folder}.")
    return notebooks
