"""Reading a student's file as a notebook, keeping only what can be used."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from psetkit.base.files import MB
from psetkit.base.text import encodable
from psetkit.model.notebook import seal, squeeze

MAX_NOTEBOOK_MB = 200
MAX_CELLS = 2000
MAX_SOURCE_MB = 10


class NotANotebook(Exception):
    """The text completes "The file …"."""


@dataclass(eq=False)
class Piece:
    """A submitted cell. Its ids are only hints as to where it belongs."""

    is_code: bool
    source: str
    grade_id: str = ""
    cell_id: str = ""
    was_released: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return squeeze(self.source)


def looks_like_notebook(name: str) -> bool:
    """Also `x.ipynb.json` and `x.ipynb.txt`, as browsers save them."""
    return ".ipynb" in Path(name).name.lower()


def read_pieces(path: Path) -> list[Piece]:
    if path.stat().st_size > MAX_NOTEBOOK_MB * MB:
        raise NotANotebook(f"is larger than {MAX_NOTEBOOK_MB} MB")
    content = path.read_bytes()
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError):
        raise NotANotebook(_what_it_is(content)) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise NotANotebook("is JSON but not a notebook of format 4")
    if len(cells) > MAX_CELLS:
        raise NotANotebook(f"has more than {MAX_CELLS:,} cells")
    pieces = [_piece(cell) for cell in cells if isinstance(cell, dict)]
    if sum(len(piece.source) for piece in pieces) > MAX_SOURCE_MB * MB:
        raise NotANotebook(f"has more than {MAX_SOURCE_MB} MB of code and text")
    return pieces


def _what_it_is(content: bytes) -> str:
    start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    kinds = {b"%PDF": "a PDF", b"PK": "a zip or Word file", b"<": "a web page"}
    for signature, kind in kinds.items():
        if start.startswith(signature):
            return f"is {kind}, not a notebook"
    if start.startswith(b"{"):
        return "is cut short or damaged: it is not valid JSON"
    return "is not a notebook" if start else "is empty"


def _piece(cell: dict[str, Any]) -> Piece:
    def mapping(value: object) -> dict[str, Any]:
        return value if isinstance(value, dict) else {}

    source = cell.get("source") or ""
    text = encodable("".join(map(str, source)) if isinstance(source, list) else str(source))
    metadata = mapping(cell.get("metadata"))
    grading = mapping(metadata.get("nbgrader"))
    return Piece(
        is_code=cell.get("cell_type") == "code",
        source=text.replace("\r\n", "\n"),
        grade_id=str(grading.get("grade_id") or ""),
        cell_id=str(cell.get("id") or metadata.get("id") or ""),  # Colab keeps it in the metadata.
        was_released=grading.get("locked") is True
        or mapping(metadata.get("psetkit")).get("seal") == seal(text),
        attachments=mapping(cell.get("attachments")),
    )
