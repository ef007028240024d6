"""Notebooks as plain JSON, and the part that each cell plays."""

import ast
import json
import warnings
import zlib
from enum import StrEnum
from functools import lru_cache
from typing import Any, TypedDict

Cell = dict[str, Any]
Notebook = dict[str, Any]


class Role(StrEnum):
    """Kept in an autograded cell's `metadata.psetkit.role`."""

    PROMPT = "prompt"  # the instructor's text
    GIVEN = "given"  # the instructor's locked code
    OPEN = "open"  # released code that the student may change
    ANSWER = "answer"  # a solution cell, code or prose
    ADDED = "added"  # a cell of the student's own
    CHECK = "check"  # a grade cell that the judge scores; it holds visible checks only
    TEST = "test"  # a grade cell with its tests inside, as in stock nbgrader
    RUBRIC = "rubric"  # for the TA's eyes only
    NOTICE = "notice"  # repairs and flags, for the TA


# The functional form, since `for` is a keyword.
CellNotes = TypedDict(
    "CellNotes",
    {
        "role": Role,
        "seal": str,  # on a released prompt: see `seal`
        "label": str,  # on a cell with points: the question's name, such as "1.4 (c)"
        "section": str,  # on a cell with points: the heading above it
        "released": str,  # the source that students got, where the cell's own has hidden tests
        "own": bool,  # the student wrote or changed this cell
        "blank": bool,  # an answer that was surely left empty
        "run": str,  # the code to run, where repair made it differ from the code that is shown
        "error": str,  # what running the cell raised
        "typed": str,  # the student's Markdown, where the source has become safe HTML
        "for": str,  # on a rubric: the grade id of its answer
    },
    total=False,
)


def parse_notebook(content: bytes) -> Notebook:
    """A trusted notebook, with each cell's source as one string."""
    notebook: Notebook = json.loads(content)
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def dump_notebook(notebook: Notebook) -> bytes:
    return json.dumps(notebook).encode()


def new_cell(cell_type: str, source: str, role: Role) -> Cell:
    cell: Cell = {"cell_type": cell_type, "source": source, "metadata": {"psetkit": {"role": role}}}
    if cell_type == "code":
        cell |= {"outputs": [], "execution_count": None}
    return cell


def grading(cell: Cell) -> dict[str, Any]:
    """The cell's nbgrader metadata, empty for an ordinary cell."""
    return cell["metadata"].get("nbgrader") or {}


def grade_id(cell: Cell) -> str:
    return str(grading(cell).get("grade_id", ""))


def carries_points(cell: Cell) -> bool:
    return bool(grading(cell).get("grade") or grading(cell).get("task"))


def points_by_cell(notebooks: dict[str, Notebook]) -> dict[tuple[str, str], float]:
    """By notebook name and grade id."""
    return {
        (name, grade_id(cell)): float(grading(cell)["points"])
        for name, notebook in notebooks.items()
        for cell in filter(carries_points, notebook["cells"])
    }


def notes(cell: Cell) -> CellNotes:
    """What psetkit keeps in a cell's `metadata.psetkit`."""
    kept: CellNotes = cell["metadata"].setdefault("psetkit", {})
    return kept


def released_source(cell: Cell) -> str:
    """The cell as students were given it, without its hidden tests."""
    return str(notes(cell).get("released", cell["source"]))


def role(cell: Cell) -> Role:
    return Role(notes(cell)["role"])


def is_code(cell: Cell) -> bool:
    return bool(cell["cell_type"] == "code")


def squeeze(source: str) -> str:
    """Text without the white space that editors and formatters change."""
    return "".join(source.split())


def seal(source: str) -> str:
    """Kept on a released prompt, so that it is known for the instructor's after any later edit."""
    return f"{zlib.crc32(squeeze(source).encode()):08x}"


@lru_cache(maxsize=512)
def statements(source: str) -> list[ast.stmt]:
    """A cell's top-level statements, or none if it is not Python. Magics are passed over."""
    lines = source.split("\n")
    plain = "\n".join("" if line.startswith(("%", "!")) else line for line in lines)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(plain).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def names_bound(*body: ast.AST) -> set[str]:
    """The global names that these statements define."""
    names: set[str] = set()
    pending = list(body)
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, asname):
                names.add(asname or name.partition(".")[0])
            case ast.Name(name, ast.Store()):
                names.add(name)
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                pending.extend(ast.iter_child_nodes(node))
    return names


def is_placeholder(statement: ast.stmt) -> bool:
    """`name = ...`, which a student fills in."""
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Constant) and value.value is ...


@lru_cache(maxsize=1024)
def names_defined(source: str) -> frozenset[str]:
    return frozenset(names_bound(*statements(source)))


def imports(source: str) -> list[str]:
    """The modules that this code imports. In `from a import b`, `a.b` may be one."""
    found = []
    body = statements(source) if "import" in source else []
    for node in (node for statement in body for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return found


def statement_text(source: str, statement: ast.stmt) -> str:
    """The whole lines of a statement, with its decorators."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return "\n".join(source.split("\n")[first - 1 : statement.end_lineno])
