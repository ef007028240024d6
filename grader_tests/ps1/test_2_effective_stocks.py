"""Exercise 1.2: how many independent stocks a panel is worth."""

import pytest
from closed_forms import decimals, known_functions, near
from hypothesis import strategies as st
from numeric_key import Key

from psetkit.marking import Misconception, examples, for_all, printed, right, wrong

DRAWS = {
    "N_STOCKS": lambda rng: rng.choice([200, 250, 300, 400, 600, 800]),
    "RHO_BAR_HIGH": lambda rng: rng.choice([*range(15, 25), *range(31, 41)]) / 100,
    "RHO_BAR_LOW": lambda rng: rng.choice([0.02, 0.03, 0.04, 0.06, 0.07, 0.08]),
}

N_FOR_N_MINUS_ONE = Misconception(
    "n for n − 1", "A stock is not one of its own neighbours: count the entries off the diagonal."
)
LINEAR_DISCOUNT = Misconception(
    "Correlation as a discount",
    "Correlation does not just remove a share of the stocks. Every pair adds a covariance.",
)
CORRELATION_SQUARED = Misconception(
    "Correlation squared", "A covariance is proportional to the correlation, not to its square."
)
INFLATION_FACTOR = Misconception(
    "Variance inflation for the count",
    "This is the factor by which correlation inflates the variance, not a number of stocks.",
)
PAIRS_COUNTED_ONCE = Misconception(
    "Each pair counted once", "A covariance matrix holds each pair on both sides of its diagonal."
)


def effective_n(n, rho_bar):
    return n / (1 + (n - 1) * rho_bar)


NUMBER_SLIPS = {
    LINEAR_DISCOUNT: lambda n, rho_bar: n * (1 - rho_bar),
    PAIRS_COUNTED_ONCE: lambda n, rho_bar: effective_n(n, rho_bar / 2),
}
SLIPS = NUMBER_SLIPS | {
    N_FOR_N_MINUS_ONE: lambda n, rho_bar: n / (1 + n * rho_bar),
    CORRELATION_SQUARED: lambda n, rho_bar: effective_n(n, rho_bar**2),
    INFLATION_FACTOR: lambda n, rho_bar: 1 + (n - 1) * rho_bar,
}
PANELS = examples(st.tuples(st.integers(2, 600), decimals(0.01, 0.95, 2)), 30)


@pytest.mark.cell("q1-2a", share=0.5)
def test_effective_n(student):
    """The effective number for any panel"""
    hint = "Add the covariance matrix's diagonal and its other entries separately."
    student.check_function("effective_n", effective_n, PANELS, mistakes=SLIPS, hint=hint)


@pytest.mark.cell("q1-2a")
@for_all(n=st.integers(2, 400), count=4)
def test_extremes(student, n):
    """Independent stocks count in full, and identical stocks count as one"""
    cases = [(n, rho_bar) for rho_bar in (1.0, 0.6, 0.2, 0.0)]
    identical, close, loose, independent = student.results("effective_n", cases)
    assert identical < close < loose < independent, "More correlation should leave fewer stocks."
    assert near(independent, n), "Uncorrelated stocks should count in full."
    assert near(identical, 1), "Copies of one stock should count as exactly one."


@pytest.mark.cell("q1-2a")
@for_all(rho_bar=decimals(0.1, 0.3, 2), count=3)
def test_limit(student, rho_bar):
    """More stocks help, but only up to a limit that the correlation sets"""
    few, some, many = student.results("effective_n", [(n, rho_bar) for n in (3, 20, 1000)])
    assert few < some < many and near(many, 1 / rho_bar), (
        "Your count does not rise towards the right limit. "
        "However many stocks you average, the variance that they share remains."
    )


def keys(givens):
    n, high, low = givens["N_STOCKS"], givens["RHO_BAR_HIGH"], givens["RHO_BAR_LOW"]
    return {
        "n_eff_high_corr": Key.of_call(effective_n, (n, high), NUMBER_SLIPS, unit="stocks"),
        "n_eff_low_corr": Key.of_call(effective_n, (n, low), NUMBER_SLIPS, unit="stocks"),
    }


@pytest.mark.cell("q1-2b")
@pytest.mark.parametrize("level", ["high", "low"])
def test_effective_stocks(student, givens, level):
    """The effective number of stocks at the {level} correlation"""
    name = f"n_eff_{level}_corr"
    keys(givens)[name].check(student, name)


ANSWERS = [
    *known_functions(
        "q1-2a-answer",
        "effective_n(n, rho_bar)",
        rights=[
            "1 / (rho_bar + (1 - rho_bar) / n)",
            "n**2 / (n + n * (n - 1) * rho_bar)",
            """
            covariance = np.full((n, n), rho_bar)
            np.fill_diagonal(covariance, 1)
            return 1 / covariance.mean()
            """,
        ],
        wrongs={
            "n / (1 + n * rho_bar)": N_FOR_N_MINUS_ONE,
            "n * (1 - rho_bar)": LINEAR_DISCOUNT,
            "n / (1 + (n - 1) * rho_bar**2)": CORRELATION_SQUARED,
            "1 + (n - 1) * rho_bar": INFLATION_FACTOR,
            "n**2 / (n + n * (n - 1) / 2 * rho_bar)": PAIRS_COUNTED_ONCE,
            "n / 1 + (n - 1) * rho_bar": "not right",
            "1 / rho_bar": "ZeroDivisionError",
            "n": "leave fewer stocks. It fails for `n = 2`",
            "True": "not a number",
        },
    ),
    printed("q1-2b-answer", "n_eff_high_corr, n_eff_low_corr = 3.7, 19.3"),
    right("q1-2b-answer", "n_eff_high_corr = round(effective_n(N_STOCKS, RHO_BAR_HIGH), 1)"),
    right("q1-2b-answer", "n_eff_low_corr = np.float32(effective_n(N_STOCKS, RHO_BAR_LOW))"),
    right("q1-2b-answer", 'n_eff_low_corr = f"{effective_n(N_STOCKS, RHO_BAR_LOW):.1f} stocks"'),
    wrong("q1-2b-answer", "n_eff_high_corr = N_STOCKS * (1 - RHO_BAR_HIGH)", LINEAR_DISCOUNT),
    wrong("q1-2b-answer", "n_eff_low_corr = effective_n(N_STOCKS, RHO_BAR_HIGH)", "not right"),
    wrong("q1-2b-answer", "n_eff_low_corr = N_STOCKS + 1", "not right"),
    wrong("q1-2b-answer", "n_eff_high_corr = None", "not a number"),
]
