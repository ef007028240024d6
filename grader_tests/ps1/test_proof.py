"""The proof of 1.8 (a). A step also passes if it follows from the student's step before."""

import math

import proof_steps as steps
import pytest
from proof_steps import SYMBOLS

from psetkit.marking import Wrong


def own(student, name, at, uses):
    """An earlier step of the student's. It is an attempt only if it uses these symbols."""
    formula = student.formula(name, list(SYMBOLS))
    if any(math.isclose(formula(at), formula({**at, symbol: at[symbol] / 2})) for symbol in uses):
        raise Wrong(f"`{name}` is no attempt.")
    return formula


def own_parabola(student, at):
    """The coefficients of c and c² in the student's R², which must have a peak."""
    r2 = own(student, "r2_formula", at, uses=["c", "rho"])
    left, middle, right = (r2({**at, "c": c}) for c in (-1, 0, 1))
    slope, curvature = (right - left) / 2, (right + left) / 2 - middle
    if curvature > -1e-9:
        raise Wrong("`r2_formula` has no peak.")
    return slope, curvature


def own_best_scale(student, at):
    # A scale that still mentions `c` does not parse here, so it cannot be followed.
    formula = student.formula("best_scale", [symbol for symbol in SYMBOLS if symbol != "c"])
    return formula(at)


@pytest.mark.cell("q1-8a", share=2 / 7)
def test_mse(student):
    """Step 1: the mean squared error"""
    hint = "Expand the square, then write each of its three expectations in the symbols."
    student.check_formula("mse_formula", steps.MSE, SYMBOLS, mistakes=steps.MSE_SLIPS, hint=hint)


@pytest.mark.cell("q1-8a")
def test_r2(student):
    """Step 2: the score at any scale"""

    def follows(at):
        return 1 - own(student, "mse_formula", at, uses=["c", "sigma_y"])(at) / at["sigma_y"] ** 2

    hint = "Compare the mean squared error with that of a forecast of zero."
    student.check_formula(
        "r2_formula", steps.R2, SYMBOLS, follows=follows, mistakes=steps.R2_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-8a", share=2 / 7)
def test_best_scale(student):
    """Step 3: the optimal scale"""

    def follows(at):
        slope, curvature = own_parabola(student, at)
        return -slope / (2 * curvature)

    student.check_formula(
        "best_scale",
        steps.BEST_SCALE,
        SYMBOLS,
        follows=follows,
        mistakes=steps.BEST_SCALE_SLIPS,
        hint="Set the score's derivative with respect to c to zero.",
    )


@pytest.mark.cell("q1-8a")
def test_best_r2(student):
    """Step 4: the score at the optimal scale"""

    def follows(at):
        r2 = own(student, "r2_formula", at, uses=["c", "rho"])
        return r2({**at, "c": own_best_scale(student, at)})

    student.check_formula(
        "best_r2",
        steps.BEST_R2,
        SYMBOLS,
        follows=follows,
        mistakes=steps.BEST_R2_SLIPS,
        hint="Substitute your optimal scale into the score, and simplify.",
    )


@pytest.mark.cell("q1-8a")
def test_break_even(student):
    """Step 5: the scale at which the score returns to zero"""
    student.check_formula(
        "break_even_scale",
        steps.BREAK_EVEN,
        SYMBOLS,
        follows=lambda at: 2 * own_best_scale(student, at),
        mistakes=steps.BREAK_EVEN_SLIPS,
        hint="Factorise the score, or use the parabola's symmetry.",
    )
