"""Checks for arrays, series and frames."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from psetkit.marking import Misconception, examples

DATES = pd.date_range("2020-01-31", periods=5, freq="ME")
PRICES = pd.DataFrame({"a": [97, 101.3, 99.1, 104.7, 108.2], "b": [7, 7.7, 8.3, 7.9, 8.8]}, DATES)
RETURNS = PRICES.pct_change()
LOG = Misconception("Log returns", "Simple returns were asked for.")
LOGS = np.log(PRICES).diff()


@pytest.fixture
def answering(notebook):
    def answering(code):
        work = notebook("import pandas as pd")
        work.names |= {"prices": PRICES.copy(), "r": RETURNS.copy()}
        work.add(code)
        return work

    return answering


def check_returns(student):
    student.check_data("x", RETURNS, fraction=True, mistakes={LOG: LOGS})


@pytest.mark.parametrize(
    "answer",
    [
        *("prices / prices.shift() - 1", "r[['b', 'a']]", "r.round(4)", "r.astype('float32')"),
        *("r.convert_dtypes()", "r.astype(object)", "r.rename_axis('month')"),
        *("r.set_axis(r.index.date)", "r.set_axis(r.index.as_unit('s'))"),
    ],
)
def test_a_right_frame_passes_in_any_dress(answering, answer):
    assert answering(f"x = {answer}").mark(check_returns) == (1, "")


@pytest.mark.parametrize(
    ("answer", "credit", "says"),
    [
        (
            "r.mask(r > 0.11, 0.5)",
            0,
            "1 of its 10 entries. The first is at row 2020-05-31, column 'b'",
        ),
        ("r.fillna(0)", 0, "row 2020-01-31, column 'a', where it has 0."),
        ("r.round(1)", 0, "is not right"),
        ("r * 0", 0, "is not right"),
        ("r.dropna()", 0, "has 4 rows, which is too few"),
        ("r[::-1]", 0, "in the wrong order"),
        ("r.reset_index(drop=True)", 0, "row labels, starting at 0"),
        ("r.tz_localize('UTC')", 0, "row labels"),
        ("r[['a', 'a']]", 0, "It has 'a', 'a'"),
        ("r.to_numpy()", 0, "not a pandas DataFrame"),
        ("r.map(str)", 0, "is not right"),
        ("r.map(lambda v: [v, {}])", 0, "is not right"),
        ("len", 0, "not a pandas DataFrame"),
        ("np.log(prices).diff()", 0, LOG.advice),
        ("100 * r", 0.5, "percentage"),
    ],
)
def test_a_wrong_frame_is_told_where_but_not_what(answering, answer, credit, says):
    earned, said = answering(f"x = {answer}").mark(check_returns)
    assert earned == credit and says in said
    assert "0.1139" not in said


@pytest.mark.parametrize(
    ("answer", "key", "options", "credit"),
    [
        ("[[1], [2.5]]", np.array([1, 2.5]), {}, 1),
        ("pd.Series([1, 2.5])", [1, 2.5], {}, 1),
        ("[1, 2.6]", [1, 2.5], {"tolerance": 0.2}, 1),
        ("{'b', 'a'}", ["a", "b"], {"any_order": True}, 1),
        ("[[3, 4], [1, 2]]", [[1, 2], [3, 4]], {"any_order": True}, 1),
        ("r.index", DATES.to_numpy(), {}, 1),
        ("[]", [], {"any_order": True}, 1),
        ("r.mean().to_dict()", RETURNS.mean(), {}, 1),
        ("r[['a']]", RETURNS["a"], {}, 1),
        ("r.stack()[::-1]", RETURNS.stack(), {"any_order": True}, 1),
        ("[10**7 + 1]", [10**7], {}, 0),
        ("[0, 0]", [1.5e-12, 3e-12], {}, 0),
        ("[[1, 2], [3]]", [1, 2], {}, 0),
        ("[[1, 3], [2, 4]]", [[1, 2], [3, 4]], {}, 0),
        ("[10**400, None]", [1, 2], {}, 0),
        ("[len, 'x']", [1, 2], {"any_order": True}, 0),
        ("r['a'].to_numpy()", RETURNS["a"], {}, 0),
        ("r['a'].to_period()", RETURNS["a"], {}, 0),
    ],
)
def test_arrays_and_series(answering, answer, key, options, credit):
    assert answering(f"x = {answer}").credit(lambda s: s.check_data("x", key, **options)) == credit


@pytest.mark.parametrize(
    ("returns", "credit"),
    [("np.log(prices).diff()", 1), ("-r", 1), ("r + 1", 1), ("prices**2", 0), ("r * 0 + 3", 0)],
)
def test_a_slip_in_a_frame_is_carried(answering, returns, credit):
    work = answering(f"x = {returns}\nmeans = x.mean()")
    assert work.credit(check_returns) == 0

    def check(student):
        student.check_data("means", RETURNS.mean(), follows=lambda: student.value("x").mean())

    assert work.credit(check) == credit


ROWS = examples(st.tuples(st.lists(st.integers(0, 99), min_size=1, max_size=6)), 20)


def test_a_function_is_shown_its_simplest_difference(answering):
    work = answering("totals = lambda row: np.minimum(np.cumsum(row), 9)")
    _, said = work.mark(lambda s: s.check_data("totals", np.cumsum, ROWS))
    assert said.startswith("The result of `totals([10])`") and "[0], where it has 9" in said


@pytest.mark.parametrize(("body", "credit"), [("np.cumsum(np.square(row))", 1), ("row", 0)])
def test_a_slip_in_a_function_of_arrays_is_carried(answering, body, credit):
    work = answering(f"totals = lambda row: {body}\nx = totals([3, 4])")
    assert work.credit(lambda s: s.check_data("totals", np.cumsum, ROWS)) == 0

    def check(student):
        student.check_data("x", [3, 7], follows=lambda: student.call("totals", [3, 4]))

    assert work.credit(check) == credit
