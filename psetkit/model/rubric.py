"""`rubrics.md`: a section for each written question, and the items in it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.base.text import count

RUBRICS = "rubrics.md"
_HEADING = re.compile(r"^## +`?([\w-]+)`?.*$", re.MULTILINE)
_ITEM = re.compile(
    r"^[-*] +(?P<points>[-+−]?\d*[.,]?\d+) (?:points?|pts?): *(?P<text>.*(?:\n[ \t]+\S.*)*)",
    re.MULTILINE | re.IGNORECASE,
)
_FOR_THE_STUDENT = re.compile(r"^[ \t]+(?:[-*] +)?For the student: *", re.MULTILINE | re.IGNORECASE)


class Item(msgspec.Struct, frozen=True):
    """One line of a rubric. Only staff see its `note`; the student sees its `words`.

    The gradebook gives it an `id`, which outlasts new points and new wording.
    """

    points: float
    note: str
    words: str = ""
    id: str = ""


def read_rubrics(tests: Path) -> dict[str, str]:
    """The text under each `## cell-id` of the `rubrics.md` in this folder."""
    parts = _HEADING.split(_read(tests))
    return {name: body.strip() for name, body in zip(parts[1::2], parts[2::2], strict=True)}


def write_rubric(tests: Path, cell_id: str, rubric: str) -> None:
    """Replace one question's section of `rubrics.md`, or add it, and leave the rest as it is."""
    text = _read(tests)
    heading = next((h for h in _HEADING.finditer(text) if h[1] == cell_id), None)
    if heading is None:
        text = f"{text.rstrip()}\n\n## {cell_id}\n\n{rubric}\n".lstrip()
    else:
        following = _HEADING.search(text, heading.end())
        rest = f"\n{text[following.start() :]}" if following else ""
        text = f"{text[: heading.end()]}\n\n{rubric}\n{rest}"
    write_whole(tests / RUBRICS, text.encode())


def read_items(rubric: str) -> list[Item]:
    """The items in one question's section."""
    return [_item(found) for found in _ITEM.finditer(rubric)]


def guidance(rubric: str) -> str:
    """What a question's section says besides its items."""
    return _ITEM.sub("", rubric).strip()


def with_item(rubric: str, place: int, item: Item) -> str:
    """The section with this item at this place. One past the last item adds it."""
    lines = f"- {count(item.points, 'point')}: {' '.join(item.note.split())}"
    if item.words.strip():
        lines += f"\n  For the student: {' '.join(item.words.split())}"
    found = list(_ITEM.finditer(rubric))
    if place < len(found):
        return rubric[: found[place].start()] + lines + rubric[found[place].end() :]
    if found:
        return f"{rubric[: found[-1].end()]}\n{lines}{rubric[found[-1].end() :]}"
    return f"{rubric}\n\n{lines}".lstrip()


def score_of(items: Sequence[Item], applied: Iterable[str], max_score: float) -> float:
    """The score for the applied items, between 0 and the maximum.

    It counts up from 0, or down from the maximum if the rubric opens with a deduction.
    """
    start = max_score if items and items[0].points < 0 else 0.0
    chosen = set(applied)
    total = start + sum(item.points for item in items if item.id in chosen)
    return round(min(max(total, 0.0), max_score), 6)


def _read(tests: Path) -> str:
    path = tests / RUBRICS
    try:
        return path.read_text("utf-8-sig") if path.exists() else ""
    except UnicodeError:
        raise PsetError(f"{path} is not in UTF-8. Save it as that.") from None


def _item(found: re.Match[str]) -> Item:
    note, *words = _FOR_THE_STUDENT.split(found["text"], maxsplit=1)
    points = float(found["points"].replace("−", "-").replace(",", "."))
    return Item(points, " ".join(note.split()), " ".join("".join(words).split()))
