"""The judgement questions."""

from contextlib import suppress

import pytest
from panel_keys import leads
from slips import OPTIONS

from psetkit.marking import Wrong
from psetkit.marking.student import FOLLOWED

# Whether the trees lead with ten years of history and with two, and the option that says so.
PICKS = {(True, True): "A", (True, False): "B", (False, True): "C", (False, False): "D"}


def choice(cell, name, title):
    return pytest.param(name, title, marks=pytest.mark.cell(cell), id=name)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        choice("q1b", "why_ceilings_differ", "Why the two ceilings differ"),
        choice("q3b", "why_zero", "Why zero is the rival"),
        choice("q7a", "why_ranking_differs", "Why the ranking changes"),
        choice("q8b", "excess_cause", "The cause of the excess"),
        choice("q9c", "why_few_stocks", "Why a month is worth so few stocks"),
        choice("q10b", "why_raw_fails", "Why raw returns fail"),
        choice("q13b", "flip_account", "What the flip did"),
        choice("q16a", "what_to_watch", "What an alarm should watch"),
        choice("q17b", "crowding_sign", "How crowding shows"),
        choice("q18a", "real_ceiling", "The ceiling on real data"),
        choice("q19", "published_best", "What the published record suggests"),
    ],
)
def test_choice(student, name, title):
    """{title}"""
    (key,) = set("ABCD") - OPTIONS[name].keys()
    student.check_choice(name, key, OPTIONS[name])


@pytest.mark.cell("q15a")
def test_which_to_trade(student, numbers, givens):
    """Which model to trade"""
    lead = leads(givens["SEED"])
    key, chosen = PICKS[lead[120] > 0, lead[24] > 0], student.choice("which_to_trade")
    with suppress(Wrong):
        own = PICKS[numbers.own("lead_ten_years") > 0, numbers.own("lead_two_years") > 0]
        if chosen == own != key:
            student.remark = FOLLOWED
            return
    student.check_choice("which_to_trade", key, OPTIONS["which_to_trade"])
