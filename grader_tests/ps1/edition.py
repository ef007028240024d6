"""New givens for ps1, and the reasons to draw again."""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise
from random import Random

from hidden_data import Array
from numeric_keys import Givens, Key, numeric_keys, routes
from race_marks import weak_ranking

import mlsynth
from mlsynth import ml_why
from psetkit.marking import accepts

# Rounding to two figures moves a number by at most 5%.
CLEAR_GAP = 0.06
# A difference in R² that shows plainly at two decimals of a per cent.
VISIBLE_R2 = 0.001


def draw(rng: Random, defaults: Givens) -> dict[str, float]:
    """Most draws fail a cheap objection, so those are drawn again here."""
    while True:
        givens = _any_givens(rng)
        if not any(_unfair_numbers({**defaults, **givens}, defaults)):
            return givens


def objections(givens: Givens, defaults: Givens) -> Iterator[str]:
    yield from _unfair_numbers(givens, defaults)
    yield from _no_rescue(givens)
    yield from _another_ranking(givens)


def _any_givens(rng: Random) -> dict[str, float]:
    """Within the ranges of the visible checks, and no finer than the prompts print them."""
    ceiling, sign = rng.randint(55, 95), rng.choice([-1, 1])
    return {
        "RHO": rng.randint(35, 90) / 1000,
        "K": rng.choice([2.5, 3.5, 4]),
        "N_STOCKS": rng.choice([200, 250, 300, 400, 600, 800]),
        "RHO_BAR_HIGH": rng.randint(15, 40) / 100,
        "RHO_BAR_LOW": rng.choice([0.02, 0.03, 0.04, 0.06, 0.07, 0.08]),
        "MONTHLY_MEAN": rng.randint(25, 60) / 10_000,
        "MONTHLY_SD": rng.randint(70, 130) / 10_000,
        "Z_LENIENT": rng.choice([1.5, 1.65, 1.96]),
        "Z_STRICT": rng.choice([2.5, 2.58, 3.5]),
        "TREES_IN_SAMPLE": (ceiling + rng.randint(40, 110)) / 10_000,
        "CEILING_TRAIN": ceiling / 10_000,
        "CEILING_TEST": (ceiling + rng.choice([-1, 1]) * rng.randint(9, 18)) / 10_000,
        "WINDOW_MONTHS": rng.choice([120, 144, 180, 216, 300]),
        # The two lucks have opposite signs, so that the intercept always costs something.
        "WINDOW_MEAN": sign * rng.randint(40, 85) / 10_000,
        "TEST_MEAN": -sign * rng.randint(20, 45) / 10_000,
        "MARKET_VOL": rng.randint(36, 58) / 1000,
        "MEAN_SQUARE": rng.randint(70, 130) / 10_000,
        "TRUTH_CORR": rng.randint(80, 91) / 100,
        "PANEL_SEED": rng.randrange(1, 100_000),
        "TASK_SEED": rng.randrange(1, 100_000),
    }


def _clear_of(value: float, target: float, tolerance: float) -> bool:
    return not accepts(value, target, tolerance + CLEAR_GAP * abs(target))


def _passes_narrowly_or_better(value: float, key: Key) -> bool:
    """Per cent for a fraction earns something too, so it counts."""
    readings = [value, value / 100] if key.fraction else [value]
    rights = [key.value, *key.also]
    return not all(_clear_of(seen, right, key.tolerance) for seen in readings for right in rights)


def _unfair_numbers(givens: Givens, defaults: Givens) -> Iterator[str]:
    keys, printed = numeric_keys(givens), numeric_keys(defaults)
    for name, key in keys.items():
        if any(
            _passes_narrowly_or_better(v, key) for v in (printed[name].value, *printed[name].also)
        ):
            yield f"the chapter's answer for {name} would pass, or nearly"
        for mistake, value in key.mistakes.items():
            if _passes_narrowly_or_better(value, key):
                yield f'"{mistake.name}" would pass for {name}, or nearly'
        for (one, a), (other, b) in combinations(key.mistakes.items(), 2):
            if not _clear_of(a, b, key.tolerance):
                yield f'"{one.name}" and "{other.name}" look alike in {name}'
        if name.startswith("months") and abs(math.remainder(key.value, 1)) < 0.05:
            yield f"{name} is so near a whole month that rounding it up is a matter of luck"
    for name, ways in routes(givens).items():
        for earlier, step in ways:
            if _passes_narrowly_or_better(step(printed[earlier].value), printed[name]):
                yield f"the chapter's {name} would still follow from its {earlier}"
    if not 1 < keys["window_z"].value < 2.6:
        yield "the window's average is too ordinary, or too rare, to be a lucky accident"


def _no_rescue(givens: Givens) -> Iterator[str]:
    """Repeats the experiment of 1.6."""
    split, end = givens["TRAIN_MONTHS"], givens["TRAIN_MONTHS"] + givens["TEST_MONTHS"]
    panel = mlsynth.make_panel(
        seed=givens["PANEL_SEED"],
        n_stocks=givens["PANEL_STOCKS"],
        n_months=end,
        market_means={(0, split): givens["TRAIN_MEAN"], (split, end): 0},
    )
    past, future = panel[:split], panel[split:]

    def score(centre: Array | float) -> float:
        model = mlsynth.fit_ridge(past.features, past.returns - centre)
        return mlsynth.r2_against_zero(future.returns, model.predict(future.features))

    if score(0) > -2 * VISIBLE_R2 or score(past.returns.mean(axis=1)[:, None]) < 2 * VISIBLE_R2:
        yield "demeaning does not plainly rescue the model in 1.6"


def _another_ranking(givens: Givens) -> Iterator[str]:
    """Repeats the experiment of 1.7."""
    table = ml_why.strong_signal(snr=0.0101 / 0.9899, seed=givens["TASK_SEED"]).loc[weak_ranking()]
    if any(better - worse < VISIBLE_R2 for better, worse in pairwise(table["out_of_sample"])):
        yield "the table in 1.7 does not plainly show the usual ranking"
    if not (table["in_sample"] > table["ceiling_out_of_sample"] + VISIBLE_R2).iloc[1:].all():
        yield "the flexible models in 1.7 do not score above the ceiling in sample"
    if abs(table["ceiling_out_of_sample"].iloc[0] - 0.01) > 2 * VISIBLE_R2:
        yield "the ceiling in 1.7 is not about 1%"
