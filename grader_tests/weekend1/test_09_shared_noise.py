"""Question 9: how much of the stocks' noise is shared."""

from functools import partial

import numpy as np
import pytest
from hypothesis import strategies as st
from known_function import known_function
from panel_key import OTHER_YEARS, Key, copied, per_edition, stretches

from psetkit.marking import Misconception, examples, right, wrong

BOOK = {"rho_bar": 0.27, "n_effective": 3.7}

DIAGONAL = Misconception(
    "Diagonal included", "A stock's correlation with itself is 1, and is not a pair."
)
ACROSS_MONTHS = Misconception(
    "Months correlated, not stocks", "`np.corrcoef` correlates rows, and the rows here are months."
)
ABSOLUTE = Misconception("Signs dropped", "A negative correlation lowers the average.")
DISCOUNTED = Misconception(
    "Effective number as a discount",
    "Shared noise does more than take a share off: work out the variance of the average.",
)
RHO_SQUARED = Misconception(
    "Correlation squared", "A covariance is proportional to the correlation, not to its square."
)
WHY_FEW_STOCKS = {
    "B": Misconception(
        "Effective number applied to everything",
        "A shock that all stocks share cancels when they are compared with one another.",
    ),
    "C": Misconception(
        "Tails for correlation", "Independent shocks average away, however heavy their tails."
    ),
    "D": Misconception(
        "Persistence for correlation", "This number is about stocks within a single month."
    ),
}


def mean_of_pairs(matrix):
    return float((matrix.sum() - matrix.trace()) / (matrix.size - len(matrix)))


def mean_correlation(shocks):
    return mean_of_pairs(np.corrcoef(shocks, rowvar=False))


def effective_n(rho_bar):
    return 500 / (1 + 499 * rho_bar)


def shared_shocks(months, stocks, seed):
    rng = np.random.default_rng([months, stocks, seed])
    return rng.normal(0.02, 0.04, (months, 1)) + rng.normal(0, 0.08, (months, stocks))


SIZES = examples(st.tuples(st.integers(3, 14), st.integers(2, 14), st.integers(0, 999)), 20)
PANELS = [(shared_shocks(*size),) for size in SIZES]


@pytest.mark.cell("q9a")
def test_mean_correlation(student):
    """The mean correlation, on panels of many sizes"""
    student.check_function(
        "mean_correlation",
        mean_correlation,
        PANELS,
        fraction=True,
        mistakes={
            DIAGONAL: lambda shocks: np.corrcoef(shocks.T).mean(),
            ACROSS_MONTHS: lambda shocks: mean_correlation(shocks.T),
            ABSOLUTE: lambda shocks: mean_of_pairs(np.abs(np.corrcoef(shocks.T))),
        },
        hint="Average the correlations over pairs of different columns.",
    )


@per_edition
def keys(givens):
    train, test = stretches(givens)
    rho = mean_correlation(train.returns - train.truth)
    return {
        "rho_bar": Key(
            rho,
            lesser_mistakes={OTHER_YEARS: mean_correlation(test.returns - test.truth)},
            hint="Use the training years' returns less their truth.",
        ),
        "n_effective": Key(
            effective_n(rho),
            mistakes={DISCOUNTED: 500 * (1 - rho), RHO_SQUARED: effective_n(rho**2)},
            also=[effective_n(round(rho, 2))],
            fraction=False,
            unit="stocks",
            hint="Work it out from `rho_bar`, for 500 equally volatile stocks.",
        ),
    }


@pytest.mark.cell("q9b")
def test_rho_bar(check, student, givens):
    """The stocks' mean correlation"""

    def own_correlation():
        train, _ = stretches(givens)
        return student.own_result("mean_correlation", train.returns - train.truth)

    check("rho_bar", follows=own_correlation)


@pytest.mark.cell("q9b")
def test_effective_number(check, student):
    """The effective number of stocks"""
    check("n_effective", follows=lambda: effective_n(student.own_number("rho_bar")))


@pytest.mark.cell("q9c")
def test_why_few_stocks(student):
    """Why a month is worth so few stocks"""
    student.check_choice("why_few_stocks", "A", WHY_FEW_STOCKS)


known = partial(known_function, "q9a-answer", "mean_correlation(shocks)")
ANSWERS = [
    known(
        """
        n = shocks.shape[1]
        return (np.corrcoef(shocks.T).sum() - n) / (n * n - n)
        """,
    ),
    known(
        """
        c = np.corrcoef(shocks.T)
        np.fill_diagonal(c, np.nan)
        return round(float(np.nanmean(c)), 4)
        """,
    ),
    known(
        """
        z = (shocks - shocks.mean(axis=0)) / shocks.std(axis=0)
        n = z.shape[1]
        return (z.sum(axis=1).var() - n) / (n * (n - 1))
        """,
    ),
    known("return np.corrcoef(shocks.T).mean()", DIAGONAL),
    known(
        "return np.corrcoef(shocks)[np.triu_indices(len(shocks), 1)].mean()",
        ACROSS_MONTHS,
    ),
    known(
        "return abs(np.corrcoef(shocks.T))[np.triu_indices(shocks.shape[1], 1)].mean()",
        ABSOLUTE,
    ),
    known("return np.cov(shocks.T)[np.triu_indices(shocks.shape[1], 1)].mean()", "not right"),
    copied("q9b-answer", BOOK, "rho_bar", "n_effective"),
    right("q9b-answer", "n_effective = round(500 / (1 + 499 * round(rho_bar, 2)), 1)"),
    wrong("q9b-answer", "n_effective = 500 * (1 - rho_bar)", DISCOUNTED),
    wrong("q9b-answer", "n_effective = 500 / (1 + 499 * rho_bar**2)", RHO_SQUARED),
    wrong("q9b-answer", "rho_bar = mean_correlation(train.truth)", "less their truth"),
    *(wrong("q9c-answer", f'why_few_stocks = "{o}"', says) for o, says in WHY_FEW_STOCKS.items()),
]
