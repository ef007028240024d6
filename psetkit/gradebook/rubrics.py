"""Following rubric items through edits of `rubrics.md`, so that marks keep their meaning."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import count

from msgspec.structs import replace

from psetkit.model.rubric import Item

# Below this, a rewritten line is a new item, and answers marked with the old one are reviewed.
_LIKENESS = 0.6


def identify_items(typed: Sequence[Item], versions: Sequence[Sequence[Item]]) -> tuple[Item, ...]:
    """The file's items, each with the id of the earlier item that it is, or else a new id.

    `versions` are the rubric's earlier forms, oldest first. An item that returns gets its id back.
    """
    known = {item.id: item for version in versions for item in version}
    current = {item.id for item in versions[-1]} if versions else set()
    pairs = [
        (_likeness(item, old), old.id in current, -place, old.id)
        for place, item in enumerate(typed)
        for old in known.values()
    ]
    ids: dict[int, str] = {}
    for likeness, _, place, old_id in sorted(pairs, reverse=True):
        if likeness >= _LIKENESS and -place not in ids and old_id not in ids.values():
            ids[-place] = old_id
    unused = (str(number) for number in count(1) if str(number) not in known)
    return tuple(replace(item, id=ids.get(at) or next(unused)) for at, item in enumerate(typed))


def _likeness(item: Item, old: Item) -> float:
    if item.words and item.words == old.words and item.note != old.note:
        return _LIKENESS
    return SequenceMatcher(None, item.note.split(), old.note.split(), autojunk=False).ratio()
