"""The numeric answers. Each is marked against its key, then against the student's own work."""

import math
from contextlib import suppress

import closed_forms as forms
import pytest
from numeric_keys import cross_term, numeric_keys

from psetkit.marking import Wrong


@pytest.fixture
def check(student, givens):
    """`routes` work the answer out again from the student's earlier numbers."""
    keys = numeric_keys(givens)

    def earlier(name):
        return student.own_number(name, keys[name].value)

    def check(name, *routes, variants=lambda value: [value]):
        key = keys[name]
        if key.call:
            routes += (lambda own: own_function(student, *key.call),)

        def follows():
            values = []
            for route in routes:
                with suppress(Wrong, ArithmeticError):
                    values += variants(route(earlier))
            return values

        student.check_number(
            name,
            key.value,
            fraction=key.fraction,
            tolerance=key.tolerance,
            also=key.also,
            follows=follows,
            mistakes=key.mistakes,
            hint=key.hint,
        )

    return check


def own_function(student, name, *args):
    """The student's own result, unless the function merely hands back one of its arguments."""
    others = [arg * 2 for arg in args]
    if student.result(name, *others) in others:
        raise Wrong(f"`{name}` is no attempt.")
    return student.own_result(name, *args)


def or_rounded_up(months):
    return [months, math.ceil(months)]


def either_sign(z):
    return [z, -z]


@pytest.mark.cell("q1-1b")
def test_r2_optimal(check):
    """The score at the optimal scale"""
    check("r2_optimal")


@pytest.mark.cell("q1-1b")
def test_r2_overscaled(check, givens):
    """The enthusiast's score"""
    check("r2_overscaled", lambda own: own("r2_optimal") * forms.r2_at_scale(1, givens["K"]))


@pytest.mark.cell("q1-2b")
@pytest.mark.parametrize("level", ["high", "low"])
def test_effective_stocks(check, level):
    """The effective number of stocks at the {level} correlation"""
    check(f"n_eff_{level}_corr")


@pytest.mark.cell("q1-3b")
def test_months_lenient(check):
    """Months to convince the lenient sceptic"""
    check("months_lenient", variants=or_rounded_up)


@pytest.mark.cell("q1-3b")
def test_months_strict(check, givens):
    """Months to convince the strict sceptic"""
    longer = (givens["Z_STRICT"] / givens["Z_LENIENT"]) ** 2
    check("months_strict", lambda own: own("months_lenient") * longer, variants=or_rounded_up)


@pytest.mark.cell("q1-4a")
def test_excess(check):
    """The trees' excess over the truth"""
    check("excess")


@pytest.mark.cell("q1-5c", share=0.3)
def test_window_se(check):
    """The standard error of the window's average"""
    check("window_se")


@pytest.mark.cell("q1-5c", share=0.3)
def test_window_z(check, givens):
    """How far from zero the window's average landed"""
    check("window_z", lambda own: givens["WINDOW_MEAN"] / own("window_se"), variants=either_sign)


@pytest.mark.cell("q1-5c")
def test_expected_cost(check):
    """The expected cost of the intercept"""
    check("expected_cost")


@pytest.mark.cell("q1-5d")
def test_realised_cost(check, student, givens):
    """The cost of the intercept in the test years"""
    luck, error = givens["TEST_MEAN"], givens["WINDOW_MEAN"]

    def own_cost(miss):
        return own_function(student, "intercept_cost", miss, givens["MEAN_SQUARE"])

    def plus_cross_term(own):
        expected, cross = own("expected_cost"), cross_term(givens)
        # Beside a far larger number the term is lost in rounding, and a mere copy would pass.
        added = student.number("realised_cost") - expected
        return expected + cross if added / cross > 0.5 else math.nan

    check(
        "realised_cost",
        plus_cross_term,
        lambda own: own("expected_cost") * (1 - 2 * luck / error),
        lambda own: own_cost(error - luck) - own_cost(-luck),
    )


@pytest.mark.cell("q1-8b")
def test_return_corr(check):
    """The forecast's correlation with returns"""
    check("return_corr")
