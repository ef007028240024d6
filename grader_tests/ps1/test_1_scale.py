"""Exercise 1.1: what a signal scores at each scale."""

import pytest
from closed_forms import decimals, known_functions
from hypothesis import strategies as st
from numeric_key import Key

from psetkit.marking import PER_CENT, Misconception, examples, for_all, printed, right, wrong

DRAWS = {
    "RHO": lambda rng: rng.choice([*range(35, 47), *range(55, 91)]) / 1000,
    "K": lambda rng: rng.choice([2.5, 3.5, 4]),
}

RHO_FOR_RHO_SQUARED = Misconception(
    "ρ for ρ²", "A correlation is not a share of variance. Check the power of ρ."
)
SCALE_IGNORED = Misconception(
    "Scale ignored", "Correlation does not depend on the forecast's size, but R² does."
)
BIGGER_IS_BETTER = Misconception(
    "A bigger forecast scores more",
    "Scaling a forecast up also scales up its errors. Keep every term when you expand the square.",
)
CROSS_TERM_HALVED = Misconception(
    "Cross term without its 2", "The square of a difference holds the product of its terms twice."
)
K_FOR_C = Misconception(
    "k taken for the scale", "k is a multiple of the optimal scale, so find that scale first."
)
R2_FLOORED = Misconception(
    "R² kept from going negative",
    "This R² is not the square of anything: a forecast can do worse than forecasting zero.",
)


def r2_at_scale(rho, k):
    return rho**2 * (2 * k - k**2)


NUMBER_SLIPS = {
    RHO_FOR_RHO_SQUARED: lambda rho, k: rho * (2 * k - k**2),
    SCALE_IGNORED: lambda rho, k: rho**2,
    BIGGER_IS_BETTER: lambda rho, k: (rho * k) ** 2,
}
# These can give zero, which as a number is more often a placeholder than a slip.
SLIPS = NUMBER_SLIPS | {
    CROSS_TERM_HALVED: lambda rho, k: rho**2 * (k - k**2),
    K_FOR_C: lambda rho, k: 2 * k * rho - k**2,
    R2_FLOORED: lambda rho, k: max(r2_at_scale(rho, k), 0),
}
SCALES = examples(st.tuples(decimals(0.02, 0.9, 2), decimals(0, 5, 1)), 30)


@pytest.mark.cell("q1-1a", share=1 / 2)
def test_r2_at_scale(student):
    """R² at any correlation and scale"""
    hint = "Expand the square, find where the parabola peaks, and substitute k times that scale."
    student.check_function(
        "r2_at_scale", r2_at_scale, SCALES, fraction=True, mistakes=SLIPS, hint=hint
    )


@pytest.mark.cell("q1-1a")
@for_all(rho=decimals(0.1, 0.9, 2), count=6)
def test_peak(student, rho):
    """The score peaks at the optimal scale, at the right height"""
    low, peak, high = student.results("r2_at_scale", [(rho, 0.8), (rho, 1), (rho, 1.2)])
    assert low < peak > high, "k = 1 should beat both k = 0.8 and k = 1.2."
    assert abs(peak - r2_at_scale(rho, 1)) < 1e-4, "The peak is not at the right height."


@pytest.mark.cell("q1-1a")
@for_all(rho=decimals(0.1, 0.9, 2), count=6)
def test_break_even(student, rho):
    """Too large a scale cancels the gain, and then turns it into a loss"""
    gain, even, loss = student.results("r2_at_scale", [(rho, 1.7), (rho, 2), (rho, 2.3)])
    assert gain > 0 > loss and abs(even) < 1e-6, (
        "Your score does not cross zero where it should. A parabola is symmetric about its peak."
    )


def keys(givens):
    rho, k = givens["RHO"], givens["K"]
    from_peak = "r2_optimal", lambda peak: peak * r2_at_scale(1, k)
    return {
        "r2_optimal": Key.of_call(r2_at_scale, (rho, 1), NUMBER_SLIPS, fraction=True),
        "r2_overscaled": Key.of_call(
            r2_at_scale, (rho, k), NUMBER_SLIPS, fraction=True, steps=[from_peak]
        ),
    }


@pytest.mark.cell("q1-1b")
def test_r2_optimal(student, givens):
    """The score at the optimal scale"""
    keys(givens)["r2_optimal"].check(student, "r2_optimal")


@pytest.mark.cell("q1-1b")
def test_r2_overscaled(student, givens):
    """The enthusiast's score"""
    keys(givens)["r2_overscaled"].check(student, "r2_overscaled")


EQUALS_EVERYTHING = 'type("Anything", (), {"__eq__": lambda self, other: True})()'
ANSWERS = [
    *known_functions(
        "q1-1a-answer",
        "r2_at_scale(rho, k)",
        rights=[
            "rho**2 * (1 - (k - 1) ** 2)",
            "c = k * rho\nreturn 1 - (1 - 2 * c * rho + c * c)",
            "np.polyval([-1, 2, 0], k) * np.square(rho)",
            "round(k * (2 - k) * rho * rho, 6)",
        ],
        wrongs={
            "rho * (2 * k - k**2)": RHO_FOR_RHO_SQUARED,
            "rho**2": SCALE_IGNORED,
            "(k * rho) ** 2": BIGGER_IS_BETTER,
            "k * rho**2 - (k * rho) ** 2": CROSS_TERM_HALVED,
            "2 * k * rho - k**2": K_FOR_C,
            "max(0, rho**2 * k * (2 - k))": R2_FLOORED,
            "100 * rho**2 * k * (2 - k)": PER_CENT,
            "rho ^ 2 * (2 * k - k ^ 2)": "TypeError",
            "0": "not right",
            "rho": "It fails for `rho = 0.1`",
            EQUALS_EVERYTHING: "not a number",
        },
    ),
    printed("q1-1b-answer", "r2_optimal, r2_overscaled = 0.0025, -0.0075"),
    right("q1-1b-answer", 'r2_optimal = f"{RHO**2:.3%}"'),
    right("q1-1b-answer", 'r2_overscaled = float(f"{RHO**2 * K * (2 - K):.2g}")'),
    right("q1-1b-answer", "from fractions import Fraction\nr2_optimal = Fraction(str(RHO)) ** 2"),
    wrong("q1-1b-answer", "r2_optimal = RHO", RHO_FOR_RHO_SQUARED),
    wrong("q1-1b-answer", "r2_optimal = 100 * RHO**2", PER_CENT),
    wrong("q1-1b-answer", "r2_overscaled = RHO**2", SCALE_IGNORED),
    wrong("q1-1b-answer", "r2_overscaled = (K * RHO) ** 2", BIGGER_IS_BETTER),
    wrong("q1-1b-answer", "r2_overscaled = 0", "not right"),
    wrong("q1-1b-answer", 'r2_optimal = float("nan")', "not a finite number"),
    wrong("q1-1b-answer", f"r2_optimal = {EQUALS_EVERYTHING}", "not a number"),
]
