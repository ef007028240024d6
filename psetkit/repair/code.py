"""Mending code: split cells, answers in read-only cells, and stubs that would undo an answer."""

from psetkit.model.code import is_stub, names_bound, names_defined, statement_text, statements
from psetkit.model.notebook import Cell, released_source
from psetkit.repair.reading import Piece


def rejoin(pieces: list[Piece]) -> list[Piece]:
    """Join the halves of a cell that was split inside a function or a bracket."""
    joined: list[Piece] = []
    for piece in pieces:
        opening = piece.source.lstrip("\n")[:1]
        is_half = opening.isspace() or not (opening == "#" or statements(piece.source))
        follows_code = joined and joined[-1].is_code and piece.is_code
        if follows_code and is_half and statements(f"{joined[-1].source}\n{piece.source}"):
            joined[-1].source += f"\n{piece.source}"
            continue
        joined.append(piece)
    return joined


def new_definitions(piece: Piece, locked: Cell) -> str:
    """Imports and answers typed into a read-only cell, which Colab and VS Code allow."""
    taken = names_defined(released_source(locked))
    kept = [s for s in statements(piece.source) if (new := names_bound(s)) and not new & taken]
    return "\n".join(statement_text(piece.source, statement) for statement in kept)


def without_stubs(source: str, answered: set[str]) -> str:
    """The cell, less the stubs for names that the student has already defined."""
    if "..." not in source and "NotImplementedError" not in source:
        return source
    lines, answered = source.split("\n"), set(answered)
    for statement in statements(source):
        names = names_bound(statement)
        if not is_stub(statement):
            answered |= names
        elif names & answered:
            span = range(statement.lineno - 1, statement.end_lineno or statement.lineno)
            lines[span.start : span.stop] = [""] * len(span)
    return "\n".join(lines)
