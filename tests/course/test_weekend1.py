"""The weekend problem, released and graded. The release itself proves every known answer."""

import re

import pytest
from kit import CHECKOUT, cell_of

from mlsynth import DEFAULT_SEED, ml_why
from psetkit.authoring.beside_tests import course_module
from psetkit.model.notebook import grade_id, grading, parse_notebook

AUTOMATIC_POINTS = 84

# The first answer of each chain is wrong, and the rest of the notebook uses it rightly.
EARLY_SLIPS = {
    "q1a-answer": """
from sklearn.metrics import r2_score
ceiling_train, ceiling_test = (r2_score(p.returns.ravel(), p.truth.ravel()) for p in (train, test))
""",
    "q4a-answer": """
def monthly_r2(returns, forecast):
    return 1 - ((returns - forecast) ** 2).mean(axis=1) / returns.var(axis=1)
""",
    "q9a-answer": "def mean_correlation(shocks): return np.corrcoef(shocks.T).mean()",
    "q11-answer": """
curve = ml_why.learning_curve(seed=SEED)
lead = curve["ridge"] - curve["trees"]
lead_two_years, lead_ten_years, months_to_win = lead[24], lead[120], lead.index[lead > 0][0]
""",
    "q15a-answer": 'which_to_trade = "C"',
}
FROM_THE_BOOK = {
    "q1a-answer": "ceiling_train, ceiling_test = 0.0072, 0.0060",
    "q2-answer": "implied_ic = 0.077",
    "q4b-answer": "losing_share = 23 / 120",
    "q5-answer": """
ridge_in, trees_in, network_in = 0.0039, 0.0145, 0.0064
ridge_out, trees_out, network_out = 0.0038, 0.0057, 0.0028
""",
    "q6-answer": "ridge_share, trees_share, network_share = 0.64, 0.95, 0.47",
    "q8a-answer": "trees_excess = trees_in - ceiling_train",
    "q9b-answer": "rho_bar, n_effective = 0.27, 3.7",
    "q10a-answer": "ridge_raw, trees_raw, network_raw = -0.0029, -0.0009, -0.0030",
    "q12-answer": "months_from_zero, months_from_ridge = 4.3, 21",
    "q13a-answer": "trees_before_flip, trees_after_flip, ceiling_after_flip = 0.0057, 1e-4, 0.0083",
}
# Helpers with the names that a check cell might be tempted to use, and pandas throughout.
OWN_STYLE = {
    "q16b-answer": """
import pandas as pd
window = 24
def rule(scores): return pd.Series(scores).rolling(window).mean() < 0.0025
def alarm(low): return low.idxmax() if low.any() else None
def first_alarm(r2, ic, spread): return alarm(rule(r2))
""",
    "q17a-answer": """
def control(panel):
    frame = panel.to_frame().assign(xy=lambda f: f.x0 * f.truth, xx=lambda f: f.x0**2)
    sums = frame.groupby("month")[["xy", "xx"]].sum()
    return sums.xy / sums.xx
def crowding_experiment(n_stocks, start, half_life, seed):
    size = dict(n_stocks=n_stocks, n_months=60, seed=seed)
    twin = make_panel(**size, decay_from=start, half_life=half_life)
    return control(make_panel(**size)), control(twin)
""",
}


@pytest.fixture(scope="module")
def course(released_weekend1, tmp_path_factory):
    course = released_weekend1.copy(tmp_path_factory.mktemp("graded") / "course")
    tutorial = (course.root / "source/tutorial/the-057-model.ipynb").read_bytes()
    seed = re.search(r"SEED = \d+", cell_of(parse_notebook(tutorial), "set-up")["source"])[0]
    on_the_tutorials_panel = f"""{seed}
panel = ml_why.chapter_panel(seed=SEED)
train, test = panel[:240], panel[240:]
fitted, forecast = ml_why.fitted_values(seed=SEED), ml_why.forecasts(seed=SEED)
{cell_of(course.source(), "q1a-answer")["source"]}"""
    course.submit("blank", course.blank())
    for student, answers in {
        "solved": {},
        "early-slips": EARLY_SLIPS,
        "book": FROM_THE_BOOK,
        "own-style": OWN_STYLE,
        "tutorial": {"q1a-answer": on_the_tutorials_panel},
    }.items():
        course.submit(student, course.solved(answers))
    course.psetkit("grade")
    return course


def earned(course, student):
    return {cell: score or 0 for cell, score in course.scores()[student].items()}


@pytest.mark.parametrize("student", ["solved", "own-style"])
def test_right_work_earns_every_automatic_point(course, student):
    assert sum(earned(course, student).values()) == pytest.approx(AUTOMATIC_POINTS)


def test_the_blank_earns_nothing(course):
    assert sum(earned(course, "blank").values()) == 0


def test_an_early_slip_costs_only_once(course):
    full, slipped = earned(course, "solved"), earned(course, "early-slips")
    assert {cell for cell in full if slipped[cell] < full[cell]} == {"q1a", "q4a", "q9a", "q11"}
    assert (slipped["q1a"], slipped["q11"]) == pytest.approx((2, 3.5))


def test_the_books_figures_earn_nothing(course):
    scores = earned(course, "book")
    assert [cell for cell in FROM_THE_BOOK if scores[cell.removesuffix("-answer")]] == []


def test_a_new_edition_objects_to_a_panel_that_the_book_answers():
    with course_module(CHECKOUT / "grader_tests/weekend1/edition.py") as edition:
        defaults = {"SEED": DEFAULT_SEED, "WINDOWS": ml_why.WINDOWS}
        assert list(edition["objections"](defaults, defaults)) == [
            "the book's months_to_win would pass"
        ]


def test_the_tutorials_figures_earn_next_to_nothing(course):
    scores = earned(course, "tutorial")
    # Its `network_in` differs from ours by no more than another version of torch can move it.
    assert [scores[cell] for cell in ("q1a", "q5", "q10a")] == [0, 1, 0]


def test_all_twenty_questions_are_asked_and_few_need_a_marker(course):
    cells = [cell for cell in course.blank()["cells"] if grading(cell).get("grade")]
    assert {int(re.search(r"\d+", grade_id(cell))[0]) for cell in cells} == set(range(1, 21))
    assert sum(grading(cell)["points"] for cell in cells) == 100
    assert sum(cell["cell_type"] == "markdown" for cell in cells) == 5
