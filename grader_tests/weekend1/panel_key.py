"""The key to one number that a student computes from the edition's panel."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlsynth import Panel, ml_why, r2_against_zero
from psetkit.marking import Known, Misconception, Student, Wrong, printed

Array = NDArray[np.float64]
Givens = Mapping[str, Any]
Mistakes = Mapping[Misconception, float]

# How far a score may move on another machine; see docs/calibration.md. The truth and ridge involve
# no split or gradient step that rounding could tip.
DRIFT = {"ridge": 0.0, "trees": 1e-4, "network": 2.5e-4}

FROM_THE_BOOK = Misconception(
    "The book's figure",
    "That is the book's figure, from another panel. Compute yours from the arrays.",
    carries=False,
)
OTHER_YEARS = Misconception(
    "Training and test years mixed up", "That belongs to the other stretch of years."
)
AGAINST_MEAN = Misconception(
    "R² against the mean",
    "That measures against the mean, as scikit-learn's `r2_score` does. Our rival forecasts zero.",
)
MONTHS_AVERAGED = Misconception(
    "Mean of the monthly R²",
    "That averages each month's own R², which gives calm months more weight. Pool the months: "
    "both sums run over all of them.",
)
ON_DEMEANED = Misconception(
    "Scored on demeaned returns", "The models train on demeaned returns but are scored on raw ones."
)
SQUARED_CORRELATION = Misconception(
    "Squared correlation for R²", "A squared correlation ignores scale and can never be negative."
)
ARGUMENTS_SWAPPED = Misconception(
    "Returns and forecast swapped", "`r2_against_zero` takes the returns first, then the forecast."
)


@dataclass(frozen=True)
class Key:
    """A right value and the usual wrong ones."""

    value: float
    tolerance: float = 0.0
    mistakes: Mistakes = field(default_factory=dict)
    """A new edition keeps these apart from the key and from each other."""
    lesser_mistakes: Mistakes = field(default_factory=dict)
    """These are named too, where the panel happens to tell them from the key."""
    also: Sequence[float] = ()
    fraction: bool = True
    unit: str = ""
    hint: str = ""

    def check(
        self, student: Student, name: str, book: float | None, follows: Callable[[], Any] | None
    ) -> None:
        """Mark the answer. `book` is the figure that the chapter prints for it, if any."""
        mistakes = {**self.mistakes, **self.lesser_mistakes}
        # Only the very figure counts as copied: an honest slip may land near it.
        with suppress(Wrong):
            if book is not None and math.isclose(student.number(name, self.unit), book):
                mistakes = {FROM_THE_BOOK: book}
        student.check_number(
            name,
            self.value,
            fraction=self.fraction,
            unit=self.unit,
            tolerance=self.tolerance,
            also=self.also,
            follows=follows,
            mistakes=mistakes,
            hint=self.hint,
        )


def score(returns: Array, forecast: Array, drift: float = 0.0, **options: Any) -> Key:
    """The key to a forecast's R², with the wrong ways of scoring that befall any forecast."""
    demeaned = returns - returns.mean(axis=1, keepdims=True)
    lesser = {
        AGAINST_MEAN: float(1 - np.mean((returns - forecast) ** 2) / returns.var()),
        MONTHS_AVERAGED: float(r2_against_zero(returns, forecast, axis=1).mean()),
        ON_DEMEANED: r2_against_zero(demeaned, forecast),
        SQUARED_CORRELATION: float(np.corrcoef(returns.ravel(), forecast.ravel())[0, 1] ** 2),
        ARGUMENTS_SWAPPED: r2_against_zero(forecast, returns),
    }
    # Where two fit a value, the first is named, so the question's own come first.
    lesser = {**options.pop("lesser_mistakes", {}), **lesser}
    return Key(r2_against_zero(returns, forecast), drift, lesser_mistakes=lesser, **options)


def stretches(givens: Givens) -> tuple[Panel, Panel]:
    """The edition's training years and test years."""
    panel = ml_why.chapter_panel(seed=givens["SEED"])
    return panel[: ml_why.TRAIN_MONTHS], panel[ml_why.TRAIN_MONTHS :]


def per_edition(keys: Callable[[Givens], dict[str, Key]]) -> Callable[[Givens], dict[str, Key]]:
    """Work a file's keys out once for each edition, and not for each student."""
    remembered = cache(lambda items: keys(dict(items)))
    return lambda givens: remembered(tuple(givens.items()))


def copied(cell: str, book: Mapping[str, float], *names: str) -> Known:
    """The book's figures for an answer cell. Those that it does not print stay blank."""
    return printed(cell, "\n".join(f"{name} = {book.get(name, '...')}" for name in names))
