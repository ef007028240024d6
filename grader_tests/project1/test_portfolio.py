"""Part 6: the long–short portfolio."""

import numpy as np
import pytest
from experiments import performance, portfolio, traded
from hypothesis import strategies as st
from tools import long_short

from psetkit.marking import Misconception, examples, right, written, wrong

REVERSED = Misconception("Sides swapped", "The two sides are swapped: buy the highest forecasts.")
SUMMED = Misconception("A dollar in every stock", "Each side shares one dollar, so take means.")
HALVED = Misconception("Half a dollar a side", "Each side has a whole dollar.")
HINDSIGHT = Misconception(
    "Sorted by the returns", "Choose the stocks by their forecasts.", carries=False
)
MONTHLY = Misconception("Not annualised", "This is the monthly figure, not the annual one.")
TWELVE_TIMES = Misconception(
    "A Sharpe ratio times 12", "The mean grows 12-fold in a year, but the deviation only √12-fold."
)
COMPOUNDED = Misconception("A compounded return", "Take 12 times the mean monthly return.")


def case(months, n_side, neither):
    rng = np.random.default_rng([months, n_side, neither])
    forecast, noise = rng.normal(0, 0.05, (2, months, 2 * n_side + neither))
    return forecast, forecast / 2 + noise, n_side


SIZES = examples(st.tuples(st.integers(2, 9), st.integers(1, 6), st.integers(0, 9)), 20)
CASES = [case(*size) for size in [(2, 2, 1), (7, 3, 1), *SIZES]]


@pytest.mark.cell("q6a")
def test_long_short(student):
    """The portfolio's returns, on panels of many sizes"""
    mistakes = {
        REVERSED: lambda forecast, returns, n: -long_short(forecast, returns, n),
        SUMMED: lambda forecast, returns, n: n * long_short(forecast, returns, n),
        HALVED: lambda forecast, returns, n: long_short(forecast, returns, n) / 2,
        HINDSIGHT: lambda forecast, returns, n: long_short(returns, returns, n),
    }
    hint = "Sort each month's stocks afresh."
    student.check_data(
        "long_short", long_short, cases=CASES, fraction=True, mistakes=mistakes, hint=hint
    )


@pytest.mark.cell("q6b")
@pytest.mark.parametrize("name", ["annual_return", "sharpe_ratio"])
def test_performance(student, givens, name):
    """The portfolio's `{name}`"""
    seed, n_side = givens["SEED"], givens["N_SIDE"]
    monthly = portfolio(seed, n_side)
    key, other_divisor = (performance(monthly, ddof)[name] for ddof in (1, 0))
    either = (key + other_divisor) / 2  # Near enough to both to name a mistake made with either.

    def by_own_portfolio():
        own = student.as_array(student.call("long_short", *traded(seed), n_side), (60,), name)
        return [performance(own, ddof)[name] for ddof in (0, 1)]

    mistakes = {
        "annual_return": {MONTHLY: key / 12, COMPOUNDED: (1 + key / 12) ** 12 - 1},
        "sharpe_ratio": {MONTHLY: either / 12**0.5, TWELVE_TIMES: either * 12**0.5},
    }
    student.check_number(
        name,
        key,
        fraction=name == "annual_return",
        also=[other_divisor],
        follows=by_own_portfolio,
        mistakes=mistakes[name],
    )


def month_by_month(by="f", result="np.mean(r[-n_side:]) - np.mean(r[:n_side])"):
    return f"""
    def long_short(forecast, returns, n_side):
        ranked = [r[np.argsort({by})] for f, r in zip(forecast, returns)]
        return [{result} for r in ranked]
    """


ANSWERS = [
    right("q6a-answer", month_by_month()),
    wrong("q6a-answer", month_by_month(by="-f"), REVERSED),
    wrong("q6a-answer", month_by_month(by="r"), HINDSIGHT),
    wrong("q6a-answer", month_by_month(result="sum(r[-n_side:]) - sum(r[:n_side])"), SUMMED),
    right("q6b-answer", "sharpe_ratio = 12**0.5 * monthly.mean() / monthly.std()"),
    wrong("q6b-answer", "sharpe_ratio = 12 * monthly.mean() / monthly.std()", TWELVE_TIMES),
    wrong("q6b-answer", "annual_return = monthly.mean()", MONTHLY),
    written(
        "q6c",
        "Many small bets average out their noise, and the short side cancels the market. Real "
        "trading costs money, perhaps 4% a year at this turnover, and the signal would decay.",
    ),
    written("q6c", "The model is good at ranking stocks. Real markets are harder."),
]
