"""Questions 4 and 12: each month's score, and how many months make a track record."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import strategies as st
from known_function import known_function
from panel_key import AGAINST_MEAN, DRIFT, SQUARED_CORRELATION, Key, copied, per_edition, stretches

from mlsynth import ml_why
from psetkit.marking import PER_CENT, Misconception, examples, right, wrong

BOOK = {"losing_share": 0.19, "months_from_zero": 4.3, "months_from_ridge": 21}

POOLED_DENOMINATOR = Misconception(
    "One denominator for all months", "Each month is compared with its own squared returns."
)
COUNT = Misconception("Count for a share", "That counts months. Divide by how many there are.")
WINNING = Misconception("Winning months", "That is the share of months in which the truth wins.")
TREES_FOR_TRUTH = Misconception(
    "The trees for the truth",
    "That is how often the trees lose. Score `test.truth` as if it were the forecast.",
)
NOT_SQUARED = Misconception(
    "The square forgotten", "A standard error falls with the square root of the number of months."
)
ONE_ERROR = Misconception("One standard error", "The mean must be two standard errors from zero.")
UNPAIRED = Misconception(
    "Months not paired",
    "The two models meet the same noise each month. Take the difference first, then its spread.",
)


def small_market(months, stocks, seed):
    """Returns with a drift and a shared shock, and a forecast of them that is partly right."""
    rng = np.random.default_rng([months, stocks, seed])
    returns = rng.normal(0.02, 0.04, (months, 1)) + rng.normal(0, 0.08, (months, stocks))
    return returns, 0.2 * returns + rng.normal(0, 0.03, returns.shape)


SIZES = examples(st.tuples(st.integers(3, 14), st.integers(2, 14), st.integers(0, 999)), 20)
# A square panel lets the wrong axis through to the comparison.
MARKETS = [small_market(*size) for size in [*SIZES, (7, 7, 0)]]


def squared_errors(y, f):
    return ((y - f) ** 2).sum(axis=1)


MONTHLY_SLIPS = {
    AGAINST_MEAN: lambda y, f: 1 - squared_errors(y, f) / (y.var(axis=1) * y.shape[1]),
    POOLED_DENOMINATOR: lambda y, f: 1 - squared_errors(y, f) / (y**2).sum(axis=1).mean(),
    SQUARED_CORRELATION: lambda y, f: np.diag(np.corrcoef(y, f), len(y)) ** 2,
}


@pytest.mark.cell("q4a")
def test_monthly_r2(student):
    """Each month's R², on panels of many sizes"""
    student.check_data(
        "monthly_r2",
        lambda y, f: 1 - squared_errors(y, f) / (y**2).sum(axis=1),
        MARKETS,
        tolerance=5.1e-5,
        fraction=True,
        mistakes=MONTHLY_SLIPS,
        hint="Both sums run over one month's stocks.",
    )


def months_needed(monthly):
    return float((2 * monthly.std(ddof=1) / monthly.mean()) ** 2)


def track_record(monthly, mistakes):
    needed = months_needed(monthly)
    # The months go with the inverse square of the mean, so they drift twice as far.
    # The 5% covers a rounded mean and standard deviation, either divisor, and 1.96 for 2.
    return Key(
        needed,
        tolerance=needed * (2 * DRIFT["trees"] / abs(monthly.mean()) + 0.05),
        mistakes=mistakes,
        lesser_mistakes={NOT_SQUARED: needed**0.5, ONE_ERROR: needed / 4},
        also=[math.ceil(needed)],
        fraction=False,
        unit="months",
        hint="Set the mean equal to two standard errors, and solve for the months.",
    )


@per_edition
def keys(givens):
    monthly = ml_why.monthly_r2(seed=givens["SEED"])
    truth, trees, ridge = monthly[["truth", "trees", "ridge"]].to_numpy().T
    lost, alone = np.mean(truth < 0), months_needed(trees)
    unpaired = 4 * (trees.var(ddof=1) + ridge.var(ddof=1)) / (trees - ridge).mean() ** 2
    shares = {COUNT: np.sum(truth < 0), WINNING: 1 - lost, TREES_FOR_TRUTH: np.mean(trees < 0)}
    return {
        "losing_share": Key(lost, mistakes=shares),
        "months_from_zero": track_record(trees, {NOT_SQUARED: alone**0.5, ONE_ERROR: alone / 4}),
        "months_from_ridge": track_record(trees - ridge, {UNPAIRED: unpaired}),
    }


def own_monthly_r2(student, returns, forecast):
    return student.as_array(student.call("monthly_r2", returns, forecast), (len(returns),), "It")


@pytest.mark.cell("q4b")
def test_losing_share(check, student, givens):
    """The share of months that the truth loses"""

    def own_share():
        _, test = stretches(givens)
        share = np.mean(own_monthly_r2(student, test.returns, test.truth) < 0)
        return share if share < 1 else []

    check("losing_share", follows=own_share)


@pytest.mark.cell("q12")
@pytest.mark.parametrize("rival", ["zero", "ridge"])
def test_months_needed(check, student, givens, rival):
    """Months to tell the trees from {rival}"""

    def own_months():
        _, test = stretches(givens)
        forecasts = ml_why.forecasts(seed=givens["SEED"])
        lead = own_monthly_r2(student, test.returns, forecasts["trees"])
        if rival == "ridge":
            lead = lead - own_monthly_r2(student, test.returns, forecasts["ridge"])
        needed = months_needed(lead)
        return [needed, math.ceil(needed)]

    check(f"months_from_{rival}", follows=own_months)


TRUTH_BY_MONTH = "monthly_r2(test.returns, test.truth)"
TREES_BY_MONTH = 'np.asarray(monthly_r2(test.returns, forecast["trees"]))'
RIDGE_BY_MONTH = 'np.asarray(monthly_r2(test.returns, forecast["ridge"]))'
ERRORS = "((returns - forecast) ** 2).sum(axis=1)"
known = partial(known_function, "q4a-answer", "monthly_r2(returns, forecast)")


def months(name: str, formula: str) -> str:
    return f"{name} = (lambda t, r: {formula})({TREES_BY_MONTH}, {RIDGE_BY_MONTH})"


ANSWERS = [
    known("return r2_against_zero(returns, forecast, axis=1)"),
    known("return np.array([r2_against_zero(y, f) for y, f in zip(returns, forecast)])"),
    known(
        """
        import pandas as pd
        y, f = pd.DataFrame(returns), pd.DataFrame(forecast)
        return 1 - (y - f).pow(2).mean(axis="columns") / y.pow(2).mean(axis="columns")
        """,
    ),
    known(f"return 1 - {ERRORS} / (returns.shape[1] * returns.var(axis=1))", AGAINST_MEAN),
    known(f"return 1 - {ERRORS} / (returns**2).sum(axis=1).mean()", POOLED_DENOMINATOR),
    known(
        "return np.array([np.corrcoef(y, f)[0, 1] ** 2 for y, f in zip(returns, forecast)])",
        SQUARED_CORRELATION,
    ),
    known("return 100 * r2_against_zero(returns, forecast, axis=1)", PER_CENT),
    known("return r2_against_zero(returns, forecast, axis=0)", "has shape"),
    known("return r2_against_zero(returns, forecast)", "has shape"),
    known(f"return {ERRORS} / (returns**2).sum(axis=1)", "one month's stocks"),
    copied("q4b-answer", BOOK, "losing_share"),
    copied("q12-answer", BOOK, "months_from_zero", "months_from_ridge"),
    wrong("q4b-answer", f"losing_share = np.mean({TREES_BY_MONTH} < 0)", TREES_FOR_TRUTH),
    right(
        "q4b-answer", f"losing_share = round(sum(score < 0 for score in {TRUTH_BY_MONTH}) / 120, 3)"
    ),
    wrong("q4b-answer", f"losing_share = np.sum(np.less({TRUTH_BY_MONTH}, 0))", COUNT),
    wrong("q4b-answer", f"losing_share = np.mean(np.greater({TRUTH_BY_MONTH}, 0))", WINNING),
    wrong("q4b-answer", "losing_share = 0", "not right"),
    right("q12-answer", months("months_from_zero", "math.ceil(4 * t.var(ddof=1) / t.mean() ** 2)")),
    right(
        "q12-answer", months("months_from_ridge", "(1.96 * np.std(t - r) / np.mean(t - r)) ** 2")
    ),
    wrong("q12-answer", months("months_from_zero", "2 * t.std(ddof=1) / t.mean()"), NOT_SQUARED),
    wrong("q12-answer", months("months_from_zero", "t.var(ddof=1) / t.mean() ** 2"), ONE_ERROR),
    wrong(
        "q12-answer",
        months("months_from_ridge", "4 * (t.var(ddof=1) + r.var(ddof=1)) / np.mean(t - r) ** 2"),
        UNPAIRED,
    ),
]
