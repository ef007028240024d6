"""Properties report a small failing input, and open tasks earn smooth credit."""

import math

import pytest
from hypothesis import strategies as st

from psetkit.marking import Wrong, examples, for_all
from psetkit.marking.cases import MOST_SHRINKING_TRIES

SIZES = examples(st.tuples(st.integers(0, 10_000), st.integers(0, 10_000)), 30)
CAPPED = "total = lambda a, b: min(a, 37) + b"


@for_all(a=st.integers(0, 10_000), b=st.integers(0, 10_000), count=20)
def symmetry(student, a, b):
    forwards, backwards = student.results("total", [(a, b), (b, a)])
    if forwards != backwards:
        raise Wrong("The order should not matter.")


def check_symmetry(student):
    symmetry(student=student)


def check_total(student):
    student.check_function("total", lambda a, b: a + b, SIZES)


def test_a_function_is_shown_its_simplest_miss(notebook):
    said = "`total(38, 0)` returned 37, which is not right."
    assert notebook(CAPPED).mark(check_total) == notebook(CAPPED).mark(check_total) == (0, said)


def test_a_property_is_shown_its_simplest_failure(notebook):
    work = notebook(CAPPED)
    said = "The order should not matter. It fails for `a = 0, b = 38`."
    assert work.mark(check_symmetry) == (0, said)
    assert work.requests <= 20 + MOST_SHRINKING_TRIES


def test_a_right_answer_costs_no_search(notebook):
    work = notebook("total = lambda a, b: a + b")
    assert (work.credit(check_total), work.requests) == (1, 1)
    assert (work.credit(check_symmetry), work.requests) == (1, 21)


def test_a_blank_is_told_no_input(notebook):
    assert notebook("total = ...").mark(check_symmetry) == (0, "`total` is not answered.")


def test_a_key_that_breaks_during_the_search_changes_no_mark(notebook):
    keys = {args: sum(args) for args in SIZES}
    work = notebook(CAPPED)
    assert work.credit(lambda s: s.check_function("total", lambda *args: keys[args], SIZES)) == 0


@pytest.mark.parametrize(
    ("score", "credit", "advice"),
    [(-3, 0, "Demean."), (0.25, 0.2, "Demean."), (0.7, 0.7, "Tune."), (0.95, 1, "0.95.")],
)
def test_credit_rises_smoothly_with_a_measure(notebook, score, credit, advice):
    work = notebook("")
    scale, tips = {0: 0, 0.5: 0.4, 0.9: 1}, {0.5: "Demean.", 0.9: "Tune."}
    earned, said = work.mark(lambda s: s.check_measure("Share", score, scale, {"Ridge": 0.5}, tips))
    assert earned == pytest.approx(credit) and said.endswith(advice)
    assert (work.student.measured.value, work.student.measured.references) == (
        score,
        {"Ridge": 0.5},
    )


def test_a_measure_that_is_no_number_earns_nothing(notebook):
    assert notebook("").credit(lambda s: s.check_measure("Share", math.nan, {0: 0, 1: 1})) == 0


def test_a_search_does_not_depend_on_whose_came_before():
    def searched(drawn, limit):
        tried = []
        first = next(at for at, number in enumerate(drawn) if number > limit)
        return drawn.simplest(first, lambda n: tried.append(n) or n > limit), tried

    numbers = st.integers(0, 1000)
    shared = examples(numbers)
    for limit in (17, 400, 17, 18, 401, 400):
        simplest, tried = searched(shared, limit)
        assert simplest == limit + 1
        assert (simplest, tried) == searched(examples(numbers), limit)
