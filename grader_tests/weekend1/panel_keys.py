"""The numerical keys, computed from the edition's panel. Cheap groups come first."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import slips
from numpy.typing import NDArray

from mlsynth import Panel, ml_why
from mlsynth import r2_against_zero as r2
from psetkit.marking import Misconception, Student

Array = NDArray[np.float64]

# How far a score of the trees or the network may move on another machine; see calibrate.py.
# The truth and ridge involve no split or gradient step that rounding could tip.
DRIFT = 1e-4
DRIFTS = {"ridge": 0.0, "trees": DRIFT, "network": DRIFT}
# How far a score can move when it is rounded to two figures for use in a later answer.
ROUNDING = 5e-5


@dataclass(frozen=True)
class Key:
    value: float
    tolerance: float = 0.0
    mistakes: Mapping[Misconception, float] = field(default_factory=dict)
    also: Sequence[float] = ()
    fraction: bool = True
    hint: str = ""


def stretches(seed: int) -> tuple[Panel, Panel]:
    panel = ml_why.chapter_panel(seed=seed)
    return panel[: ml_why.TRAIN_MONTHS], panel[ml_why.TRAIN_MONTHS :]


def r2_against_mean(returns: Array, forecast: Array) -> float:
    return float(1 - np.mean((returns - forecast) ** 2) / returns.var())


def mean_correlation(shocks: Array) -> float:
    n = shocks.shape[1]
    return float((np.sum(np.corrcoef(shocks, rowvar=False)) - n) / (n * (n - 1)))


def effective_n(rho_bar: float) -> float:
    return 500 / (1 + 499 * rho_bar)


def months_needed(monthly: Array) -> float:
    return float((2 * monthly.std(ddof=1) / monthly.mean()) ** 2)


@cache
def ceilings(seed: int) -> dict[str, Key]:
    train, test = stretches(seed)
    early, late = r2(train.returns, train.truth), r2(test.returns, test.truth)

    def ceiling(years: Panel, value: float, other: float) -> Key:
        against_mean = r2_against_mean(years.returns, years.truth)
        mistakes = {slips.OTHER_YEARS: other, slips.POPULATION: 0.007}
        return Key(value, mistakes=mistakes | {slips.AGAINST_MEAN: against_mean})

    def score(means: Array) -> float:
        return r2(test.returns, np.broadcast_to(means, test.returns.shape))

    lost = int(np.sum(r2(test.returns, test.truth, axis=1) < 0))
    rho = mean_correlation(train.returns - train.truth)
    return {
        "ceiling_train": ceiling(train, early, late),
        "ceiling_test": ceiling(test, late, early),
        "implied_ic": Key(
            math.sqrt(late),
            mistakes={slips.NO_ROOT: late, slips.ROOT_OF_PER_CENT: math.sqrt(100 * late)},
            also=[math.sqrt(round(late, 4))],
        ),
        "r2_history": Key(
            score(train.returns.mean(axis=0)),
            mistakes={
                slips.FUTURE_MEAN: score(test.returns.mean(axis=0)),
                slips.POOLED_MEAN: score(np.asarray(train.returns.mean())),
            },
        ),
        "losing_share": Key(lost / 120, 0, {slips.COUNT: lost, slips.WINNING: 1 - lost / 120}),
        "rho_bar": Key(rho, hint="Use the training years' returns less their truth."),
        "n_effective": Key(
            effective_n(rho),
            mistakes={slips.DISCOUNTED: 500 * (1 - rho), slips.RHO_SQUARED: effective_n(rho**2)},
            also=[effective_n(round(rho, 2))],
            fraction=False,
            hint="Work it out from `rho_bar`, for 500 equally volatile stocks.",
        ),
    }


@cache
def scores(seed: int) -> dict[str, Key]:
    train, test = stretches(seed)
    early, late = (ceilings(seed)[name].value for name in ("ceiling_train", "ceiling_test"))
    fitted, forecasts = ml_why.fitted_values(seed=seed), ml_why.forecasts(seed=seed)
    keys = {}
    for model, drift in DRIFTS.items():
        inside, outside = r2(train.returns, fitted[model]), r2(test.returns, forecasts[model])
        slips_in = {slips.AGAINST_MEAN: r2_against_mean(train.returns, fitted[model])}
        slips_out = {slips.AGAINST_TRUTH: r2(test.truth, forecasts[model])}
        if model == "trees":
            demeaned = test.returns - test.returns.mean(axis=1, keepdims=True)
            slips_in[slips.OTHER_YEARS], slips_out[slips.OTHER_YEARS] = outside, inside
            slips_out[slips.ON_DEMEANED] = r2(demeaned, forecasts[model])
        keys[f"{model}_in"] = Key(inside, drift, slips_in)
        keys[f"{model}_out"] = Key(outside, drift, slips_out)
        keys[f"{model}_share"] = Key(
            outside / late,
            (drift + 2 * ROUNDING) / late,
            {slips.UPSIDE_DOWN: late / outside},
            hint="Use the test years for both the score and the ceiling.",
        )
    inside, outside = keys["trees_in"].value, keys["trees_out"].value
    keys["trees_excess"] = Key(
        inside - early,
        DRIFT,
        {slips.GENERALISATION_GAP: inside - outside},
        also=[round(inside, 3) - early],
        hint="Use the training years for both the score and the ceiling.",
    )
    return keys


@cache
def track_record(seed: int) -> dict[str, Key]:
    monthly = ml_why.monthly_r2(seed=seed)
    trees, ridge = monthly["trees"].to_numpy(), monthly["ridge"].to_numpy()

    def key(series: Array, mistakes: Mapping[Misconception, float]) -> Key:
        needed = months_needed(series)
        # The months go with the inverse square of the mean, so they drift twice as far.
        # The 5% covers a rounded mean and standard deviation, either divisor, and 1.96 for 2.
        tolerance = needed * (2 * DRIFT / abs(series.mean()) + 0.05)
        hint = "Set the mean equal to two standard errors, and solve for the months."
        return Key(needed, tolerance, mistakes, [math.ceil(needed)], False, hint)

    alone = months_needed(trees)
    unpaired = 4 * (trees.var(ddof=1) + ridge.var(ddof=1)) / (trees - ridge).mean() ** 2
    return {
        "months_from_zero": key(trees, {slips.NOT_SQUARED: alone**0.5, slips.ONE_ERROR: alone / 4}),
        "months_from_ridge": key(trees - ridge, {slips.UNPAIRED: unpaired}),
    }


@cache
def flip(seed: int) -> dict[str, Key]:
    _, test = stretches(seed)
    aged = ml_why.chapter_panel(seed=seed, aged=True)[ml_why.TRAIN_MONTHS :]
    trees, yearly = ml_why.forecasts(seed=seed)["trees"], ml_why.ageing(seed=seed)
    decade, unchanged = r2(aged.returns, trees), r2(test.returns[60:], trees[60:])
    after = r2(aged.returns[60:], trees[60:])
    # The chapter averages the yearly scores, so that is accepted too.
    early, late = yearly.loc[:5].mean(), yearly.loc[6:].mean()
    return {
        "trees_before_flip": Key(
            r2(aged.returns[:60], trees[:60]), DRIFT, {slips.WHOLE_DECADE: decade}, [early["trees"]]
        ),
        "trees_after_flip": Key(
            after,
            DRIFT,
            {slips.NOT_AGED: unchanged, slips.WHOLE_DECADE: decade},
            [late["trees"]],
            # A hundredth of any score is near zero, and would pass for this one in per cent.
            fraction=min(abs(after), abs(late["trees"])) > 3 * DRIFT,
        ),
        "ceiling_after_flip": Key(r2(aged.returns[60:], aged.truth[60:]), also=[late["truth"]]),
    }


@cache
def raw(seed: int) -> dict[str, Key]:
    table = ml_why.raw_vs_demeaned(seed=seed)
    return {
        f"{model}_raw": Key(table["raw"][model], drift, {slips.NOT_RAW: table["demeaned"][model]})
        for model, drift in DRIFTS.items()
    }


@cache
def leads(seed: int) -> dict[int, float]:
    """The trees' lead over ridge, by months of training."""
    curve = ml_why.learning_curve(seed=seed)
    return dict(zip(curve.index, curve["trees"] - curve["ridge"], strict=True))


@cache
def history(seed: int) -> dict[str, Key]:
    lead = leads(seed)
    # A window at which the two are all but tied may fall either way.
    first, other = (min(m for m in lead if lead[m] > edge) for edge in (DRIFT, -DRIFT))
    hint = "Find the lead at all five windows."
    return {
        "lead_two_years": Key(lead[24], DRIFT, {slips.REVERSED: -lead[24]}),
        "lead_ten_years": Key(lead[120], DRIFT, {slips.REVERSED: -lead[120]}),
        "months_to_win": Key(first, also=[other], fraction=False, hint=hint),
    }


@cache
def all_keys(seed: int) -> dict[str, Key]:
    groups = ceilings, scores, track_record, flip, raw, history
    return {name: key for group in groups for name, key in group(seed).items()}


class Numbers:
    """One student's numerical answers beside the edition's keys."""

    def __init__(self, student: Student, seed: int) -> None:
        self._student = student
        self._keys = all_keys(seed)

    def check(
        self, name: str, follows: Callable[[], float | Sequence[float]] | None = None
    ) -> None:
        key = self._keys[name]
        self._student.check_number(
            name,
            key.value,
            fraction=key.fraction,
            tolerance=key.tolerance,
            also=key.also,
            follows=follows,
            mistakes=key.mistakes,
            hint=key.hint,
        )

    def own(self, name: str) -> float:
        """The student's earlier answer, to follow through."""
        return self._student.own_number(name, self._keys[name].value)
