"""What the saved notebook lacks. It is the file that is handed in, and not the kernel's state."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

PROSE_STUB = "YOUR ANSWER HERE"


class _Cell(NamedTuple):
    grade_id: str
    is_code_answer: bool
    source: str


def saved_problems(
    notebook: str, questions: Sequence[str], written: Mapping[str, str], cells_run: Sequence[str]
) -> Iterator[str]:
    """A line for each written answer that is missing, and for code that is not what was run."""
    path, cells = _last_saved(notebook, questions)
    for cell_id, label in written.items():
        texts = {cell.source for cell in cells if cell.grade_id == cell_id}
        if not texts:
            yield f"? {label}: see for yourself that you have written this answer."
        elif texts <= {"", PROSE_STUB}:
            yield f"✗ {label}: no written answer in {path}, as last saved."
    ran = {_tidy(source) for source in cells_run}
    stale = any(c.is_code_answer and (not c.source or c.source not in ran) for c in cells)
    if ran and stale:
        yield (
            f"? In {path}, as last saved, an answer is empty or is not the one that ran. "
            "Save, then restart the kernel and run all cells."
        )


def _last_saved(notebook: str, questions: Sequence[str]) -> tuple[Path, list[_Cell]]:
    """The newest copy of the notebook in this folder. No kernel is told of a Save As."""
    marks = ["selfcheck.summary(", repr(notebook), *map(repr, questions)]
    copies = [path for path in Path().glob("*.ipynb") if path.is_file()]
    for path in sorted(copies, key=lambda path: path.stat().st_mtime, reverse=True):
        cells = _read(path)
        if path.name == notebook or any(all(m in cell.source for m in marks) for cell in cells):
            return path, cells
    return Path(notebook), []


def _tidy(source: str) -> str:
    return "\n".join(source.strip().splitlines())


def _read(path: Path) -> list[_Cell]:
    cells = []
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            grading = cell.get("metadata", {}).get("nbgrader", {})
            is_code_answer = cell["cell_type"] == "code" and bool(grading.get("solution"))
            source = _tidy("".join(cell["source"]))
            cells.append(_Cell(grading.get("grade_id", ""), is_code_answer, source))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
    return cells
