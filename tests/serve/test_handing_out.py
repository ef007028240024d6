"""The order of answers, and who is handed which."""

import random
from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from psetkit.serve import likeness
from psetkit.serve.desk import HOLD_SECONDS, Desk

IDEAS = [
    "the perimeter grows linearly while the area grows with the square of the radius",
    "big ponds are cheaper to build because contractors give discounts on bulk orders",
    "ограда растёт медленнее, чем площадь пруда, поэтому отношение падает с радиусом",
]


def test_like_answers_come_together():
    rng = random.Random(0)
    ideas = [rng.randrange(3) for _ in range(90)]
    texts = [" ".join(w for w in IDEAS[idea].split() if rng.random() < 0.8) for idea in ideas]
    found = likeness.compare(texts)
    assert len(list(groupby(ideas[place] for place in found.order))) == 3
    assert found.pairs and all(ideas[one] == ideas[other] for one, other in found.pairs)


@given(st.lists(st.text(st.characters(), max_size=8), max_size=9))
def test_every_text_is_ordered_once(texts):
    assert sorted(likeness.compare(texts).order) == list(range(len(texts)))


def test_a_very_large_class_is_ordered_in_batches(monkeypatch):
    monkeypatch.setattr(likeness, "MAX_TOGETHER", 3)
    found = likeness.compare([*IDEAS, IDEAS[0], IDEAS[1], IDEAS[1] + ".", "last"])
    assert sorted(found.order) == list(range(7))
    assert found.pairs == {(4, 5)}


@given(st.lists(st.sampled_from("abc"), min_size=60, max_size=60))
def test_no_two_markers_get_the_same_answer_and_none_is_missed(turns):
    desk, order = Desk(), [str(number) for number in range(40)]
    wanted, shown, handed = set(order), dict.fromkeys("abc", ""), []
    for tab in turns:
        wanted.discard(shown[tab])
        desk.hold(tab, tab, ())
        shown[tab] = desk.take(tab, order, wanted, shown[tab]) or ""
        handed.append(shown[tab])
    assert sorted(filter(None, handed)) == sorted(order)


def test_each_marker_reads_a_stretch_of_like_answers():
    desk, order = Desk(), list("abcdefghij")
    read = {"ann": "", "ben": ""}
    for tab in ["ann", "ben"] * 3:
        desk.hold(tab, tab, read[tab])
        read[tab] += desk.take(tab, order, order, read[tab][-1:])
    assert read == {"ann": "abc", "ben": "fgh"}


def test_the_answers_of_a_marker_who_has_gone_are_handed_out_again():
    now = [0]
    desk = Desk(lambda: now[0])
    desk.hold("one", "Ann", ["a"])
    assert desk.hold("two", "Ben", ["a"]) == {"a": "Ann"}
    assert desk.take("two", ["a"], ["a"], "") is None
    now[0] += HOLD_SECONDS
    desk.hold("two", "Ben", ())
    assert desk.take("two", ["a"], ["a"], "") == "a"
