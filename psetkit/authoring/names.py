"""Which global names a cell defines, and which it needs from the cells before it."""

from psetkit.model.code import names_defined, names_read, statements
from psetkit.model.notebook import Cell, is_code


def names_needed(code: str) -> set[str]:
    """The names that this code reads and does not define."""
    return {name for s in statements(code) for name in names_read(s)} - names_defined(code)


def needed_by(cell: Cell) -> set[str]:
    """The names that a cell reads and does not define."""
    return names_needed(cell["source"]) if is_code(cell) else set()


def defined_by(*cells: Cell) -> set[str]:
    """The names that these cells define."""
    return {name for cell in cells if is_code(cell) for name in names_defined(cell["source"])}
