"""Exercise 1.5: what a lucky intercept costs."""

import math
from operator import neg

import pytest
from closed_forms import decimals, factors, known_functions, near
from hypothesis import strategies as st
from numeric_key import Key, two_figures

from psetkit.marking import (
    PER_CENT,
    Misconception,
    accepts,
    examples,
    for_all,
    printed,
    right,
    wrong,
)

# The window's average lands 1 to 2.6 standard errors below zero, and the test years' above it.
DRAWS = {
    "WINDOW_MONTHS": lambda rng: rng.choice([120, 132, 144, 156, 168, 180]),
    "WINDOW_MEAN": lambda rng: -rng.randint(56, 84) / 10_000,
    "TEST_MEAN": lambda rng: rng.randint(32, 50) / 10_000,
    "MARKET_VOL": lambda rng: rng.randint(44, 58) / 1000,
    "MEAN_SQUARE": lambda rng: rng.randint(70, 90) / 10_000,
}

ROOT_FORGOTTEN = Misconception(
    "The root forgotten", "Averaging divides the variance, not the deviation, by the months."
)
VARIANCE_FOR_ERROR = Misconception(
    "Variance for standard error", "This is the variance of the average, in squared units."
)
SUM_FOR_AVERAGE = Misconception(
    "Sum for average", "This is the deviation of the months' total. An average grows steadier."
)
ERROR_NOT_SQUARED = Misconception(
    "The error not squared", "R² is built from squared errors, and the constant is an error too."
)
COST_NOT_SCALED = Misconception(
    "Squared error for R²", "This is the rise in the mean squared error. Turn it into R²."
)
SQUARED_TWICE = Misconception(
    "Mean square squared again", "`mean_square` is in squared units already."
)
GAIN_FOR_LOSS = Misconception(
    "Change for loss", "The size is right, but the R² lost is asked for as a positive number."
)
VOL_FOR_ERROR = Misconception(
    "Volatility for standard error",
    "The window's average is far steadier than one month. Measure it in its own standard errors.",
)
CROSS_TERM_DROPPED = Misconception(
    "Cross term dropped", "The errors no longer average zero, so a term that vanished now stays."
)
CROSS_TERM_SIGN = Misconception(
    "Cross term's sign", "Ask whether the intercept points towards the test years' luck or away."
)
CROSS_TERM_HALVED = Misconception(
    "Cross term without its 2", "The square of a sum holds the product of its terms twice."
)
BASELINE_FORGOTTEN = Misconception(
    "The unspoilt forecast's error forgotten",
    "The forecast without the intercept misses the test years' average too. Take the difference.",
)


def standard_error(vol, months):
    return vol / math.sqrt(months)


ERROR_SLIPS = {
    ROOT_FORGOTTEN: lambda vol, months: vol / months,
    VARIANCE_FOR_ERROR: lambda vol, months: vol**2 / months,
    SUM_FOR_AVERAGE: lambda vol, months: vol * math.sqrt(months),
}
WINDOWS = examples(st.tuples(decimals(0.01, 0.4, 3), st.integers(2, 600)), 30)
# These errors are so large that rounding cannot hide how they scale.
for_short_windows = for_all(vol=decimals(0.1, 0.4, 2), months=st.integers(2, 20), count=6)


@pytest.mark.cell("q1-5a", share=0.5)
def test_standard_error(student):
    """The standard error for any volatility and window"""
    hint = "Find the variance of the average first: independent months' variances add."
    student.check_function(
        "standard_error", standard_error, WINDOWS, fraction=True, mistakes=ERROR_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-5a")
@for_short_windows
def test_error_direction(student, vol, months):
    """The error rises with the volatility and falls with the months"""
    cases = (vol, months), (2 * vol, months), (vol, 2 * months)
    wilder, longer = factors(student, "standard_error", *cases)
    assert wilder > 1, "A wilder market should leave a larger error."
    assert 0 < longer < 1, "A longer window should leave a smaller error."


@pytest.mark.cell("q1-5a")
@for_short_windows
def test_error_scaling(student, vol, months):
    """How many more months make up for twice the volatility"""
    cases = (vol, months), (2 * vol, months), (2 * vol, 4 * months)
    wilder, made_up = factors(student, "standard_error", *cases)
    assert wilder > 1 and near(made_up, 1), (
        "Your error does not trade volatility against months at the right rate."
    )


def intercept_cost(error, mean_square):
    return error**2 / mean_square


COST_SLIPS = {
    ERROR_NOT_SQUARED: lambda error, mean_square: error / mean_square,
    COST_NOT_SCALED: lambda error, mean_square: error**2,
    SQUARED_TWICE: lambda error, mean_square: (error / mean_square) ** 2,
    GAIN_FOR_LOSS: lambda error, mean_square: -intercept_cost(error, mean_square),
}
SIZES = decimals(0.002, 0.03, 4)
ERRORS = examples(st.tuples(SIZES | SIZES.map(neg), decimals(0.002, 0.05, 4)), 30)
for_large_errors = for_all(
    error=decimals(0.02, 0.04, 3), mean_square=decimals(0.007, 0.02, 3), count=6
)


@pytest.mark.cell("q1-5b", share=0.5)
def test_intercept_cost(student):
    """The cost of any constant error"""
    hint = "Expand the squared error with the constant in it. One term averages to zero."
    student.check_function(
        "intercept_cost", intercept_cost, ERRORS, fraction=True, mistakes=COST_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-5b")
@for_large_errors
def test_cost_of_twice_the_error(student, error, mean_square):
    """How the cost grows with the error, whichever its sign"""
    (larger,) = factors(student, "intercept_cost", (error, mean_square), (-2 * error, mean_square))
    assert near(larger, 4), (
        "An error twice as large, in the other direction, changes your cost by the wrong factor."
    )


@pytest.mark.cell("q1-5b")
@for_large_errors
def test_cost_among_larger_returns(student, error, mean_square):
    """The same error matters less where returns are larger"""
    cases = (error, mean_square), (2 * error, mean_square), (error, 2 * mean_square)
    larger, wilder = factors(student, "intercept_cost", *cases)
    assert larger > 1 and near(wilder, 0.5), (
        "The cost should rise with the error, and be measured against the mean square."
    )


def keys(givens):
    window = givens["MARKET_VOL"], givens["WINDOW_MONTHS"]
    mean, luck, mean_square = givens["WINDOW_MEAN"], givens["TEST_MEAN"], givens["MEAN_SQUARE"]
    se, cost = standard_error(*window), intercept_cost(mean, mean_square)
    cross = -2 * mean * luck / mean_square
    # The name `expected_cost` also fits the cost to expect before the window is seen.
    typical = [intercept_cost(error, mean_square) for error in (se, two_figures(se))]

    def after_a_slip(step):
        """Part (d) is about this window, so it does not follow from the typical cost."""
        return "expected_cost", lambda own: math.nan if accepts(own, typical[0]) else step(own)

    return {
        "window_se": Key.of_call(standard_error, window, ERROR_SLIPS, fraction=True),
        "window_z": Key(
            abs(mean) / se,
            "How many times does the standard error fit between the window's average and zero?",
            unit="standard errors",
            also=[abs(mean) / two_figures(se)],
            mistakes={VOL_FOR_ERROR: abs(mean) / givens["MARKET_VOL"]},
            steps=[("window_se", lambda own_se: abs(mean / own_se))],
            variant=neg,
        ),
        "expected_cost": Key.of_call(
            intercept_cost, (mean, mean_square), COST_SLIPS, fraction=True, also=typical
        ),
        "realised_cost": Key(
            cost + cross,
            "Expand the mean squared error with the intercept and without it, and compare.",
            fraction=True,
            # Each of the two terms may have been rounded before they were added.
            tolerance=0.02 * (cost + cross),
            also=[two_figures(cost) + two_figures(cross)],
            mistakes={
                CROSS_TERM_DROPPED: cost,
                CROSS_TERM_SIGN: cost - cross,
                CROSS_TERM_HALVED: cost + cross / 2,
                BASELINE_FORGOTTEN: intercept_cost(mean - luck, mean_square),
                GAIN_FOR_LOSS: -(cost + cross),
            },
            steps=[
                after_a_slip(lambda own: own + cross),
                after_a_slip(lambda own: own * (cost + cross) / cost),
            ],
        ),
    }


@pytest.mark.cell("q1-5c", share=0.3)
def test_window_se(student, givens):
    """The standard error of the window's average"""
    keys(givens)["window_se"].check(student, "window_se")


@pytest.mark.cell("q1-5c", share=0.3)
def test_window_z(student, givens):
    """How far from zero the window's average landed"""
    keys(givens)["window_z"].check(student, "window_z")


@pytest.mark.cell("q1-5c")
def test_expected_cost(student, givens):
    """The expected cost of the intercept"""

    def cost_of_own_error():
        se = student.own_number("window_se")
        return student.own_result("intercept_cost", se, givens["MEAN_SQUARE"])

    keys(givens)["expected_cost"].check(student, "expected_cost", cost_of_own_error)


@pytest.mark.cell("q1-5d")
def test_realised_cost(student, givens):
    """The cost of the intercept in the test years"""
    luck, error = givens["TEST_MEAN"], givens["WINDOW_MEAN"]

    def own_cost(miss):
        return student.own_result("intercept_cost", miss, givens["MEAN_SQUARE"])

    key = keys(givens)["realised_cost"]
    key.check(student, "realised_cost", lambda: own_cost(error - luck) - own_cost(-luck))


COST = "WINDOW_MEAN**2 / MEAN_SQUARE"
CROSS = "2 * WINDOW_MEAN * TEST_MEAN / MEAN_SQUARE"
ANSWERS = [
    *known_functions(
        "q1-5a-answer",
        "standard_error(vol, months)",
        rights=["vol * months**-0.5", "np.sqrt(vol**2 / months)", "np.float32(vol / months**0.5)"],
        wrongs={
            "vol / months": ROOT_FORGOTTEN,
            "vol**2 / months": VARIANCE_FOR_ERROR,
            "vol * math.sqrt(months)": SUM_FOR_AVERAGE,
            "100 * vol / math.sqrt(months)": PER_CENT,
            "vol / math.sqrt(months / 12)": "not right",
            "vol": "a smaller error. It fails for `vol = 0.1, months = 2`",
            'float("nan")': "not a finite number",
        },
    ),
    *known_functions(
        "q1-5b-answer",
        "intercept_cost(error, mean_square)",
        rights=[
            "error * error / mean_square",
            "(error / np.sqrt(mean_square)) ** 2",
            "(mean_square + error**2) / mean_square - 1",
        ],
        wrongs={
            "error / mean_square": ERROR_NOT_SQUARED,
            "error**2": COST_NOT_SCALED,
            "error**2 / mean_square**2": SQUARED_TWICE,
            "-(error**2) / mean_square": GAIN_FOR_LOSS,
            "100 * error**2 / mean_square": PER_CENT,
            "1 - error**2 / mean_square": "not right",
            "abs(error)": "wrong factor",
        },
    ),
    printed("q1-5c-answer", "window_se, window_z, expected_cost = 0.0029, 1.9, 0.0034"),
    right(
        "q1-5c-answer",
        """
        window_se = round(MARKET_VOL / WINDOW_MONTHS**0.5, 4)
        window_z = round(WINDOW_MEAN / window_se, 1)
        """,
    ),
    right("q1-5c-answer", f'expected_cost = f"{{{COST}:.2%}}"'),
    right("q1-5c-answer", "expected_cost = intercept_cost(window_se, MEAN_SQUARE)"),
    wrong("q1-5c-answer", "window_se = MARKET_VOL / WINDOW_MONTHS", ROOT_FORGOTTEN, earns=0.7),
    wrong("q1-5c-answer", "window_z = abs(WINDOW_MEAN) / MARKET_VOL", VOL_FOR_ERROR),
    wrong("q1-5c-answer", "expected_cost = WINDOW_MEAN**2", COST_NOT_SCALED),
    wrong("q1-5c-answer", f"expected_cost = -{COST}", GAIN_FOR_LOSS),
    wrong("q1-5c-answer", f"expected_cost = 100 * {COST}", PER_CENT),
    printed("q1-5d-answer", "realised_cost = 0.0067"),
    right(
        "q1-5d-answer",
        "realised_cost = ((TEST_MEAN - WINDOW_MEAN) ** 2 - TEST_MEAN**2) / MEAN_SQUARE",
    ),
    right("q1-5d-answer", f"realised_cost = round({COST}, 4) - round({CROSS}, 4)"),
    wrong("q1-5d-answer", f"realised_cost = {COST}", CROSS_TERM_DROPPED),
    wrong("q1-5d-answer", f"realised_cost = {COST} + {CROSS}", CROSS_TERM_SIGN),
    wrong("q1-5d-answer", f"realised_cost = {COST} - {CROSS} / 2", CROSS_TERM_HALVED),
    wrong("q1-5d-answer", f"realised_cost = {CROSS} - {COST}", GAIN_FOR_LOSS),
    wrong(
        "q1-5d-answer",
        "realised_cost = (WINDOW_MEAN - TEST_MEAN) ** 2 / MEAN_SQUARE",
        BASELINE_FORGOTTEN,
    ),
]
