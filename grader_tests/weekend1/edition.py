"""A new panel for each edition, in which the book's figures and the usual mistakes all fail.

What the notebook says about the panel is asserted in its claims.
"""

import random
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import test_01_ceiling
import test_09_shared_noise
from panel_key import Givens, Key

from psetkit.marking import accepts

QUESTIONS = [import_module(path.stem) for path in sorted(Path(__file__).parent.glob("test_*.py"))]
WITHOUT_MODELS = [test_01_ceiling, test_09_shared_noise]


def draw(rng: random.Random, defaults: Givens) -> dict[str, int]:
    """A panel that passes whatever can be checked without fitting a model. Most do not."""
    while True:
        drawn = {"SEED": rng.randrange(100_000, 1_000_000)}
        givens = {**defaults, **drawn}
        keys = test_01_ceiling.keys(givens)
        # The options of Q1 (b) explain a lower test ceiling.
        is_lower = keys["ceiling_test"].value < keys["ceiling_train"].value - 0.0003
        if is_lower and not any(_unfair(WITHOUT_MODELS, givens)):
            return drawn


def objections(givens: Givens, defaults: Givens) -> Iterator[str]:
    """Why this draw is unfair."""
    return _unfair(QUESTIONS, givens)


def _unfair(questions: Iterable[ModuleType], givens: Givens) -> Iterator[str]:
    for question in questions:
        if hasattr(question, "keys"):
            for name, key in question.keys(givens).items():
                yield from _too_near(name, key, question.BOOK.get(name))


def _too_near(name: str, key: Key, book: float | None) -> Iterator[str]:
    taken = [key.value, *key.also]
    if book is not None and any(accepts(book, right, key.tolerance) for right in taken):
        yield f"the book's {name} would pass"
    for slip, mistaken in key.mistakes.items():
        forms = mistaken, float(f"{mistaken:.2g}")
        if any(accepts(form, other, key.tolerance) for form in forms for other in taken):
            yield f"{name} is too near the mistake {slip.name!r}"
        taken.append(mistaken)
