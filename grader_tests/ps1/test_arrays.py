"""The repair of 1.6 and the sabotage of 1.8, judged by what they do to hidden data."""

import numpy as np
import pytest
from array_slips import DEMEAN_SLIPS, MISALIGNED, ORDER_CHANGED, SHIFTED, TOO_MILD, UNCHANGED
from hidden_data import good_forecast, lucky_panel
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mlsynth import r2_against_zero
from psetkit.marking import Wrong, examples

SHAPES = st.tuples(st.integers(1, 6), st.integers(2, 7))
BASIS_POINTS = arrays(int, SHAPES, elements=st.integers(-3000, 3000), unique=True)
PANELS = [points / 10_000 for points in examples(BASIS_POINTS, 20)]
# Room for float32, and for results rounded to a basis point.
NEAR = {"atol": 1.1e-4, "rtol": 0}

LUCKY = lucky_panel()
DESIGN = np.insert(LUCKY.features.reshape(LUCKY.returns.size, -1), 0, 1, axis=1)
LEAST_SQUARES = np.linalg.pinv(DESIGN)


def demean(returns):
    return returns - returns.mean(axis=1, keepdims=True)


def demeaned_by(student, panels):
    try:
        returned = student.call_each("demean_by_month", [(panel,) for panel in panels])
    except Wrong as failure:
        if "broadcast" in str(failure):
            raise Wrong(f"{str(failure).strip()}.", MISALIGNED) from None
        raise
    subject = "The result of `demean_by_month`"
    return [student.as_array(r, p.shape, subject) for r, p in zip(returned, panels, strict=True)]


def all_near(results, targets):
    return all(np.allclose(a, b, **NEAR) for a, b in zip(results, targets, strict=True))


def skill(target):
    """The R² that a regression on this target can expect, where the market averages zero."""
    forecast, truth = DESIGN @ (LEAST_SQUARES @ target.ravel()), LUCKY.truth.ravel()
    return np.mean(truth**2 - (truth - forecast) ** 2) / np.mean(LUCKY.returns**2)


RESCUED = skill(demean(LUCKY.returns))


@pytest.mark.cell("q1-6b", share=3 / 7)
def test_demean(student):
    """Each month averages zero, and the gaps between its stocks are kept"""
    results = demeaned_by(student, PANELS)
    if not all_near(results, map(demean, PANELS)):
        slips = (
            name for name, slip in DEMEAN_SLIPS.items() if all_near(results, map(slip, PANELS))
        )
        raise Wrong("The result is not each return less its month's average.", next(slips, None))


@pytest.mark.cell("q1-6b")
def test_market_move(student):
    """A move of the whole market changes nothing, and each month's order is kept"""
    moved = [panel + 0.03 * np.arange(1, len(panel) + 1)[:, None] for panel in PANELS]
    results = demeaned_by(student, PANELS)
    assert all_near(results, demeaned_by(student, moved)), (
        "Adding the same return to every stock in a month should leave your result as it was."
    )
    for panel, result in zip(PANELS, results, strict=True):
        steps = np.diff(np.take_along_axis(result, panel.argsort(axis=1), axis=1))
        assert (steps >= 0).all() and steps.any(), (
            "Within a month, a stock with a higher return should get a higher value."
        )


@pytest.mark.cell("q1-6b")
def test_rescue(student):
    """The new target rescues a model that fails on raw returns"""
    score = skill(*demeaned_by(student, [LUCKY.returns]))
    assert score > 0.8 * RESCUED, (
        f"On a hidden market, a regression trained on your target scores an R² of {score:.2%}. "
        "The target must lose the market's luck, but keep the differences between stocks."
    )


@pytest.mark.cell("q1-8c")
def test_sabotage(student):
    """The forecast keeps its order and its mean, and scores below zero"""
    returns, forecast = good_forecast()
    returned = student.call("sabotage", forecast)
    spoilt = student.as_array(returned, forecast.shape, "The result of `sabotage`")
    if not (np.diff(spoilt[forecast.argsort()]) > 0).all():
        raise Wrong("Your forecast ties or reverses some stocks.", ORDER_CHANGED)
    score = r2_against_zero(returns, spoilt)
    # Rounding must not decide a forecast that exactly breaks even.
    if score > -1e-8:
        cause = UNCHANGED if np.array_equal(spoilt, forecast) else TOO_MILD
        raise Wrong("Your forecast still does at least as well as a forecast of zero.", cause)
    if abs(spoilt.mean()) > 0.05 * spoilt.std():
        scaled_too = r2_against_zero(returns, spoilt - spoilt.mean()) < -1e-8
        raise Wrong(f"Your forecast averages {spoilt.mean():.3g}.", SHIFTED, scaled_too / 2)
