"""Reading a student's file as a notebook, keeping only what can be used."""

import hashlib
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
MAX_PLOTS_MB = 1
MAX_SAVED_TEXT = 10_000
MAX_SAVED_OUTPUTS = 10


class NotANotebook(Exception):
    """The text completes "The file …"."""


@dataclass(eq=False)
class Piece:
    """A submitted cell. Its ids are only hints as to where it belongs."""

    is_code: bool
    source: str
    grade_id: str = ""
    cell_id: str = ""
    was_released: bool = False  # it is the instructor's, and not one to answer in
    is_intact: bool = False  # it is also just as it was handed out
    attachments: dict[str, Any] = field(default_factory=dict)
    run_order: int = 0  # when it was last run in the student's kernel, or 0 if never
    saved: list[dict[str, Any]] = field(default_factory=list)  # its outputs, if all can be reused

    @cached_property
    def text(self) -> str:
        """The source without white space, for comparing."""
        return squeeze(self.source)


def looks_like_notebook(name: str) -> bool:
    """Also `x.ipynb.json` and `x.ipynb.txt`, as browsers save them."""
    return ".ipynb" in Path(name).name.lower()


def read_pieces(path: Path) -> list[Piece]:
    """The cells of a submitted file. Raises `NotANotebook` if there are none to read."""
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
    text = _joined(cell.get("source")).replace("\r\n", "\n")
    is_code = cell.get("cell_type") == "code"
    if is_code:
        text = text.replace("\r", "\n")  # Python counts that as a line's end too.
    metadata = _mapping(cell.get("metadata"))
    grading = _mapping(metadata.get("nbgrader"))
    is_sealed = _mapping(metadata.get("psetkit")).get("seal") == seal(text)
    run_order = cell.get("execution_count")
    return Piece(
        is_code=is_code,
        source=text,
        grade_id=str(grading.get("grade_id") or ""),
        cell_id=str(cell.get("id") or metadata.get("id") or ""),  # Colab keeps it in the metadata.
        was_released=is_sealed or grading.get("locked") is True,
        is_intact=is_sealed or _has_checksum(text, cell.get("cell_type"), grading),
        attachments=_mapping(cell.get("attachments")),
        run_order=run_order if isinstance(run_order, int) else 0,
        saved=_saved_outputs(cell.get("outputs")),
    )


def _has_checksum(source: str, cell_type: object, grading: dict[str, Any]) -> bool:
    """Whether a read-only cell matches nbgrader's checksum. A judge does not import nbgrader."""
    if "checksum" not in grading:
        return False
    is_graded, points = bool(grading.get("grade")), grading.get("points")
    parts = [source, cell_type, is_graded, False, True, grading.get("grade_id")]
    if is_graded and isinstance(points, int | float) and abs(points) < 1e9:
        parts.append(float(points))
    content = encodable("".join(map(str, parts))).encode()
    return hashlib.md5(content, usedforsecurity=False).hexdigest() == str(grading["checksum"])


def _saved_outputs(outputs: object) -> list[dict[str, Any]]:
    """A cell's outputs if they are just a few plots and printed lines, and otherwise none."""
    if not isinstance(outputs, list) or len(outputs) > MAX_SAVED_OUTPUTS:
        return []
    saved: list[dict[str, Any]] = []
    room = MAX_PLOTS_MB * MB
    for output in map(_mapping, outputs):
        picture = _joined(_mapping(output.get("data")).get("image/png"))
        text = _joined(output.get("text")) if output.get("name") == "stdout" else ""
        if 0 < len(picture) <= room:
            room -= len(picture)
            data = {"image/png": picture}
            saved.append({"output_type": "display_data", "data": data, "metadata": {}})
        elif 0 < len(text) <= MAX_SAVED_TEXT:
            saved.append({"output_type": "stream", "name": "stdout", "text": text})
        else:
            return []
    return saved


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _joined(text: object) -> str:
    """Text that a notebook may keep whole or as a list of lines."""
    return encodable("".join(map(str, text)) if isinstance(text, list) else str(text or ""))
