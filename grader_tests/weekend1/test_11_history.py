"""Questions 11 and 15: how much history the trees need, and which model to trade."""

import math

import pytest
from panel_key import DRIFT, Key, copied, per_edition

from mlsynth import ml_why
from psetkit.marking import Misconception, written, wrong

# The trees first lead at 96 months in most panels, so a new edition has no such window.
DRAWS = {
    "WINDOWS": lambda rng: (24, rng.randrange(36, 73, 6), rng.choice([84, 90, 102, 108]), 120, 240)
}
BOOK = {"lead_two_years": -0.0011, "months_to_win": 96}

REVERSED = Misconception("Difference reversed", "The lead is the trees' score less ridge's.")
WHICH_TO_TRADE = {
    "A": Misconception(
        "Flexible always wins", "Look at the sign of the trees' lead with two years."
    ),
    "C": Misconception(
        "Learning curve reversed", "Which model has more to gain from a longer history?"
    ),
    "D": Misconception("Simple always wins", "Look at the sign of the trees' lead with ten years."),
}
# Whether the trees lead with ten years of history and with two, and the option that says so.
PICKS = {(True, True): "A", (True, False): "B", (False, True): "C", (False, False): "D"}


@per_edition
def keys(givens):
    curve = ml_why.learning_curve(seed=givens["SEED"], windows=givens["WINDOWS"])
    lead, drift = curve["trees"] - curve["ridge"], DRIFT["trees"]
    # A window at which the two are all but tied may fall either way.
    first, other = (min(lead.index[lead > edge], default=math.inf) for edge in (drift, -drift))
    hint = "Find the lead at all five windows."
    return {
        "lead_two_years": Key(lead[24], drift, {REVERSED: -lead[24]}),
        "lead_ten_years": Key(lead[120], drift, {REVERSED: -lead[120]}),
        "months_to_win": Key(first, also=[other], fraction=False, unit="months", hint=hint),
    }


@pytest.mark.cell("q11", share=0.3)
@pytest.mark.parametrize("years", ["two", "ten"])
def test_lead(check, years):
    """The trees' lead with {years} years of training"""
    check(f"lead_{years}_years")


@pytest.mark.cell("q11")
def test_months_to_win(check, student):
    """The shortest window at which the trees lead"""
    check("months_to_win", follows=lambda: 24 if student.own_number("lead_two_years") > 0 else [])


@pytest.mark.cell("q15a")
def test_which_to_trade(student, givens):
    """Which model to trade"""

    def pick(lead):
        return PICKS[lead("lead_ten_years") > 0, lead("lead_two_years") > 0]

    key = pick(lambda name: keys(givens)[name].value)
    student.check_choice(
        "which_to_trade", key, WHICH_TO_TRADE, follows=lambda: pick(student.own_number)
    )


ANSWERS = [
    copied("q11-answer", BOOK, "lead_two_years", "lead_ten_years", "months_to_win"),
    wrong(
        "q11-answer",
        """
        lead_two_years, lead_ten_years = -lead[24], -lead[120]
        months_to_win = min(months for months in lead if -lead[months] > 0)
        """,
        REVERSED,
        earns=0.7,
    ),
    wrong("q11-answer", "months_to_win = 240", "all five windows"),
    wrong("q11-answer", "months_to_win = 24", "all five windows"),
    *(wrong("q15a-answer", f'which_to_trade = "{o}"', says) for o, says in WHICH_TO_TRADE.items()),
    written(
        "q15b",
        "Two years is too little for so many leaves, and ridge is far ahead. At ten the trees' "
        "variance has shrunk and they lead narrowly; live data would take years to confirm it.",
    ),
    written(
        "q15b",
        "The trees have the higher score with ten years, and ridge has the higher score with two.",
    ),
]
