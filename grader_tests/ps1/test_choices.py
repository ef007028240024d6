"""The choices, and the ranking of 1.7."""

import re

import pytest
from options import EXCESS_MEANS, FLAW, IN_SAMPLE_RANKING, RANKING_REASON, WORST_FIRST
from race_marks import weak_ranking

from psetkit.marking import Wrong


@pytest.mark.cell("q1-4b")
def test_excess_means(student):
    """What the excess means"""
    student.check_choice("excess_means", "D", EXCESS_MEANS)


@pytest.mark.cell("q1-6a")
def test_flaw(student):
    """The flaw in the note"""
    student.check_choice("flaw", "B", FLAW)


@pytest.mark.cell("q1-7d")
def test_ranking_reason(student):
    """Why the models rank as they do"""
    student.check_choice("ranking_reason", "C", RANKING_REASON)


@pytest.mark.cell("q1-7a")
def test_ranking(student):
    """The ranking on new data"""
    key, given = weak_ranking(), student.value("ranking")
    text = str(list(given) if hasattr(given, "shape") else given)
    named = re.findall("|".join(key), text.lower())
    assert sorted(named) == sorted(key) and not isinstance(given, set | frozenset), (
        "`ranking` must list each of the three names once, in order."
    )
    if named != key:
        cause = WORST_FIRST if named == key[::-1] else IN_SAMPLE_RANKING
        raise Wrong("`ranking` is not in the right order.", cause)
