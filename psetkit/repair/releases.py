"""Telling what the instructor changed after a notebook was handed out from what the student did."""

from psetkit.model.notebook import Cell, Role, carries_points, grade_id, notes, role
from psetkit.repair.matching import is_untouched
from psetkit.repair.reading import Piece


def is_earlier_release(pieces: list[Piece], cells: list[Cell], places: dict[Piece, int]) -> bool:
    """Whether a read-only cell is just as it was handed out, yet not as it is released now."""
    return any(
        piece not in places or not is_untouched(piece, cells[places[piece]])
        for piece in pieces
        if piece.is_intact
    )


def absent_questions(cells: list[Cell], found: set[int]) -> dict[int, range]:
    """By the position of its last cell, each question of which not one cell was handed in."""
    absent, start = {}, 0
    for position, cell in enumerate(cells):
        if not carries_points(cell):
            continue
        span = range(start, position + 1)
        answer = next((n for n in span if role(cells[n]) == Role.ANSWER), None)
        if answer is not None and found.isdisjoint(span[answer - start :]):
            absent[position] = span
        elif answer is None and position not in found and start - 1 in absent:
            absent[position] = span  # A second check on the same answer.
        start = position + 1
    return absent


def was_handed_out(question: Cell, pieces: list[Piece]) -> bool:
    """Whether the student's own release names this question, as its closing summary would."""
    names = [
        f"{q}{name}{q}" for name in (notes(question)["label"], grade_id(question)) for q in "'\""
    ]
    return any(name in piece.source for piece in pieces if piece.is_intact for name in names)
