"""The instructor's cells that decide nothing: visible checks, plots and demonstrations."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

from psetkit.judge.lineage import analyse
from psetkit.model.notebook import Cell, Role, is_code, notes, role

# Code with one of these words may change how later cells behave, or write a file for them.
_LASTING = re.compile(
    r"\b(import|global|del|random|\w*seed(?=\()|rc|rcParams|use|set_theme|savefig|open|chdir"
    r"|environ|sys|warnings|seterr|set_\w*options?|(save|dump|write|mkdir|makedirs)\w*(?=\()"
    r"|to_(csv|excel|feather|hdf|json|parquet|pickle|sql))\b"
)
_QUOTED_NAME = re.compile(r"""["']([^\W\d]\w*)["']""")
_SUMMARY = re.compile(r"selfcheck\.summary\([^;]*\)\s*")


@dataclass(frozen=True)
class Idle:
    """A cell that need not run, provided that using the names in `uses` leaves no trace."""

    binds: frozenset[str]
    uses: frozenset[str]


def idle_cells(cells: list[Cell]) -> dict[int, Idle]:
    """By position, the untouched cells whose names no other cell reads."""
    code = {position: cell for position, cell in enumerate(cells) if is_code(cell)}
    if any(notes(cell).get("own") and "selfcheck" in cell["source"] for cell in code.values()):
        return {}  # The student may be asking how the visible checks went.
    candidates: dict[int, Idle] = {}
    needed: set[str] = set()
    for position, cell in code.items():
        untouched = role(cell) in (Role.CHECK, Role.GIVEN, Role.OPEN) and not notes(cell).get("own")
        if untouched and (idle := _idle(cell["source"], role(cell) == Role.CHECK)):
            candidates[position] = idle
        else:
            needed.update(*(statement.reads for statement in analyse(cell["source"])))
    found = {}
    for position, idle in reversed(candidates.items()):
        if not idle.binds & needed:
            found[position] = idle
        needed |= idle.uses
    return found


def is_summary(cell: Cell) -> bool:
    """Whether the cell only sums up the visible checks, which the findings have replaced."""
    body = analyse(cell["source"])
    return role(cell) == Role.GIVEN and len(body) == 1 and bool(_SUMMARY.fullmatch(cell["source"]))


@lru_cache(maxsize=512)
def _idle(source: str, is_check: bool) -> Idle | None:
    body = analyse(source)
    binds = frozenset().union(*(statement.binds for statement in body))
    reads = frozenset().union(*(statement.reads for statement in body)) - binds
    alters = set().union(*(statement.alters for statement in body)) - binds
    if _LASTING.search(source) or "get_ipython" in reads:
        return None
    # Whatever else such a cell calls must turn out to be a library, when `uses` is looked at.
    only_shows = "plt" in alters or (len(body) == 1 and _is_demonstration(body[0].node))
    if alters if is_check else not only_shows:
        return None
    # A visible check names the student's answers in quotes.
    quoted = frozenset(_QUOTED_NAME.findall(source)) - binds if is_check else frozenset()
    return Idle(binds, reads | quoted)


def _is_demonstration(statement: ast.stmt) -> bool:
    """Whether this is `with once_answered(…):`, by which an author says that it only shows."""
    match statement:
        case ast.With([ast.withitem(ast.Call(ast.Name(name) | ast.Attribute(attr=name)))]):
            return name == "once_answered"
    return False
