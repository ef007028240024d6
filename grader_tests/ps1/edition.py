"""The reasons to draw ps1's givens again, for each test file that has `keys(givens)`.

The release's proof would refuse most such draws too, but it takes far longer to find out.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import combinations
from pathlib import Path
from typing import Any

from numeric_key import Key

from psetkit.marking import accepts

EXERCISES = [import_module(path.stem) for path in sorted(Path(__file__).parent.glob("test_*.py"))]
# Rounding to two figures moves a number by at most 5%.
CLEAR_GAP = 0.06


def objections(givens: Mapping[str, Any], defaults: Mapping[str, Any]) -> Iterator[str]:
    """Why this draw is unfair."""
    for exercise in EXERCISES:
        if hasattr(exercise, "keys"):
            keys = exercise.keys(givens)
            yield from _chapter_passes(keys, exercise.keys(defaults))
            yield from _mistakes_unclear(keys)


def _chapter_passes(keys: Mapping[str, Key], chapter: Mapping[str, Key]) -> Iterator[str]:
    for name, key in keys.items():
        if any(_nearly_passes(value, key) for value in chapter[name].rights):
            yield f"the chapter's answer for {name} would pass, or nearly"
        for earlier, step in key.steps:
            if _nearly_passes(step(chapter[earlier].value), chapter[name]):
                yield f"the chapter's {name} would still follow from its {earlier}"


def _mistakes_unclear(keys: Mapping[str, Key]) -> Iterator[str]:
    for name, key in keys.items():
        for mistake, value in key.mistakes.items():
            if _nearly_passes(value, key):
                yield f'"{mistake.name}" would pass for {name}, or nearly'
        for (one, a), (other, b) in combinations(key.mistakes.items(), 2):
            if _is_close(a, b, key.tolerance):
                yield f'"{one.name}" and "{other.name}" look alike in {name}'


def _is_close(value: float, target: float, tolerance: float) -> bool:
    return accepts(value, target, tolerance + CLEAR_GAP * abs(target))


def _nearly_passes(value: float, key: Key) -> bool:
    """Per cent for a fraction earns something too, so it counts."""
    readings = [value, value / 100] if key.fraction else [value]
    return any(_is_close(seen, right, key.tolerance) for seen in readings for right in key.rights)
