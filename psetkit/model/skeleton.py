"""An assignment as released: the trusted frame that each student's cells are put into."""

import ast
import copy
import re
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.model.code import imports, statements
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
    released_source,
    role,
)

SUMMARY_CALL = "selfcheck.summary()"
CHECK_LABEL = re.compile(r"""selfcheck\.question\(\s*["'](.+?)["']""")
HEADING = re.compile(r"^(#{1,6}) +(.+)$", re.MULTILINE)
STATED_POINTS = re.compile(r"[\s·,(—-]*\b(\d+(?:\.\d+)?) points?\b\)?")
BOLD_LEAD = re.compile(r"^\*\*(.+?)\*\*", re.MULTILINE)
_BESIDE_TESTS = {"ANSWERS", "DRAWS"}
_FENCED = re.compile(r"```.*?```", re.DOTALL)


@dataclass
class Skeleton:
    """One edition's released notebooks. `holders` is as in `PastEdition`."""

    notebooks: dict[str, Notebook]
    holders: list[str] = field(default_factory=list)

    @property
    def edition(self) -> Edition:
        """The givens, and the order of the options."""
        return Edition.of(next(iter(self.notebooks.values())))

    @property
    def modules(self) -> list[str]:
        """The `.py` files that students complete, by relative name."""
        return self._recorded("modules")

    @property
    def left_out(self) -> list[str]:
        """The grade ids of the source's cells that the release leaves out."""
        return self._recorded("left_out")

    @property
    def cells(self) -> list[Cell]:
        """The cells of every notebook."""
        return [cell for notebook in self.notebooks.values() for cell in notebook["cells"]]

    def imports(self) -> list[str]:
        """The modules that the instructor's code imports, in order."""
        code = filter(is_code, self.cells)
        return list(dict.fromkeys(name for cell in code for name in imports(cell["source"])))

    def _recorded(self, key: str) -> list[str]:
        metadata = next(iter(self.notebooks.values()))["metadata"]
        return list(metadata.get("psetkit", {}).get(key, ()))


def headings(cell: Cell) -> list[tuple[int, str]]:
    """The level and text of each heading in a prompt."""
    text = "" if is_code(cell) else _FENCED.sub("", cell["source"])
    return [(len(marks), title.strip()) for marks, title in HEADING.findall(text)]


def annotate(notebook: Notebook, masters: dict[str, str], tests: Path) -> Notebook:
    """Give released cells their roles and labels, and put back the tests that were hidden.

    `masters` holds cells' sources by grade id, as they were before anything was hidden.
    """
    language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise PsetError(f"psetkit runs Python notebooks, and this one is in {language}.")
    has_judge = any(tests.glob("test_*.py"))
    return _annotate(notebook, masters, has_judge)


def labels(notebook: Notebook) -> list[tuple[Cell, str]]:
    """Each cell with points, and its question's name, such as "1.4 (c)"."""
    annotated = _annotate(copy.deepcopy(notebook), {}, has_judge=True)["cells"]
    pairs = zip(notebook["cells"], annotated, strict=True)
    return [(cell, notes(twin)["label"]) for cell, twin in pairs if carries_points(cell)]


def _annotate(notebook: Notebook, masters: dict[str, str], has_judge: bool) -> Notebook:
    section = lead = ""
    for cell in notebook["cells"]:
        label = CHECK_LABEL.search(cell["source"])
        notes(cell)["role"] = _role(cell, judged=has_judge or label is not None)
        master = masters.get(grade_id(cell), cell["source"])
        if (role(cell) == Role.TEST or grading(cell).get("task")) and master != cell["source"]:
            notes(cell)["released"], cell["source"] = cell["source"], master
        if role(cell) == Role.PROMPT:
            text = released_source(cell)
            for _, title in headings(cell | {"source": text}):
                section, lead = STATED_POINTS.sub("", title), ""
            lead = "".join(BOLD_LEAD.findall(text)[:1]).rstrip(".:") or lead
        if carries_points(cell):
            notes(cell)["label"] = label[1] if label else lead or grade_id(cell)
            notes(cell)["section"], lead = section, ""
    return notebook


def _role(cell: Cell, judged: bool) -> Role:
    flags = grading(cell)
    if flags.get("solution"):
        return Role.ANSWER
    if not is_code(cell):
        return Role.PROMPT
    if flags.get("grade"):
        return Role.CHECK if judged else Role.TEST
    return Role.GIVEN if flags.get("locked") else Role.OPEN


def scoring_source(source: str) -> str:
    """A test file without its `ANSWERS` and `DRAWS`, on which no score depends."""
    body, lines = statements(source), source.split("\n")
    nodes = (node for statement in body for node in ast.walk(statement))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    starts = [0, *(statement.end_lineno or 0 for statement in body)]
    for start, statement in reversed(list(zip(starts, body, strict=False))):
        # A statement that shares a line with another stays, as does a name that the tests read.
        is_alone = start < statement.lineno and starts.count(statement.end_lineno or 0) == 1
        if is_alone and _assigned_name(statement) in _BESIDE_TESTS - read:
            del lines[start : statement.end_lineno]
    return "\n".join(lines)


def _assigned_name(statement: ast.stmt) -> str:
    """The name that a statement such as `NAME = …` or `NAME += …` sets, or else nothing."""
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return name
        case ast.AnnAssign(ast.Name(name)):
            return name
    return ""
