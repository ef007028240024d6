"""The instructor's cells that decide nothing: visible checks, and cells that only draw."""

import re
from dataclasses import dataclass
from functools import lru_cache

from psetkit.judge.lineage import analyse
from psetkit.model.notebook import Cell, Role, is_code, notes, role

# Code with one of these words may change how later cells behave.
_LASTING = re.compile(
    r"\b(import|global|del|random|\w*seed(?=\()|rc|rcParams|use|set_theme|savefig|open|chdir"
    r"|environ|sys|warnings|seterr|set_\w*options?)\b"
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
    found: dict[int, Idle] = {}
    needed: set[str] = set()
    for position, cell in code.items():
        untouched = role(cell) in (Role.CHECK, Role.GIVEN, Role.OPEN) and not notes(cell).get("own")
        if untouched and (idle := _idle(cell["source"], role(cell) == Role.CHECK)):
            found[position] = idle
            needed |= idle.uses
        else:
            needed.update(*(statement.reads for statement in analyse(cell["source"])))
    return {position: idle for position, idle in found.items() if not idle.binds & needed}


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
    # Whatever else a drawing calls must turn out to be a library, when `uses` is looked at.
    if (is_check and alters) or (not is_check and "plt" not in alters):
        return None
    # A visible check names the student's answers in quotes.
    quoted = frozenset(_QUOTED_NAME.findall(source)) - binds if is_check else frozenset()
    return Idle(binds, reads | quoted)
