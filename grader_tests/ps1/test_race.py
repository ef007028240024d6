"""The three models of 1.7 (c). The student's function is called once for each signal."""

import pytest
from hidden_data import SIGNALS, hidden_race
from race_marks import FLEXIBLE, KINDS, Entry

RACES = {signal: hidden_race(signal) for signal in SIGNALS}


def enter(student, signal):
    race = RACES[signal]
    return Entry(race, signal, student.call("fit_and_predict", *race.arguments))


def weak(student):
    return enter(student, "weak")


def strong(student):
    return enter(student, "strong")


@pytest.mark.cell("q1-7c", share=2 / 11)
@pytest.mark.parametrize("model", KINDS)
def test_band(student, model):
    """At a weak signal, "{model}" scores as the prescribed model does"""
    student.once(weak).check_band(model)


@pytest.mark.cell("q1-7c")
@pytest.mark.parametrize("model", FLEXIBLE)
def test_weak_order(student, model):
    """At a weak signal, "ridge" is ahead of "{model}", give or take luck"""
    student.once(weak).check_ridge_leads(model)


@pytest.mark.cell("q1-7c", share=2 / 11)
@pytest.mark.parametrize("model", FLEXIBLE)
def test_strong_order(student, model):
    """At a strong signal, "{model}" is well ahead of the linear model"""
    student.once(strong).check_leads_ridge(model)
