"""Every numeric answer in the notebook, worked from an edition's givens."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import closed_forms as forms

from psetkit.marking import Misconception

Givens = Mapping[str, Any]
# The name of an earlier answer, and how a later one follows from it.
Route = tuple[str, Callable[[float], float]]

WRONG_CEILING = Misconception(
    "Ceiling of the wrong years", "Score the trees and the truth on the same years."
)
RATIO_FOR_DIFFERENCE = Misconception(
    "Ratio for difference", "The question asks how much more R², not how many times as much."
)
EXCESS_REVERSED = Misconception("Excess reversed", "It is the trees that score more.")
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
BASELINE_FORGOTTEN = Misconception(
    "The unspoilt forecast's error forgotten",
    "The forecast without the intercept misses the test years' average too. Take the difference.",
)
CEILING_FOR_CORRELATION = Misconception(
    "R² for a correlation", "The ceiling is a share of variance. What correlation does it imply?"
)
TRUTHS_CORRELATION = Misconception(
    "The truth's correlation", "This belongs to the truth itself, and the forecast is less good."
)


@dataclass(frozen=True)
class Key:
    """`call` names the student's function, and its arguments, that would give this number."""

    value: float
    hint: str
    fraction: bool = False
    tolerance: float = 0.0
    also: Sequence[float] = ()
    mistakes: Mapping[Misconception, float] = field(default_factory=dict)
    call: tuple[Any, ...] = ()


def two_figures(value: float) -> float:
    return float(f"{value:.2g}")


def _from_function(
    function: Callable[..., float], args: Sequence[float], slips: forms.Slips, **options: Any
) -> Key:
    """A slip that gives the right value for these arguments is not a mistake here."""
    value = function(*args)
    mistakes = {name: slip(*args) for name, slip in slips.items()}
    return Key(
        value,
        hint=f"Check `{function.__name__}`, and the givens that you pass to it.",
        mistakes={name: wrong for name, wrong in mistakes.items() if wrong != value},
        call=(function.__name__, *args),
        **options,
    )


def _score(rho: float, k: float) -> Key:
    # A zero is more often a placeholder than a slip, so it gets no diagnosis.
    named = (forms.RHO_FOR_RHO_SQUARED, forms.SCALE_IGNORED, forms.BIGGER_IS_BETTER)
    slips = {name: forms.R2_SLIPS[name] for name in named}
    return _from_function(forms.r2_at_scale, (rho, k), slips, fraction=True)


def _months(mean: float, sd: float, z: float) -> Key:
    whole_months = math.ceil(forms.months_needed(mean, sd, z))
    named = (forms.SQUARE_FORGOTTEN, forms.Z_NOT_SQUARED)
    slips = {name: forms.MONTH_SLIPS[name] for name in named}
    return _from_function(forms.months_needed, (mean, sd, z), slips, also=[whole_months])


def _excess(trees: float, train: float, test: float) -> Key:
    mistakes = {
        WRONG_CEILING: trees - test,
        RATIO_FOR_DIFFERENCE: trees / train,
        EXCESS_REVERSED: train - trees,
    }
    return Key(trees - train, "Which two scores share their years?", True, mistakes=mistakes)


def _window_z(mean: float, vol: float, months: int) -> Key:
    error = forms.standard_error(vol, months)
    exact, rounded = abs(mean) / error, abs(mean) / two_figures(error)
    return Key(
        exact,
        "How many times does the standard error fit between the window's average and zero?",
        also=[-exact, rounded, -rounded],
        mistakes={VOL_FOR_ERROR: abs(mean) / vol},
    )


def _cross_term(givens: Givens) -> float:
    return float(-2 * givens["WINDOW_MEAN"] * givens["TEST_MEAN"] / givens["MEAN_SQUARE"])


def _realised_cost(givens: Givens) -> Key:
    error, mean_square = givens["WINDOW_MEAN"], givens["MEAN_SQUARE"]
    expected, cross = forms.intercept_cost(error, mean_square), _cross_term(givens)
    return Key(
        expected + cross,
        "Expand the mean squared error with the intercept and without it, and compare.",
        fraction=True,
        # Each of the two terms may have been rounded before they were added.
        tolerance=0.02 * (expected + cross),
        also=[two_figures(expected) + two_figures(cross)],
        mistakes={
            CROSS_TERM_DROPPED: expected,
            CROSS_TERM_SIGN: expected - cross,
            forms.CROSS_TERM_HALVED: expected + cross / 2,
            BASELINE_FORGOTTEN: forms.intercept_cost(error - givens["TEST_MEAN"], mean_square),
        },
    )


def _return_corr(truth_corr: float, ceiling: float) -> Key:
    best = math.sqrt(ceiling)
    return Key(
        truth_corr * best,
        "Write the correlation as a covariance over two deviations, and substitute y = μ + ε.",
        fraction=True,
        also=[truth_corr * two_figures(best)],
        mistakes={CEILING_FOR_CORRELATION: truth_corr * ceiling, TRUTHS_CORRELATION: best},
    )


def numeric_keys(g: Givens) -> dict[str, Key]:
    """By the name that holds the student's answer."""
    monthly = g["MONTHLY_MEAN"], g["MONTHLY_SD"]
    window = g["MARKET_VOL"], g["WINDOW_MONTHS"]
    intercept = g["WINDOW_MEAN"], g["MEAN_SQUARE"]
    discount = {forms.LINEAR_DISCOUNT: forms.COUNT_SLIPS[forms.LINEAR_DISCOUNT]}
    high, low = (g["N_STOCKS"], g["RHO_BAR_HIGH"]), (g["N_STOCKS"], g["RHO_BAR_LOW"])
    return {
        "r2_optimal": _score(g["RHO"], 1),
        "r2_overscaled": _score(g["RHO"], g["K"]),
        "n_eff_high_corr": _from_function(forms.effective_n, high, discount),
        "n_eff_low_corr": _from_function(forms.effective_n, low, discount),
        "months_lenient": _months(*monthly, g["Z_LENIENT"]),
        "months_strict": _months(*monthly, g["Z_STRICT"]),
        "excess": _excess(g["TREES_IN_SAMPLE"], g["CEILING_TRAIN"], g["CEILING_TEST"]),
        "window_se": _from_function(forms.standard_error, window, forms.ERROR_SLIPS, fraction=True),
        "window_z": _window_z(g["WINDOW_MEAN"], *window),
        "expected_cost": _from_function(
            forms.intercept_cost, intercept, forms.COST_SLIPS, fraction=True
        ),
        "realised_cost": _realised_cost(g),
        "return_corr": _return_corr(g["TRUTH_CORR"], g["CEILING_TEST"]),
    }


def routes(g: Givens) -> dict[str, list[Route]]:
    """By answer, the right ways to work it out from an earlier number."""
    return {
        "r2_overscaled": [("r2_optimal", lambda peak: peak * forms.r2_at_scale(1, g["K"]))],
        "months_strict": [
            ("months_lenient", lambda months: months * (g["Z_STRICT"] / g["Z_LENIENT"]) ** 2)
        ],
        "window_z": [("window_se", lambda error: abs(g["WINDOW_MEAN"] / error))],
        "realised_cost": [
            ("expected_cost", lambda cost: cost + _cross_term(g)),
            ("expected_cost", lambda cost: cost * (1 - 2 * g["TEST_MEAN"] / g["WINDOW_MEAN"])),
        ],
    }
