"""Which global names a piece of code needs from the code before it."""

import ast
import symtable
from collections.abc import Iterator

from psetkit.model.notebook import Cell, is_code, names_defined, statements


def names_read(source: str) -> set[str]:
    """The global names that this code reads, also from inside its functions."""

    def read_in(table: symtable.SymbolTable) -> Iterator[str]:
        yield from (
            s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()
        )
        for inner in table.get_children():
            yield from read_in(inner)

    try:
        plain = "\n".join(map(ast.unparse, statements(source)))
        return set(read_in(symtable.symtable(plain, "<cell>", "exec")))
    except SyntaxError:
        return set()


def needed_by(cell: Cell) -> set[str]:
    """The names that a cell reads and does not define."""
    return names_read(cell["source"]) - defined_by(cell) if is_code(cell) else set()


def defined_by(*cells: Cell) -> set[str]:
    """The names that these cells define."""
    return {name for cell in cells if is_code(cell) for name in names_defined(cell["source"])}
