"""Exercise 1.8: the proof, and its uses. A step of the proof may follow from the one before."""

import math

import numpy as np
import pytest
from closed_forms import known_functions
from numeric_key import Key, two_figures

from mlsynth import r2_against_zero
from psetkit.marking import Misconception, Wrong, printed, right, written, wrong

DRAWS = {"TRUTH_CORR": lambda rng: rng.randint(80, 91) / 100}
HIDDEN_SEED = 0x92A7C05E4B1F38D6E07C5A3B8D14F629

RHO_FOR_RHO_SQUARED = Misconception(
    "ρ for ρ²", "A correlation is not a share of variance. Check the power of ρ."
)
CROSS_TERM_HALVED = Misconception(
    "Cross term without its 2", "The square of a difference holds the product of its terms twice."
)
CORRELATION_FOR_COVARIANCE = Misconception(
    "Correlation for covariance", "E[yf] is a covariance, which carries the units of y and of f."
)
CROSS_TERM_ADDED = Misconception(
    "Cross term added", "A forecast that moves with the return should lower the error."
)
SCALE_NOT_SQUARED = Misconception("Scale not squared", "Squaring c·f squares the c as well.")
UNEXPLAINED_SHARE = Misconception(
    "Unexplained share for R²", "This is the share of the mean square that is left unexplained."
)
NOT_NORMALISED = Misconception(
    "Gain in squared error for R²", "R² has no units: measure the gain against the lazy rival."
)
DEVIATIONS_SWAPPED = Misconception(
    "Deviations swapped", "Check the units: c·f must be in the units of y."
)
UNIT_DEVIATIONS = Misconception(
    "Unit deviations assumed", "That holds only if both deviations are 1."
)
VARIANCE_MATCHED = Misconception(
    "Forecast as volatile as returns", "A weak signal deserves less confidence than a strong one."
)
TRIVIAL_ROOT = Misconception(
    "The trivial root", "A scale of zero does score zero, but the parabola has a second root."
)
CEILING_FOR_CORRELATION = Misconception(
    "R² for a correlation", "The ceiling is a share of variance. What correlation does it imply?"
)
TRUTHS_CORRELATION = Misconception(
    "The truth's correlation", "This belongs to the truth itself, and the forecast is less good."
)
UNCHANGED = Misconception("Returned unchanged", "The function hands back what it was given.")
ORDER_CHANGED = Misconception(
    "The ranking changed", "The saboteur must keep the forecast's order of the stocks."
)
SHIFTED = Misconception(
    "A shift for a scale", "An intercept does harm too, but here the mean had to stay at zero."
)
TOO_MILD = Misconception(
    "Worse, but not below zero",
    "Look at the last step of your proof: which scales lose to zero?",
)

SYMBOLS = {"c": (0.2, 3.0), "rho": (0.05, 0.9), "sigma_y": (0.3, 3.0), "sigma_f": (0.3, 3.0)}

MSE = "sigma_y**2 - 2*c*rho*sigma_y*sigma_f + c**2*sigma_f**2"
R2 = f"1 - ({MSE}) / sigma_y**2"
BEST_SCALE = "rho * sigma_y / sigma_f"
BEST_R2 = "rho**2"
BREAK_EVEN = f"2 * {BEST_SCALE}"
MSE_SLIPS = {
    CORRELATION_FOR_COVARIANCE: "sigma_y**2 - 2*c*rho + c**2*sigma_f**2",
    CROSS_TERM_HALVED: "sigma_y**2 - c*rho*sigma_y*sigma_f + c**2*sigma_f**2",
    CROSS_TERM_ADDED: "sigma_y**2 + 2*c*rho*sigma_y*sigma_f + c**2*sigma_f**2",
    SCALE_NOT_SQUARED: "sigma_y**2 - 2*c*rho*sigma_y*sigma_f + c*sigma_f**2",
    UNIT_DEVIATIONS: "1 - 2*c*rho + c**2",
}
R2_SLIPS = {
    UNEXPLAINED_SHARE: f"({MSE}) / sigma_y**2",
    NOT_NORMALISED: f"sigma_y**2 - ({MSE})",
    UNIT_DEVIATIONS: "2*c*rho - c**2",
}
BEST_SCALE_SLIPS = {
    DEVIATIONS_SWAPPED: "rho * sigma_f / sigma_y",
    UNIT_DEVIATIONS: "rho",
    VARIANCE_MATCHED: "sigma_y / sigma_f",
}
BEST_R2_SLIPS = {RHO_FOR_RHO_SQUARED: "rho", NOT_NORMALISED: "rho**2 * sigma_y**2"}
BREAK_EVEN_SLIPS = {
    TRIVIAL_ROOT: "0",
    UNIT_DEVIATIONS: "2 * rho",
    DEVIATIONS_SWAPPED: "2 * rho * sigma_f / sigma_y",
}


def own(student, name):
    return student.formula(name, list(SYMBOLS))


def own_best_scale(student, at):
    # A scale that still mentions `c` does not parse here, so it cannot be followed.
    return student.formula("best_scale", [symbol for symbol in SYMBOLS if symbol != "c"])(at)


@pytest.mark.cell("q1-8a", share=2 / 7)
def test_mse(student):
    """Step 1: the mean squared error"""
    hint = "Expand the square, then write each of its three expectations in the symbols."
    student.check_formula("mse_formula", MSE, SYMBOLS, mistakes=MSE_SLIPS, hint=hint)


@pytest.mark.cell("q1-8a")
def test_r2(student):
    """Step 2: the score at any scale"""
    student.check_formula(
        "r2_formula",
        R2,
        SYMBOLS,
        follows=lambda at: 1 - own(student, "mse_formula")(at) / at["sigma_y"] ** 2,
        mistakes=R2_SLIPS,
        hint="Compare the mean squared error with that of a forecast of zero.",
    )


@pytest.mark.cell("q1-8a", share=2 / 7)
def test_best_scale(student):
    """Step 3: the optimal scale"""

    def own_peak(at):
        r2 = own(student, "r2_formula")
        left, middle, right = (r2({**at, "c": c}) for c in (-1, 0, 1))
        slope, curvature = (right - left) / 2, (right + left) / 2 - middle
        if curvature > -1e-9:
            raise Wrong("`r2_formula` has no peak.")
        return -slope / (2 * curvature)

    student.check_formula(
        "best_scale",
        BEST_SCALE,
        SYMBOLS,
        follows=own_peak,
        mistakes=BEST_SCALE_SLIPS,
        hint="Set the score's derivative with respect to c to zero.",
    )


@pytest.mark.cell("q1-8a")
def test_best_r2(student):
    """Step 4: the score at the optimal scale"""
    student.check_formula(
        "best_r2",
        BEST_R2,
        SYMBOLS,
        follows=lambda at: own(student, "r2_formula")({**at, "c": own_best_scale(student, at)}),
        mistakes=BEST_R2_SLIPS,
        hint="Substitute your optimal scale into the score, and simplify.",
    )


@pytest.mark.cell("q1-8a")
def test_break_even(student):
    """Step 5: the scale at which the score returns to zero"""
    student.check_formula(
        "break_even_scale",
        BREAK_EVEN,
        SYMBOLS,
        follows=lambda at: 2 * own_best_scale(student, at),
        mistakes=BREAK_EVEN_SLIPS,
        hint="Factorise the score, or use the parabola's symmetry.",
    )


def keys(givens):
    truth_corr, ceiling = givens["TRUTH_CORR"], givens["CEILING_TEST"]
    best = math.sqrt(ceiling)
    key = Key(
        truth_corr * best,
        "Write the correlation as a covariance over two deviations, and substitute y = μ + ε.",
        fraction=True,
        also=[truth_corr * two_figures(best)],
        mistakes={CEILING_FOR_CORRELATION: truth_corr * ceiling, TRUTHS_CORRELATION: best},
    )
    return {"return_corr": key}


@pytest.mark.cell("q1-8b")
def test_return_corr(student, givens):
    """The forecast's correlation with returns"""
    keys(givens)["return_corr"].check(student, "return_corr")


def good_forecast():
    """Returns, and a symmetric forecast at exactly its optimal scale."""
    rng = np.random.default_rng(HIDDEN_SEED)
    half = np.linspace(0.0001, 0.012, 250)
    forecast = rng.permutation(np.concatenate([half, -half]))
    noise = rng.normal(scale=0.095, size=len(forecast))
    noise -= noise.mean() + forecast * (noise @ forecast) / (forecast @ forecast)
    return forecast + noise, forecast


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
        raise Wrong(f"Your forecast averages {spoilt.mean():.3g}.", SHIFTED)


SLIPS_BY_STEP = {
    "mse_formula": MSE_SLIPS,
    "r2_formula": R2_SLIPS,
    "best_scale": BEST_SCALE_SLIPS,
    "best_r2": BEST_R2_SLIPS,
    "break_even_scale": BREAK_EVEN_SLIPS,
}
ANSWERS = [
    right(
        "q1-8a-answer",
        """
        mse_formula = "(c*sigma_f - rho*sigma_y)**2 + (1 - rho**2)*sigma_y**2"
        r2_formula = "rho**2 - (c*sigma_f/sigma_y - rho)**2"
        best_scale = "rho*sigma_y*sigma_f / sigma_f**2"
        """,
    ),
    right(
        "q1-8a-answer",
        """
        mse_formula = "σ_y² − 2 c ρ σ_y σ_f + c² σ_f²"
        best_r2 = "ρ²"
        break_even_scale = "2ρσ_y/σ_f"
        """,
    ),
    right(
        "q1-8a-answer",
        r"""
        r2_formula = r"2c\rho\frac{\sigma_f}{\sigma_y} - c^2\frac{\sigma_f^2}{\sigma_y^2}"
        best_scale = r"c^* = \frac{\rho \sigma_y}{\sigma_f}"
        best_r2 = "rho^2"
        """,
    ),
    *(
        wrong("q1-8a-answer", f'{name} = "{formula}"', misconception)
        for name, slips in SLIPS_BY_STEP.items()
        for misconception, formula in slips.items()
    ),
    wrong("q1-8a-answer", 'mse_formula = "E[(y - c*f)**2]"', "the symbols are"),
    wrong("q1-8a-answer", 'best_scale = "rho*(sigma_y/sigma_f"', "brackets"),
    wrong("q1-8a-answer", "best_r2 = None", "give a formula in quotes"),
    printed("q1-8b-answer", "return_corr = 0.071"),
    right("q1-8b-answer", "return_corr = round((TRUTH_CORR**2 * CEILING_TEST) ** 0.5, 3)"),
    right("q1-8b-answer", "return_corr = TRUTH_CORR * round(CEILING_TEST**0.5, 3)"),
    wrong("q1-8b-answer", "return_corr = TRUTH_CORR * CEILING_TEST", CEILING_FOR_CORRELATION),
    wrong("q1-8b-answer", "return_corr = CEILING_TEST**0.5", TRUTHS_CORRELATION),
    wrong("q1-8b-answer", "return_corr = TRUTH_CORR", "not right"),
    *known_functions(
        "q1-8c-answer",
        "sabotage(forecast)",
        rights=[
            "2.01 * forecast",
            "forecast / forecast.std()",
            "[10 * value for value in forecast]",
            "ranks = forecast.argsort().argsort()\nreturn ranks - ranks.mean()",
        ],
        wrongs={
            "forecast": UNCHANGED,
            "2 * forecast": TOO_MILD,
            "forecast / 10": TOO_MILD,
            "-forecast": ORDER_CHANGED,
            "np.ones_like(forecast)": ORDER_CHANGED,
            "forecast + 0.05": SHIFTED,
            "3 * forecast + 0.05": SHIFTED,
            "3": "has shape",
        },
    ),
    written(
        "q1-8d",
        "The coefficient of $c^2$ is negative, so $c^\\star$ is the top of a parabola. Matching "
        "the truth says nothing about size: $\\rho$ is small, so the best forecast is small, and "
        "anything over $2c^\\star$ loses to zero. Correlation judges the direction and $R^2$ the "
        "size too. I would shrink the forecasts by a factor fitted on validation data.",
    ),
    written(
        "q1-8d",
        "The second derivative is negative. The forecasts may be too large, so I would rescale "
        "them until the test R² is as high as possible.",
    ),
    written("q1-8d", "A negative R² means that the model is wrong, so I would discard it."),
]
