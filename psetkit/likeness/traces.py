"""The traces that a student leaves in their work: runs of words and of code, ids and mistakes."""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from psetkit.model.result import Result
from psetkit.repair.reading import NotANotebook, Piece, looks_like_notebook, read_pieces
from psetkit.safehtml.sanitise import IMAGE_URL

WORDS_IN_A_RUN, TOKENS_IN_A_RUN = (2, 4), 7
MAX_CHARACTERS = 200_000  # of one submission's own text; the rest is not compared
MAX_FILES = 50
_WORD = re.compile(r"\w+")
_TOKEN = re.compile(
    r"""(?P<words>\#.*|"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3})
    | (?P<name>(?<![.\w])[^\W\d]\w*) | \w+ | \S""",
    re.VERBOSE,
)
_NOT_CHOSEN = {*keyword.kwlist, *dir(builtins)}


class Kind(StrEnum):
    """What a trace is made of, in the words that the page uses."""

    PROSE = "prose"
    COMMENT = "comments"
    CODE = "code"
    NAME = "names of variables"
    CELL_ID = "ids of added cells"
    MISTAKE = "mistakes"


class Trace(NamedTuple):
    """One piece of evidence. `key` is equal wherever it recurs, and the span is in its cell."""

    key: int
    kind: Kind
    start: int = 0
    end: int = 0


@dataclass
class Sample:
    """One submission, or other work to compare with, less all that was released."""

    id: str
    name: str
    cells: list[Piece]
    mistakes: list[str] = field(default_factory=list)
    team: str = ""
    in_class: bool = True


class Tracer:
    """Finds traces, and leaves out whatever the given notebooks and files also have."""

    def __init__(self, released: Sequence[Piece]) -> None:
        self._texts = {piece.text for piece in released}
        self._ids = {piece.cell_id for piece in released}
        code = " ".join(piece.source for piece in released if piece.is_code)
        self._given_names = _NOT_CHOSEN | set(_WORD.findall(code))
        self._given = {t.key for piece in released for t in self._in(piece.source, piece.is_code)}
        # Many students give one short answer, which is then read once.
        self._keys = lru_cache(maxsize=4096)(self._own_keys)

    def own_cells(self, pieces: Iterable[Piece]) -> list[Piece]:
        """The cells that are not as they were released."""
        own, room = [], MAX_CHARACTERS
        for piece in pieces:
            piece.source = IMAGE_URL.sub("image", piece.source)[: max(room, 0)]
            if piece.text and piece.text not in self._texts and not piece.was_released:
                own.append(piece)
                room -= len(piece.source)
        return own

    def keys(self, sample: Sample) -> dict[int, Kind]:
        """The kind of each of a sample's traces, by key."""
        found = {mistake_key(mistake): Kind.MISTAKE for mistake in sample.mistakes}
        for cell in sample.cells:
            found |= self._keys(cell.source, cell.is_code)
            found |= {trace.key: trace.kind for trace in self._id_of(cell)}
        return found

    def traces(self, cell: Piece) -> list[Trace]:
        """A cell's traces with their places."""
        found = [*self._in(cell.source, cell.is_code), *self._id_of(cell)]
        return [trace for trace in found if trace.key not in self._given]

    def _own_keys(self, source: str, is_code: bool) -> dict[int, Kind]:
        return {t.key: t.kind for t in self._in(source, is_code) if t.key not in self._given}

    def _id_of(self, cell: Piece) -> Iterator[Trace]:
        """An editor gives each new cell a random id, which only copying a file can repeat."""
        if len(cell.cell_id) >= 8 and cell.cell_id not in self._ids:
            yield Trace(hash((Kind.CELL_ID, cell.cell_id)), Kind.CELL_ID)

    def _in(self, source: str, is_code: bool) -> Iterator[Trace]:
        if not is_code:
            yield from _word_runs(Kind.PROSE, source, 0, len(source))
            return
        tokens = []
        for found in _TOKEN.finditer(source):
            if found["words"]:
                yield from _word_runs(Kind.COMMENT, source, *found.span())
            elif found["name"] and found[0] not in self._given_names:
                # All chosen names are one token, so that renaming hides nothing.
                yield Trace(hash((Kind.NAME, found[0])), Kind.NAME, *found.span())
                tokens.append(("", *found.span()))
            else:
                tokens.append((found[0], *found.span()))
        yield from _runs(Kind.CODE, tokens, TOKENS_IN_A_RUN)


def read_cells(files: Mapping[str, Path]) -> Iterator[Piece]:
    """The cells of the notebooks among these files. A Python file is one cell."""
    wanted = [name for name in files if looks_like_notebook(name) or name.endswith(".py")]
    for name in wanted[:MAX_FILES]:
        if name.endswith(".py"):
            with files[name].open(encoding="utf-8", errors="replace") as file:
                yield Piece(True, file.read(MAX_CHARACTERS))
            continue
        try:
            yield from read_pieces(files[name])
        except NotANotebook:
            continue  # Grading flags it.


def mistakes_in(result: Result | None) -> list[str]:
    """What the tests said of each wrong answer. Their words quote the student's own values."""
    cells = [cell for cell in result.cells if not cell.blank] if result else []
    lost = ((cell, f) for cell in cells for f in cell.findings if f.earned < f.points)
    return list(dict.fromkeys(f"{cell.label}: {finding.message}" for cell, finding in lost))


def mistake_key(mistake: str) -> int:
    """The key of a mistake's trace."""
    return hash((Kind.MISTAKE, mistake))


def _word_runs(kind: Kind, source: str, start: int, end: int) -> Iterator[Trace]:
    words = [(word[0].casefold(), *word.span()) for word in _WORD.finditer(source, start, end)]
    for length in WORDS_IN_A_RUN:
        yield from _runs(kind, words, length)


def _runs(kind: Kind, tokens: list[tuple[str, int, int]], length: int) -> Iterator[Trace]:
    texts = [text for text, _, _ in tokens]
    for first in range(len(tokens) - length + 1):
        key = hash((kind, *texts[first : first + length]))
        yield Trace(key, kind, tokens[first][1], tokens[first + length - 1][2])
