"""The numeric answers. Each is marked against its key, then against the student's own work."""

import math
from contextlib import suppress
from functools import partial

import pytest
from numeric_keys import numeric_keys, routes

from psetkit.marking import Wrong


@pytest.fixture
def check(student, givens):
    """`own_work` is a further way to get the answer from the student's functions."""
    keys = numeric_keys(givens)

    def carried(name, earlier, step):
        number = student.own_number(earlier, keys[earlier].value)
        # Beside a far larger number a step can be lost in rounding, and a mere copy would pass.
        if number == student.number(name):
            raise Wrong(f"`{name}` is a copy of `{earlier}`.")
        return step(number)

    def check(name, *own_work, variants=lambda value: [value]):
        key = keys[name]
        ways = [*own_work, *(partial(carried, name, *r) for r in routes(givens).get(name, []))]
        if key.call:
            ways.append(partial(student.own_result, *key.call))

        def follows():
            values = []
            for way in ways:
                with suppress(Wrong, ArithmeticError):
                    values += variants(way())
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


def or_rounded_up(months):
    return [months, math.ceil(months)]


def either_sign(z):
    return [z, -z]


@pytest.mark.cell("q1-1b")
def test_r2_optimal(check):
    """The score at the optimal scale"""
    check("r2_optimal")


@pytest.mark.cell("q1-1b")
def test_r2_overscaled(check):
    """The enthusiast's score"""
    check("r2_overscaled")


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
def test_months_strict(check):
    """Months to convince the strict sceptic"""
    check("months_strict", variants=or_rounded_up)


@pytest.mark.cell("q1-4a")
def test_excess(check):
    """The trees' excess over the truth"""
    check("excess")


@pytest.mark.cell("q1-5c", share=0.3)
def test_window_se(check):
    """The standard error of the window's average"""
    check("window_se")


@pytest.mark.cell("q1-5c", share=0.3)
def test_window_z(check):
    """How far from zero the window's average landed"""
    check("window_z", variants=either_sign)


@pytest.mark.cell("q1-5c")
def test_expected_cost(check):
    """The expected cost of the intercept"""
    check("expected_cost")


@pytest.mark.cell("q1-5d")
def test_realised_cost(check, student, givens):
    """The cost of the intercept in the test years"""
    luck, error = givens["TEST_MEAN"], givens["WINDOW_MEAN"]

    def own_cost(miss):
        return student.own_result("intercept_cost", miss, givens["MEAN_SQUARE"])

    check("realised_cost", lambda: own_cost(error - luck) - own_cost(-luck))


@pytest.mark.cell("q1-8b")
def test_return_corr(check):
    """The forecast's correlation with returns"""
    check("return_corr")
