"""A slip is charged once, and nonsense is never carried forward."""

import math
import random

import pytest
from hypothesis import strategies as st

from psetkit.marking import Misconception, Wrong, examples

RECORDS = examples(st.tuples(st.floats(0.001, 0.02), st.floats(0.003, 0.05), st.floats(1, 4)), 30)
RECORD = (0.0047, 0.0113, 1.96)
INVERTED = Misconception("Inverted", "A larger mean shortens the wait.")
BOOK = Misconception("The book's figure", "Use your own panel.", carries=False)
OTHER_YEARS = Misconception("Other years", "Use the test years.")
FOLLOWS = {
    "own_result": lambda student: student.own_result("months_needed", *RECORD),
    "result": lambda student: student.result("months_needed", *RECORD),
}


def months_needed(mean, sd, z):
    return (z * sd / mean) ** 2


def check_function(student):
    mistakes = {INVERTED: lambda mean, sd, z: (z * mean / sd) ** 2}
    student.check_function("months_needed", months_needed, RECORDS, mistakes=mistakes)


def later_credit(notebook, body, read="own_result", marked=True):
    work = notebook(f"months_needed = lambda mean, sd, z: {body}\nwait = months_needed{RECORD}")
    if marked:
        assert work.credit(check_function) == 0
        work.next_cell()
    key = months_needed(*RECORD)
    return work.credit(lambda s: s.check_number("wait", key, follows=lambda: FOLLOWS[read](s)))


@pytest.mark.parametrize("read", FOLLOWS)
@pytest.mark.parametrize(
    "body",
    [
        *("(z * mean / sd) ** 2", "z * sd / mean", "z * (sd / mean) ** 2", "(sd / mean) ** 2"),
        *("(z * sd) ** 2 / mean", "12 * (z * sd / mean) ** 2", "(z * sd / mean) ** 2 + 1"),
        *("(mean / z / sd) ** 2", "z**2 * sd / mean**2", "math.ceil((z * sd / mean) ** 2)"),
    ],
)
def test_a_function_with_one_slip_is_carried(notebook, body, read):
    assert later_credit(notebook, body, read) == 1


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("read", FOLLOWS)
@pytest.mark.parametrize(
    "body", ["sd * 1000 + .5", "mean + sd + z", "mean * sd * z", "z", "7", "z * 30", "sd / z + 3"]
)
def test_a_nonsense_function_is_not(notebook, body, read, marked):
    assert later_credit(notebook, body, read, marked) == 0


def test_no_random_function_is_carried(notebook):
    rng = random.Random(0)
    for _ in range(60):
        a, b, c = rng.sample(["mean", "sd", "z"], 3)
        first, second = rng.choices("+-*/", k=2)
        body = f"{rng.uniform(2, 900):.1f} * {a} {first} {b} {second} {c} + {rng.random():.2f}"
        assert later_credit(notebook, body) == 0, body


@pytest.mark.parametrize("body", ["n / (1 + n * r)", "n / (2 + (n - 1) * r)", "n / ((n - 1) * r)"])
def test_a_slip_in_one_term_of_a_function_is_carried(notebook, body):
    work = notebook(f"count = lambda n, r: {body}")
    cases = [(n, r) for n in (2, 3, 5) for r in (0.1, 0.3, 0.7)]
    assert not work.credit(
        lambda s: s.check_function("count", lambda n, r: n / (1 + (n - 1) * r), cases)
    )
    assert work.student.own_result("count", 4, 0.5) == work.names["count"](4, 0.5)


def test_a_function_is_vetted_as_it_now_stands(notebook):
    work = notebook("months_needed = lambda mean, sd, z: z * sd / mean")
    work.mark(check_function)
    work.next_cell()
    work.add("months_needed = lambda mean, sd, z: sd * 1000")
    with pytest.raises(Wrong, match="too far"):
        work.student.own_result("months_needed", *RECORD)


@pytest.mark.parametrize(
    ("ceiling", "carried"),
    [
        *[(0.0031, 1), (0.0068, 1), (0.64, 1), (0.08, 1), (0.0128, 1)],
        *[(0.006, 0), (0.5, 0), (0.02, 0), (1, 0), (0.0045, 0)],
    ],
)
def test_a_number_is_carried_if_it_is_named_or_one_slip_away(notebook, ceiling, carried):
    work = notebook(f"ceiling = {ceiling}\nic = ceiling**0.5")
    mistakes = {OTHER_YEARS: 0.0031, BOOK: 0.006}
    assert work.credit(lambda s: s.check_number("ceiling", 0.0064, mistakes=mistakes)) == 0
    work.next_cell()

    def check(student):
        student.check_number("ic", 0.08, follows=lambda: student.own_number("ceiling") ** 0.5)

    assert work.credit(check) == carried


@pytest.mark.parametrize(("earlier", "carried"), [(-40, 1), (42, 1), (300, 0), (7, 0)])
def test_a_key_vets_a_number_that_no_test_has_marked(notebook, earlier, carried):
    def check(student):
        student.check_number("b", 45, follows=lambda: student.own_number("a", 40) + 5)

    assert notebook(f"a = {earlier}\nb = a + 5").credit(check) == carried


def test_a_number_that_nonsense_puts_near_the_key_is_not_carried(notebook):
    work = notebook("months_needed = lambda mean, sd, z: sd * 2000 + 0.5\nwait = 23.1")
    work.mark(check_function)
    key = months_needed(*RECORD)
    work.mark(lambda s: s.check_number("wait", key, follows=lambda: FOLLOWS["own_result"](s)))
    with pytest.raises(Wrong, match="too far"):
        work.student.own_number("wait")


def test_a_carried_answer_is_carried_again(notebook):
    work = notebook("a = -40\nb = a + 7\nc = b * 3")
    work.mark(lambda s: s.check_number("a", 40))
    assert work.credit(lambda s: s.check_number("b", 47, follows=lambda: s.own_number("a") + 7))
    assert work.credit(lambda s: s.check_number("c", 141, follows=lambda: s.own_number("b") * 3))


@pytest.mark.parametrize(("misconception", "carried"), [(OTHER_YEARS, 1), (BOOK, 0), (None, 0)])
def test_a_test_of_the_authors_own_can_name_the_slip(notebook, misconception, carried):
    def own_test(student):
        student.call("scores", 3)
        raise Wrong("No.", misconception)

    work = notebook("scores = lambda n: np.arange(n) * 7.0\ntotal = 21")
    work.mark(own_test)
    work.next_cell()

    def check(student):
        student.check_number("total", 3, follows=lambda: sum(student.call("scores", 3)))

    assert work.credit(check) == carried


@pytest.mark.parametrize(
    ("first", "carried"),
    [("a^2 - b", 1), ("(a^2 + b)/2", 1), ("a + b", 1), ("2 a^2 + b", 1), ("a b + 3", 0)],
)
def test_a_formula_is_carried_if_it_is_one_slip_away(notebook, first, carried):
    symbols = {"a": (1, 5), "b": (1, 5)}
    work = notebook(f"first = '{first}'\nsecond = '3 ({first}) + a'")
    assert work.credit(lambda s: s.check_formula("first", "a^2 + b", symbols)) == 0

    def check(student):
        def follows(at):
            return 3 * student.formula("first", list(symbols))(at) + at["a"]

        student.check_formula("second", "3 (a^2 + b) + a", symbols, follows=follows)

    assert work.credit(check) == carried


@pytest.mark.parametrize(("lead", "carried"), [(-0.3, 1), (-7, 0)])
def test_a_choice_follows_from_a_number(notebook, lead, carried):
    work = notebook(f"lead = {lead}\npick = 'B'")
    work.mark(lambda s: s.check_number("lead", 0.3))

    def check(student):
        student.check_choice("pick", "A", follows=lambda: "AB"[student.own_number("lead") < 0])

    assert work.credit(check) == carried


@pytest.mark.parametrize(
    ("answers", "credits"),
    [
        ((0.11, 0.21, 0.31), [0, 1, 1]),  # one misconception
        ((-0.13, -0.24, 0.37), [0, 1, 1]),  # one reversed subtraction, with no name
        ((13, 24, 37), [0.5, 1, 1]),  # per cent
        ((0.11, -0.24, 37), [0, 0, 0.5]),  # three different slips
        ((0.15, 0.28, 0.41), [0, 0, 0]),  # the book's figures
        ((0, 0, 0), [0, 0, 0]),
    ],
)
def test_one_slip_is_charged_once_among_a_questions_parts(notebook, answers, credits):
    work = notebook(f"a, b, c = {answers}")
    parts = [("a", 0.13, 0.11, 0.15), ("b", 0.24, 0.21, 0.28), ("c", 0.37, 0.31, 0.41)]

    def credit(name, key, other_years, book):
        mistakes = {OTHER_YEARS: other_years, BOOK: book}
        return work.credit(lambda s: s.check_number(name, key, fraction=True, mistakes=mistakes))

    assert [credit(*part) for part in parts] == credits
    work.next_cell()
    assert credit(*parts[1]) < 1


def test_a_placeholder_that_fits_a_misconception_is_charged_each_time(notebook):
    work = notebook("a = b = 0")
    for name in "ab":
        assert work.credit(lambda s, n=name: s.check_number(n, 5, mistakes={OTHER_YEARS: 0})) == 0


def test_a_first_part_pays_for_every_misconception_that_fits_it(notebook):
    work = notebook("a, b = 3, 4")
    assert not work.credit(lambda s: s.check_number("a", 5, mistakes={INVERTED: 3, OTHER_YEARS: 3}))
    assert work.credit(lambda s: s.check_number("b", 7, mistakes={OTHER_YEARS: 4}))


@pytest.mark.parametrize("size", [0.04, 1e-3, 1e-11])
@pytest.mark.parametrize("body", ["0", "0.0 * x", "round(size * x, 1)", "size"])
def test_rounding_hides_no_small_key(notebook, size, body):
    work = notebook(f"size = {size}\nf = lambda x: {body}")
    cases = [(0.2,), (0.5,), (1.0,)]
    assert work.credit(lambda s: s.check_function("f", lambda x: size * x, cases)) == 0


@pytest.mark.parametrize(
    ("body", "credit"),
    [
        *[("round(math.exp(x), 1)", 1), ("round(math.exp(x), 3)", 1)],
        *[("float(f'{math.exp(x):.3g}')", 1), ("np.float32(math.exp(x))", 1)],
        *[("round(math.exp(x))", 0), ("math.exp(x) * (x > -4)", 0)],
    ],
)
def test_results_may_all_be_rounded_alike(notebook, body, credit):
    cases = [(-9,), (-4,), (0.3,), (2,)]
    work = notebook(f"f = lambda x: {body}")
    assert work.credit(lambda s: s.check_function("f", math.exp, cases)) == credit
