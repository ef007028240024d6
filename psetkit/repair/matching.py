"""Which released cell, if any, each submitted cell stands for."""

import ast
import copy
from collections import Counter
from collections.abc import Callable
from itertools import groupby, pairwise

from psetkit.model.code import names_defined, statements
from psetkit.model.notebook import (
    Cell,
    Role,
    grade_id,
    is_code,
    released_source,
    role,
    squeeze,
)
from psetkit.repair.reading import Piece

# Shorter texts, such as a stub, could be any of several cells.
_OPENING_LENGTH = 40


def is_untouched(piece: Piece, cell: Cell) -> bool:
    """Whether the piece is empty, or is the released cell but for spacing that means nothing."""
    if piece.source == (released := released_source(cell)):
        return True
    if piece.text != squeeze(released):
        return not piece.text
    # In code, indentation and the spaces within quotes do mean something.
    return not (is_code(cell) and piece.is_code) or _meaning(piece.source) == _meaning(released)


def _meaning(source: str) -> list[str]:
    tree = copy.deepcopy(ast.Module(statements(source), []))
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str()) as docstring):
                docstring.value = ""  # Formatters indent these anew.
    return list(map(ast.dump, tree.body))


def match(pieces: list[Piece], cells: list[Cell]) -> dict[Piece, int]:
    """By piece, the index of its released cell. The surest evidence is used first."""
    places: dict[Piece, int] = {}

    def by_key(of_cell: Callable[[Cell], str], of_piece: Callable[[Piece], str]) -> None:
        index: dict[str, int | None] = {}
        for position, cell in enumerate(cells):
            key = of_cell(cell)
            index[key] = None if key in index else position
        for piece in pieces:
            key = "" if piece in places else of_piece(piece)
            if key and (found := index.get(key)) is not None:
                places[piece] = found

    by_key(grade_id, lambda piece: piece.grade_id)
    by_key(lambda cell: squeeze(released_source(cell)), lambda piece: piece.text)
    by_key(lambda cell: cell.get("id", ""), lambda piece: piece.cell_id)
    _free_distant_copies(pieces, cells, places)
    if len(set(places.values())) < len(cells):
        _match_edited(pieces, cells, places)
        _match_answers(pieces, cells, places)
    return places


def _free_distant_copies(pieces: list[Piece], cells: list[Cell], places: dict[Piece, int]) -> None:
    """An answer cell pasted elsewhere and rewritten belongs where it is, whatever its label."""
    runs = [(i, list(run)) for i, run in groupby(filter(places.__contains__, pieces), places.get)]
    counts = Counter(index for index, _ in runs)
    homes: dict[int | None, list[Piece]] = {}
    for (previous, _), (index, run) in pairwise([(-1, []), *runs]):
        if index not in homes or (index is not None and previous == index - 1):
            homes[index] = run
    for index, run in runs:
        cell = cells[index or 0]
        if counts[index] > 1 and run is not homes[index] and role(cell) == Role.ANSWER:
            if all(is_untouched(piece, cell) for piece in homes[index]):
                continue
            for piece in run:
                if not is_untouched(piece, cell):
                    del places[piece]
                    piece.grade_id = ""


def _vacant(cells: list[Cell], places: dict[Piece, int]) -> list[tuple[int, Cell]]:
    taken = set(places.values())
    return [(index, cell) for index, cell in enumerate(cells) if index not in taken]


def _match_edited(pieces: list[Piece], cells: list[Cell], places: dict[Piece, int]) -> None:
    """The instructor's cells that were typed into, known by how they open."""
    for index, cell in _vacant(cells, places):
        text = squeeze(released_source(cell))
        if role(cell) == Role.ANSWER or not text:
            continue
        for piece in _candidates(pieces, places, index):
            if piece.is_code == is_code(cell) and piece.text.startswith(text[:_OPENING_LENGTH]):
                places[piece] = index
                break


def _match_answers(pieces: list[Piece], cells: list[Cell], places: dict[Piece, int]) -> None:
    """Answers that have lost their ids, known by the names they define or else by position."""
    # Answers go first, lest a scratch cell be taken for an open one and cut an answer off.
    passes = [(True, Role.ANSWER), (True, Role.OPEN), (False, Role.ANSWER), (False, Role.OPEN)]
    for by_name, wanted_role in passes:
        for index, cell in _vacant(cells, places):
            if role(cell) != wanted_role:
                continue
            candidates = [
                p for p in _candidates(pieces, places, index) if p.is_code == is_code(cell)
            ]
            if by_name:
                wanted = names_defined(cell["source"]) if is_code(cell) else frozenset()
                candidates = [p for p in candidates if wanted & names_defined(p.source)]
            elif not _position_tells(cells, places, index):
                continue
            if candidates:
                places[candidates[0]] = index


def _position_tells(cells: list[Cell], places: dict[Piece, int], index: int) -> bool:
    """Whether a cell has a placed neighbour, or is the only written answer in its gap."""
    taken = set(places.values())
    if {index - 1, index + 1} & taken:
        return True
    before = max((place for place in taken if place < index), default=-1)
    after = min((place for place in taken if place > index), default=len(cells))
    gap = range(before + 1, after)
    return [n for n in gap if role(cells[n]) == Role.ANSWER and not is_code(cells[n])] == [index]


def _candidates(pieces: list[Piece], places: dict[Piece, int], index: int) -> list[Piece]:
    """The unplaced pieces that lie between this cell's nearest placed neighbours."""
    before = max((place for place in places.values() if place < index), default=-1)
    current, found = -1, []
    for piece in pieces:
        if piece in places:
            current = places[piece]
        elif current == before and not piece.grade_id and not piece.was_released:
            found.append(piece)
    return found
