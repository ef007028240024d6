"""Questions 4, 9 and 17: functions that must agree with ours on other data."""

from functools import cache

import numpy as np
import pytest
import slips
from hypothesis import strategies as st
from panel_keys import mean_correlation

from mlsynth import make_panel, r2_against_zero
from psetkit.marking import Wrong, examples
from psetkit.marking.verdict import PER_CENT, PER_CENT_CREDIT


def small_market(months, stocks, seed):
    """Returns with a drift and a shared shock, and a forecast of them that is partly right."""
    rng = np.random.default_rng([months, stocks, seed])
    returns = rng.normal(0.02, 0.04, (months, 1)) + rng.normal(0, 0.08, (months, stocks))
    return returns, 0.2 * returns + rng.normal(0, 0.03, returns.shape)


SIZES = examples(st.tuples(st.integers(3, 14), st.integers(2, 14), st.integers(0, 999)), 20)
MARKETS = [small_market(*size) for size in [(7, 7, 0), *SIZES]]


def same(results, expected, tolerance):
    pairs = zip(results, expected, strict=True)
    return all(np.abs(result - key).max() <= tolerance for result, key in pairs)


def squared_errors(y, f):
    return ((y - f) ** 2).sum(axis=1)


MONTHLY_SLIPS = {
    slips.AGAINST_MEAN: lambda y, f: 1 - squared_errors(y, f) / (y.var(axis=1) * y.shape[1]),
    slips.POOLED_DENOMINATOR: lambda y, f: 1 - squared_errors(y, f) / (y**2).sum(axis=1).mean(),
    slips.SQUARED_CORRELATION: lambda y, f: np.diag(np.corrcoef(y, f), len(y)) ** 2,
}
MONTHLY_KEYS = [r2_against_zero(y, f, axis=1) for y, f in MARKETS]


@pytest.mark.cell("q4a")
def test_monthly_r2(student):
    """Each month's R², on panels of many sizes"""
    results = [
        student.as_array(result, (len(y),), f"For {len(y)} months, the result of `monthly_r2`")
        for result, (y, _) in zip(student.call_each("monthly_r2", MARKETS), MARKETS, strict=True)
    ]
    rounding = 5.1e-5
    if same(results, MONTHLY_KEYS, rounding):
        return
    stated = "`monthly_r2` does not give each month's R² against zero."
    if same([result / 100 for result in results], MONTHLY_KEYS, rounding):
        raise Wrong(stated, PER_CENT, PER_CENT_CREDIT)
    for slip, mistaken in MONTHLY_SLIPS.items():
        if same(results, (mistaken(*market) for market in MARKETS), rounding):
            raise Wrong(stated, slip)
    raise Wrong(f"{stated} Both sums run over one month's stocks.")


def mean_absolute_correlation(shocks):
    pairs = np.triu_indices(shocks.shape[1], 1)
    return np.abs(np.corrcoef(shocks.T))[pairs].mean()


@pytest.mark.cell("q9a")
def test_mean_correlation(student):
    """The mean correlation, on panels of many sizes"""
    student.check_function(
        "mean_correlation",
        mean_correlation,
        [(returns,) for returns, _ in MARKETS],
        fraction=True,
        mistakes={
            slips.DIAGONAL: lambda shocks: np.corrcoef(shocks.T).mean(),
            slips.ACROSS_MONTHS: lambda shocks: mean_correlation(shocks.T),
            slips.ABSOLUTE: mean_absolute_correlation,
        },
        hint="Average the correlations over pairs of different columns.",
    )


# Stocks, start, half-life and seed. Few stocks keep the student's four panels cheap.
CROWDS = [(40, 11, 7.5, 604_113), (27, 32, 15, 88_270)]
PREMIUM_ROUNDING = 5.1e-6
AGEING_SLIPS = {
    slips.FLIPPED: lambda start, half_life: {"flip_from": start},
    slips.DEFAULT_HALF_LIFE: lambda start, half_life: {"decay_from": start},
    slips.HELD: lambda start, half_life: decay(start, half_life) | {"hold_ceiling": True},
}


def control(start, half_life):
    return {}


def decay(start, half_life):
    return {"decay_from": start, "half_life": half_life}


def covariance(panel, values):
    return (panel.features[..., 0] * values).mean(axis=1)


def slope(panel, values):
    return covariance(panel, values) / panel.features[..., 0].var(axis=1)


def with_ddof(panel):
    """`np.cov` over `np.var`: their divisors differ, which is too small a slip to charge for."""
    n = panel.truth.shape[1]
    return slope(panel, panel.truth) * n / (n - 1)


def correlation(panel):
    spreads = panel.features[..., 0].std(axis=1) * panel.truth.std(axis=1)
    return covariance(panel, panel.truth) / spreads


# Ways of measuring the premium, each with what is wrong with it.
MEASURES = {
    lambda panel: slope(panel, panel.truth): None,
    with_ddof: None,
    lambda panel: 100 * slope(panel, panel.truth): PER_CENT,
    lambda panel: slope(panel, panel.returns): slips.REALISED,
    lambda panel: covariance(panel, panel.truth): slips.NOT_A_SLOPE,
    correlation: slips.NOT_A_SLOPE,
}


@cache
def premiums(measure, ageing):
    return [
        measure(make_panel(seed=seed, n_stocks=n, n_months=60, **ageing(start, half_life)))
        for n, start, half_life, seed in CROWDS
    ]


def experiment(student):
    """The student's control series and crowded series, for each case."""
    subject = "The result of `crowding_experiment`"
    results = student.call_each("crowding_experiment", CROWDS)
    return np.stack([student.as_array(pair, (2, 60), subject) for pair in results], axis=1)


def measure_used(series, ageing):
    return next((m for m in MEASURES if same(series, premiums(m, ageing), PREMIUM_ROUNDING)), None)


@pytest.mark.cell("q17a")
def test_control(student):
    """The premium of x0 in the control"""
    measure = measure_used(student.once(experiment)[0], control)
    stated = "The first series is not the monthly slope of the control's truth on x0."
    if measure is None:
        raise Wrong(f"{stated} Draw 60 months, with the given `n_stocks` and `seed`.")
    if slip := MEASURES[measure]:
        raise Wrong(stated, slip, PER_CENT_CREDIT if slip == PER_CENT else 0)


@pytest.mark.cell("q17a")
def test_crowded(student):
    """The premium of x0 once the crowd arrives"""
    crowded = student.once(experiment)[1]
    # A slip in the measure has already been charged for, in the control.
    used = measure_used(crowded, decay)
    if used and (not MEASURES[used] or used == measure_used(student.once(experiment)[0], control)):
        return
    stated = "The second series is not the premium of x0 in the crowded panel."
    for slip, ageing in AGEING_SLIPS.items():
        if measure_used(crowded, ageing):
            raise Wrong(stated, slip)
    raise Wrong(f"{stated} It is the control's twin, with x0 decaying from month `start`.")
