"""Questions 1 to 13: what the student computes from the panel."""

import math

import numpy as np
import pytest
from panel_keys import effective_n, months_needed, stretches

from mlsynth import ml_why
from psetkit.marking import Wrong

cell = pytest.mark.cell
each_model = pytest.mark.parametrize("model", ml_why.MODELS)


def own_monthly_r2(student, returns, forecast):
    """The student's function from Question 4, unless it gives every month the same score."""
    scores = student.as_array(student.call("monthly_r2", returns, forecast), (120,), "It")
    if not np.ptp(scores):
        raise Wrong("`monthly_r2` ignores its arguments.")
    return scores


@cell("q1a")
@pytest.mark.parametrize("years", ["train", "test"])
def test_ceiling(numbers, years):
    """The ceiling on `{years}`"""
    numbers.check(f"ceiling_{years}")


@cell("q2")
def test_implied_ic(numbers):
    """The correlation that the ceiling implies"""
    numbers.check("implied_ic", follows=lambda: math.sqrt(numbers.own("ceiling_test")))


@cell("q3a")
def test_past_mean(numbers):
    """The score of each stock's past mean"""
    numbers.check("r2_history")


@cell("q4b")
def test_losing_share(student, numbers, givens):
    """The share of months that the truth loses"""
    _, test = stretches(givens["SEED"])

    def own_share():
        share = np.mean(own_monthly_r2(student, test.returns, test.truth) < 0)
        return share if share < 1 else []

    numbers.check("losing_share", follows=own_share)


@cell("q5")
@each_model
def test_in_sample(numbers, model):
    """In sample: {model}"""
    numbers.check(f"{model}_in")


@cell("q5")
@each_model
def test_out_of_sample(numbers, model):
    """Out of sample: {model}"""
    numbers.check(f"{model}_out")


@cell("q6")
@each_model
def test_share(numbers, model):
    """Share of the ceiling: {model}"""
    own = numbers.own
    numbers.check(f"{model}_share", follows=lambda: own(f"{model}_out") / own("ceiling_test"))


@cell("q8a")
def test_excess(numbers):
    """The trees' excess over the ceiling"""
    own = numbers.own
    numbers.check("trees_excess", follows=lambda: own("trees_in") - own("ceiling_train"))


@cell("q9b")
def test_rho_bar(student, numbers, givens):
    """The stocks' mean correlation"""
    train, _ = stretches(givens["SEED"])

    def own_correlation():
        shocks = train.returns - train.truth
        whole, part = student.results("mean_correlation", [(shocks,), (shocks[:20, :5],)])
        return whole if whole != part else []

    numbers.check("rho_bar", follows=own_correlation)


@cell("q9b")
def test_effective_number(numbers):
    """The effective number of stocks"""
    numbers.check("n_effective", follows=lambda: effective_n(numbers.own("rho_bar")))


@cell("q10a")
@each_model
def test_raw(numbers, model):
    """Trained on raw returns: {model}"""
    numbers.check(f"{model}_raw")


@cell("q11", share=0.3)
@pytest.mark.parametrize("years", ["two", "ten"])
def test_lead(numbers, years):
    """The trees' lead with {years} years of training"""
    numbers.check(f"lead_{years}_years")


@cell("q11")
def test_months_to_win(numbers):
    """The shortest window at which the trees lead"""
    numbers.check("months_to_win")


@cell("q12")
@pytest.mark.parametrize("rival", ["zero", "ridge"])
def test_months_needed(student, numbers, givens, rival):
    """Months to tell the trees from {rival}"""

    def own_months():
        _, test = stretches(givens["SEED"])
        forecasts = ml_why.forecasts(seed=givens["SEED"])
        lead = own_monthly_r2(student, test.returns, forecasts["trees"])
        if rival == "ridge":
            lead = lead - own_monthly_r2(student, test.returns, forecasts["ridge"])
        needed = months_needed(lead)
        return [needed, math.ceil(needed)]

    numbers.check(f"months_from_{rival}", follows=own_months)


@cell("q13a")
@pytest.mark.parametrize(
    ("what", "when"), [("trees", "before"), ("trees", "after"), ("ceiling", "after")]
)
def test_flip(numbers, what, when):
    """The {what} {when} the flip"""
    numbers.check(f"{what}_{when}_flip")
