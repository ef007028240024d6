"""The spread of scores, laid out for a histogram."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass

from psetkit.gradebook.standing import Standing

MOST_BINS, MOST_GRID_LINES = 20, 5


@dataclass
class Bin:
    """One bar: a range of scores, and how many in it are final or may yet rise."""

    low: float
    high: float
    final: int
    provisional: int


@dataclass
class Distribution:
    """Scores before late penalties. `top` and `tallest` are where the two axes end."""

    bins: list[Bin]
    top: float
    tallest: int
    grid: range
    mean: float
    quartiles: list[float]


def distribution(standings: list[Standing]) -> Distribution:
    """The spread of one score or more. A bin holds its lower edge, and the last full marks too."""
    scores = [standing.raw_score for standing in standings]
    highest = max(standings[0].max_score, *scores, 1)
    width = _round_step(highest / min(MOST_BINS, max(10, len(scores) // 3)))
    size = math.ceil(highest / width)
    counts = Counter(
        (min(max(0, int(s.raw_score // width)), size - 1), s.status == "graded") for s in standings
    )
    bins = [Bin(n * width, (n + 1) * width, counts[n, True], counts[n, False]) for n in range(size)]
    most = max(b.final + b.provisional for b in bins)
    step = _round_step(most / MOST_GRID_LINES)
    tallest = math.ceil(most / step) * step
    # Doubling a lone score gives the quartiles the two points that they need.
    quartiles = statistics.quantiles(scores * 2 if len(scores) == 1 else scores, method="inclusive")
    grid = range(0, tallest + 1, step)
    return Distribution(bins, size * width, tallest, grid, statistics.fmean(scores), quartiles)


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20… that is large enough."""
    power = int(10 ** math.floor(math.log10(max(least, 1))))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
