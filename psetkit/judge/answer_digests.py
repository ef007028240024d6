"""A hash of each answer. Staff decisions belong to it, so it depends on the work and no test."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from urllib.parse import unquote

from psetkit.base.files import digest_files, digest_text
from psetkit.judge.lineage import analyse
from psetkit.model.code import names_defined
from psetkit.model.notebook import Cell, Role, carries_points, is_code, notes, role

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp")


def answer_digests(
    cells: list[Cell],
    handed_in: dict[str, Path],
    completed: dict[str, Path],
    modules: dict[str, Path],
) -> dict[int, str]:
    """By the position of each cell with points.

    `completed` holds the released modules that the student changed, and `modules` all of theirs.
    """
    own = [cell for cell in cells if notes(cell).get("own")]
    in_completed, in_modules = ([digest_files(f)] if f else [] for f in (completed, modules))
    digests = {}
    since_points: list[Cell] = []
    last_code: list[Cell] = []
    for position, cell in enumerate(cells):
        if is_code(cell) and notes(cell).get("own"):
            since_points.append(cell)
        if not carries_points(cell):
            continue
        if role(cell) in (Role.CHECK, Role.TEST):
            last_code = since_points or last_code
            answer, in_files = last_code + _found_later(cells, position), in_modules
        elif role(cell) == Role.ANSWER and notes(cell).get("own"):
            answer, in_files = [cell], in_completed if is_code(cell) else []
        else:
            answer, in_files = own, in_completed
        parts = [part["source"].strip() for part in answer]
        parts += [picture for part in answer for picture in _pictures(part, handed_in)]
        digests[position] = digest_text(parts + in_files)[:16]
        since_points = []
    return digests


def _found_later(cells: list[Cell], position: int) -> list[Cell]:
    """The student's added cells further down that define a name which this answer uses."""
    later = [cell for cell in cells[position:] if role(cell) == Role.ADDED and is_code(cell)]
    if not later:
        return []
    names: set[str] = set()
    for cell in filter(is_code, reversed(cells[:position])):
        if carries_points(cell) and names:
            break
        if role(cell) in (Role.ANSWER, Role.ADDED):
            names.update(*(step.binds | step.reads for step in analyse(cell["source"])))
    return [cell for cell in later if names & names_defined(cell["source"])]


def _pictures(cell: Cell, handed_in: dict[str, Path]) -> Iterator[str]:
    """A hash of each picture that was pasted into a text cell, or handed in and named in it."""
    if is_code(cell):
        return
    text = unquote(cell["source"]).casefold()
    for name, content in sorted(cell.get("attachments", {}).items()):
        if name.casefold() in text:
            # A notebook may keep base64 as one string or as a list of lines.
            kinds = content.values() if isinstance(content, dict) else ()
            data = ["".join(map(str, kind)) if isinstance(kind, list) else kind for kind in kinds]
            yield digest_text(["".join(str(picture).split()) for picture in data])
    for name, path in handed_in.items():
        file = PurePath(name.casefold())
        if file.suffix in _PICTURES and file.name in text:
            yield digest_files({file.name: path})
