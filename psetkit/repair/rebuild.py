"""Assembling one notebook: the skeleton's cells and order, with the student's work in it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from psetkit.base.text import listed
from psetkit.model.code import names_defined
from psetkit.model.notebook import (
    Cell,
    Notebook,
    Role,
    carries_points,
    grade_id,
    is_code,
    new_cell,
    notes,
    released_source,
    role,
    squeeze,
)
from psetkit.model.result import Flag
from psetkit.repair.code import new_definitions, rejoin, without_stubs
from psetkit.repair.matching import is_untouched, match
from psetkit.repair.prose import as_markdown, is_prose, typed_into
from psetkit.repair.reading import Piece
from psetkit.repair.releases import absent_questions, is_earlier_release, was_handed_out

_NAMED_AT_MOST = 4
_MISSING_CELLS = "Missing cells were put back"
_NEW_CELLS = "Cells of the latest release that your copy lacks were put in"


@dataclass
class Repaired:
    """`work` is what the student wrote; `likeness` is the share of released cells found."""

    notebook: Notebook
    repairs: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    work: frozenset[str] = frozenset()
    likeness: float = 0.0
    unreadable: bool = False
    file: str = ""  # the submitted file that it was made from


def rebuild(pieces: list[Piece], skeleton: Notebook) -> Repaired:
    """The released notebook with the work of these submitted cells in it."""
    return _Builder(pieces, skeleton).build()


class _Builder:
    def __init__(self, pieces: list[Piece], skeleton: Notebook) -> None:
        self.skeleton = skeleton
        self.released: list[Cell] = skeleton["cells"]
        self.places = match(pieces, self.released)
        self.pieces = pieces
        self.is_earlier_release = is_earlier_release(pieces, self.released, self.places)
        self.cells: list[Cell] = []
        self.done: defaultdict[str, list[str]] = defaultdict(list)
        self.stray_prose = False
        # By released cell: the pieces that stand for it, then the student's own that follow them.
        self.groups: defaultdict[int, list[Piece]] = defaultdict(list)
        self._group(pieces)

    def build(self) -> Repaired:
        self._gather_prose()
        self._add_own(self.groups[-1])
        absent = absent_questions(self.released, set(self.places.values()))
        unseen = {index for span in absent.values() for index in span}
        fresh = _freshly_saved(self.pieces)
        for index, released in enumerate(self.released):
            metadata = released["metadata"] | {"psetkit": dict(notes(released))}
            cell = released | {"metadata": metadata}
            group = self.groups[index]
            found = [piece for piece in group if self.places.get(piece) == index]
            may_show = role(cell) in (Role.GIVEN, Role.OPEN) and len(found) == 1
            if may_show and found[0] in fresh and is_untouched(found[0], cell):
                notes(cell)["saved"] = found[0].saved
            if not found and role(cell) != Role.PROMPT and index not in unseen:
                self._note(_NEW_CELLS if self.is_earlier_release else _MISSING_CELLS, index)
            elif len(found) > 1 and role(cell) != Role.PROMPT:
                self._note("Cells that were split or copied were put together", index)
            if role(cell) == Role.ANSWER and not is_code(cell):
                self._add_written(cell, group, found)
            elif role(cell) in (Role.ANSWER, Role.OPEN):
                self._add_code(cell, group, found, index)
            else:
                self._add_locked(cell, group, found, index)
        self._disarm_stubs()
        flags = self._settle_blanks() + self._tell_of_absent(list(absent))
        own = (c for c in self.cells if notes(c).get("own"))
        return Repaired(
            self.skeleton | {"cells": self.cells},
            [f"{action}{_listing(names)}." for action, names in self.done.items()],
            flags,
            work=frozenset(squeeze(cell["source"]) for cell in own),
            likeness=len(set(self.places.values())) / max(len(self.released), 1),
        )

    def _note(self, action: str, index: int | None = None) -> None:
        names = self.done[action]
        if index is not None:
            ahead = (notes(c)["label"] for c in self.released[index:] if carries_points(c))
            names.append(next(ahead, "the end"))

    def _tell_of_absent(self, questions: list[int]) -> list[Flag]:
        """Say which whole questions are missing. A TA decides on one that the student never saw."""
        flags = []
        for cell in (self.released[index] for index in questions):
            label = notes(cell)["label"]
            if was_handed_out(cell, self.pieces):
                self.done[_MISSING_CELLS].append(label)
            elif self.is_earlier_release:
                self.done["A question was added after you were given the notebook"].append(label)
                text = f"{label} was added after this notebook was handed out."
                flags.append(Flag("Added question", text, grade_id(cell)))
            else:
                self.done["A question is not in your copy, and may have been added since"].append(
                    label
                )
        return flags

    def _group(self, pieces: list[Piece]) -> None:
        placed = [piece for piece in pieces if piece in self.places]
        order = [self.places[piece] for piece in placed]
        # A check that was moved up must not drag the cells below it past their answer.
        early = {
            piece
            for piece, here, after in zip(placed, order, order[1:], strict=False)
            if here > after and role(self.released[here]) != Role.ANSWER
        }
        if list(dict.fromkeys(order)) != sorted(set(order)):
            self._note("Cells were put back in their released order")
        if any(grade_id(self.released[self.places[p]]) != p.grade_id for p in placed):
            self._note("Cells that had lost their labels were recognised by content and position")
        anchor = -1
        for piece in pieces:
            if piece in self.places:
                self.groups[self.places[piece]].append(piece)
                anchor = anchor if piece in early else self.places[piece]
            elif piece.text and not self._is_leftover(piece, anchor):
                self.groups[anchor].append(piece)

    def _is_leftover(self, piece: Piece, anchor: int) -> bool:
        """The instructor's words: a question since dropped, or half of a split cell."""
        nearby = self.released[max(anchor, 0) : anchor + 2]
        locked = (c for c in nearby if role(c) not in (Role.ANSWER, Role.OPEN))
        if piece.was_released:
            return True
        return len(piece.text) > 20 and any(
            piece.text in squeeze(released_source(cell)) for cell in locked
        )

    def _gather_prose(self) -> None:
        """Move prose from beside a written answer into it, so that a TA sees it."""
        for index, cell in enumerate(self.released):
            if role(cell) != Role.ANSWER or is_code(cell):
                continue
            group = self.groups[index]
            blank = all(is_untouched(p, cell) for p in group if p in self.places)
            moved = []
            if index and role(prompt := self.released[index - 1]) == Role.PROMPT:
                above = self.groups[index - 1]
                moved = [p for p in above if p not in self.places and is_prose(p, blank)]
                self.groups[index - 1] = [p for p in above if p not in moved]
                for piece in above:
                    if blank and piece in self.places and (typed := typed_into(piece, prompt)):
                        moved.append(Piece(False, typed))
            below = [p for p in group if p not in self.places and is_prose(p, blank)]
            if moved or below:
                self._note("Text from a nearby cell was added to the written answer", index)
            self.places |= dict.fromkeys(moved + below, index)
            self.groups[index] = moved + group

    def _add_written(self, cell: Cell, group: list[Piece], found: list[Piece]) -> None:
        written = [piece for piece in found if not is_untouched(piece, cell)]
        if written:
            cell["source"] = "\n\n".join(dict.fromkeys(map(as_markdown, written)))
            notes(cell)["own"] = True
            if attachments := {k: v for piece in written for k, v in piece.attachments.items()}:
                cell["attachments"] = cell.get("attachments", {}) | attachments
        self.cells.append(cell)
        self._add_own([piece for piece in group if piece not in found])

    def _add_code(self, cell: Cell, group: list[Piece], found: list[Piece], index: int) -> None:
        written = [piece for piece in found if not is_untouched(piece, cell)]
        for piece in written:
            if not piece.is_code and names_defined(piece.source):
                piece.is_code = True
                self._note("Code in a text cell was run as code", index)
        kept = rejoin([piece for piece in group if piece in written or piece not in found])
        first = next((piece for piece in kept if piece in written and piece.is_code), None)
        if first is None:
            if role(cell) == Role.OPEN and found and not any(piece.text for piece in found):
                cell["source"] = ""
            self.cells.append(cell)
            self._add_own(kept)
            return
        cell["source"] = first.source
        notes(cell)["own"] = True
        self._add_own(kept[: kept.index(first)])
        self.cells.append(cell)
        self._add_own(kept[kept.index(first) + 1 :])

    def _add_locked(self, cell: Cell, group: list[Piece], found: list[Piece], index: int) -> None:
        added = []
        if is_code(cell) and found and not any(is_untouched(piece, cell) for piece in found):
            # An intact cell differs because the instructor has changed it since.
            edited = [piece for piece in found if not piece.is_intact]
            if edited:
                self._note("Changes to read-only cells were undone", index)
            added = [Piece(True, code) for p in edited if (code := new_definitions(p, cell))]
        before, after = (added, []) if carries_points(cell) else ([], added)
        self._add_own(before)
        self.cells.append(cell)
        self._add_own(rejoin(after + [piece for piece in group if piece not in found]))
        if role(cell) == Role.PROMPT:
            self.stray_prose |= any(
                piece.text.startswith(squeeze(released_source(cell))) and typed_into(piece, cell)
                for piece in found
            )

    def _add_own(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            cell = new_cell("code" if piece.is_code else "markdown", piece.source, Role.ADDED)
            notes(cell)["own"] = True
            if piece.attachments and not piece.is_code:
                cell["attachments"] = piece.attachments
            self.stray_prose |= not piece.is_code and not piece.grade_id
            self.cells.append(cell)

    def _disarm_stubs(self) -> None:
        """Keep a stub from undoing an answer that the student gave further up."""
        asked = {grade_id(c): names_defined(c["source"]) for c in self.released if is_code(c)}
        answered: set[str] = set()
        for cell in filter(is_code, self.cells):
            source = cell["source"]
            if role(cell) == Role.ANSWER and (run := without_stubs(source, answered)) != source:
                notes(cell)["run"] = run
                self._note("An answer given further up was used in place of the stub")
            if notes(cell).get("own"):
                # What an earlier question asked for does not answer a later one of the same name.
                own = names_defined(source)
                answered |= own - asked[grade_id(cell)] if role(cell) == Role.ANSWER else own

    def _settle_blanks(self) -> list[Flag]:
        """Mark the answers that are surely blank, and flag those that may not be."""
        unsure = []
        for position, cell in enumerate(self.cells):
            neighbours = self.cells[max(position - 1, 0) : position + 2]
            if role(cell) != Role.ANSWER or notes(cell).get("own"):
                continue
            if any(role(other) == Role.ADDED for other in neighbours):
                continue
            if self.stray_prose and not is_code(cell):
                unsure.append(notes(cell).get("label", grade_id(cell)))
            else:
                notes(cell)["blank"] = True
        question = (
            "A written answer is blank, but text elsewhere in the notebook may be meant for it"
        )
        return [Flag("Stray text", f"{question}{_listing(unsure)}.")] if unsure else []


def _freshly_saved(pieces: list[Piece]) -> set[Piece]:
    """The cells with saved outputs that were run after all the code above them."""
    fresh, latest = set(), 0.0
    for piece in pieces:
        if piece.is_code and piece.text:
            if piece.saved and piece.run_order > latest:
                fresh.add(piece)
            latest = max(latest, piece.run_order or math.inf)
    return fresh


def _listing(names: list[str]) -> str:
    return f", at {listed(list(dict.fromkeys(names)), _NAMED_AT_MOST)}" if names else ""
