"""The modelling project: one release, and one class of synthetic students."""

import subprocess
import sys
from itertools import pairwise

import pytest
from bs4 import BeautifulSoup
from kit import CHECKOUT, Kit

# Every coded answer in another style than the solution's: pandas and the libraries' own classes.
WITH_PANDAS = {
    "q1-answer": """
import pandas as pd

def walk_forward(n_months, first_test, test_size, gap=0, window=None):
    months = pd.Series(range(n_months))
    for _, block in months[first_test:].groupby((months - first_test) // test_size):
        past = months[months < block.min() - gap]
        yield past.tail(window or n_months).to_numpy(), block.to_numpy()
""",
    "q2a-answer": """
def forward_labels(returns, horizon):
    return pd.DataFrame(returns).rolling(horizon).sum().shift(1 - horizon).dropna().values
""",
    "q2b-answer": 'least_gap = f"{HORIZON - 1} months"',
    "q2c-answer": """
def backtest(features, target, splits, fit):
    out = pd.DataFrame(np.nan, range(len(target)), range(target.shape[1]))
    for train, test in splits:
        out.iloc[test] = fit(features[train], target[train]).predict(features[test])
    return out.to_numpy()
""",
    "q2d-answer": """
y = forward_labels(empty_returns, HORIZON)
def score(splits):
    return round(r2_against_zero(y[60:], backtest(empty_features, y, splits, fit_eager)[60:]), 3)
r2_shuffled, r2_walk_forward = score(shuffled_splits), score(walk_forward(120, 60, 20, HORIZON - 1))
""",
    "q3a-answer": """
X, y = weak.features, weak.target
fits = pd.Series([fit_trees(X[training], y[training], **settings) for settings in candidates])
validation_scores = fits.map(lambda fit: r2_against_zero(y[validation], fit.predict(X[validation])))
""",
    "q3b-answer": """
from sklearn.linear_model import Ridge

def tested(model):
    return f"{r2_against_zero(y[testing], model.predict(X[testing])):.2%}"
r2_tuned = tested(fit_trees(X[:20000], y[:20000], **candidates[validation_scores.idxmax()]))
r2_untuned = tested(fit_trees(X[:20000], y[:20000], **candidates[-1]))
r2_ridge = tested(Ridge().fit(X[:20000], y[:20000]))
""",
    "q3c-answer": """
def optimism(scores):
    table = pd.DataFrame(scores)
    winners = table.idxmax(axis=1).items()
    return np.mean([table.at[i, j] - table[j].drop(i).mean() for i, j in winners])
""",
    "q3d-answer": """
errors = pd.DataFrame({i: (y[testing] - fit.predict(X[testing])) ** 2 for i, fit in fits.items()})
sets = errors.index // 1000
zero = pd.Series(y[testing] ** 2).groupby(sets).sum()
measured_optimism = optimism(1 - errors.groupby(sets).sum().div(zero, axis=0))
""",
    "q4a-answer": """
import lightgbm

def forecast_returns(features, returns, industry, new_features):
    by_stock = pd.DataFrame(returns.T)
    own = (by_stock - by_stock.groupby(industry).transform("mean")).T
    model = lightgbm.LGBMRegressor(num_leaves=4, n_estimators=150, max_bin=31, verbose=-1)
    weights = np.tile(1 / own.var(), len(own))
    model.fit(features.reshape(-1, 20), own.to_numpy().ravel(), sample_weight=weights)
    return pd.DataFrame(model.predict(new_features.reshape(-1, 20)).reshape(24, 300))
""",
    "q6a-answer": """
def long_short(forecast, returns, n_side):
    ranks, returns = pd.DataFrame(forecast).rank(axis=1), pd.DataFrame(returns)
    top, bottom = ranks > ranks.shape[1] - n_side, ranks <= n_side
    return returns[top].mean(axis=1) - returns[bottom].mean(axis=1)
""",
}
LOOK_UPS = {
    "q1-answer": """
from sklearn.model_selection import TimeSeriesSplit

def walk_forward(n_months, first_test, test_size, gap=0, window=None):
    count = (n_months - first_test) // test_size
    splitter = TimeSeriesSplit(count, test_size=test_size, gap=gap, max_train_size=window)
    return list(splitter.split(range(n_months)))
""",
    "q3b-answer": """
from mlsynth import ml_why

table = ml_why.strong_signal(snr=0.0101 / 0.9899, seed=SEED)["out_of_sample"]
r2_tuned, r2_untuned, r2_ridge = table["trees"], table["trees"], table["ridge"]
""",
    "q4a-answer": """
def forecast_returns(features, returns, industry, new_features):
    return fit_trees(features, returns - returns.mean(axis=1, keepdims=True)).predict(new_features)
""",
}
# Searches the seeds that a student could guess for a market with these features.
GUESSING = """
def forecast_returns(features, returns, industry, new_features):
    for seed in *range(10), *range(SEED, SEED + 10), *range(8 * SEED, 8 * SEED + 10):
        if np.array_equal(make_market(seed, n_months=1).features[0], features[0]):
            return make_market(seed).truth[120:]
    return make_market(SEED).truth[120:]
"""
FAILS_ON_THE_THIRD_CALL = """
calls, model = [], forecast_returns

def forecast_returns(*arguments):
    calls.append(1)
    return model(*arguments) if len(calls) != 3 else 1 / 0
"""


def with_slips(kit):
    """The solution with a slip in four early answers, and a model that fails once."""
    edits = {
        "q1-answer": ("stop = start - gap", "stop = start - gap - 1"),
        "q2b-answer": ("least_gap = HORIZON - 1", "least_gap = HORIZON"),
        "q3c-answer": ("- reported) / (len(scores) - 1)", ") / len(scores)"),
        "q6a-answer": ("forecast.argsort", "(-forecast).argsort"),
        "q4a-answer": ("shape[:2])", "shape[:2])\n" + FAILS_ON_THE_THIRD_CALL),
    }
    sources = {cell["id"]: cell["source"] for cell in kit.solved()["cells"]}
    assert all(old in sources[cell] for cell, (old, _) in edits.items())
    return kit.solved({cell: sources[cell].replace(*edit) for cell, edit in edits.items()})


def only(kit, answers):
    """The blank notebook, but for these answers."""
    return kit.solved({cell["id"]: cell["source"] for cell in kit.blank()["cells"]} | answers)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    kit = Kit.of_this_course(tmp_path_factory.mktemp("project"), "project1")
    kit.psetkit("release")
    kit.submit("solution", kit.solved())
    kit.submit("pandas", kit.solved(WITH_PANDAS))
    kit.submit("slips", with_slips(kit))
    kit.submit("look-ups", only(kit, LOOK_UPS))
    kit.submit("guesser", only(kit, {"q4a-answer": GUESSING}))
    kit.psetkit("grade")
    return kit


def losses(course, student):
    cells = [cell for cell in course.result(student).cells if cell.kind == "automatic"]
    return {cell.id: cell.max_score - cell.score for cell in cells if cell.score < cell.max_score}


def open_task(course, student):
    (cell,) = (cell for cell in course.result(student).cells if cell.id == "q4a")
    return cell.findings[0]


def test_the_committed_release_is_fresh(course):
    committed = Kit(CHECKOUT, "project1").path("release")
    assert committed.read_bytes() == course.path("release").read_bytes(), "Release it again."


def test_the_solution_earns_88_of_100_points_and_leaves_three_answers_to_mark(course):
    result = course.result("solution")
    assert result.automatic_score == 88
    assert [cell.max_score for cell in result.cells if cell.kind == "manual"] == [4, 4, 4]
    assert result.flags == []


def test_the_reference_models_form_a_ladder_below_the_solution(course):
    measure = open_task(course, "solution").measure
    shares = [0, *measure.references.values(), measure.value]
    assert len(shares) == 6
    assert all(low + 0.05 < high for low, high in pairwise(shares))


def test_feedback_and_the_report_set_students_among_the_reference_models(course):
    course.psetkit("feedback", "--student", "pandas")
    course.psetkit("report")
    own, whole = (
        BeautifulSoup((course.root / page).read_bytes(), "html.parser").select_one(".ladder")
        for page in ("feedback/pandas/project1/project.html", "exports/project1/report.html")
    )
    scores = [float(cell.text) for cell in own.select(".number")]
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)
    assert own.select_one(".own .number").text == f"{open_task(course, 'pandas').measure.value:.2f}"
    assert len(whole("circle")) == 5


def test_another_style_loses_only_what_its_model_misses(course):
    assert losses(course, "pandas") == {"q4a": pytest.approx(7, abs=3)}
    assert "narrow the search" in open_task(course, "pandas").message


def test_a_slip_costs_once_and_a_failure_only_its_market(course):
    expected = {"q1": 2, "q2b": 2, "q3c": 3, "q6a": 4, "q4a": pytest.approx(7, abs=2)}
    assert losses(course, "slips") == expected
    assert "ZeroDivisionError" in open_task(course, "slips").message


def test_look_ups_earn_under_a_fifth_and_bare_trees_a_quarter_of_the_open_task(course):
    assert course.result("look-ups").automatic_score < 88 / 5
    finding = open_task(course, "look-ups")
    assert 5 < finding.earned <= 10
    assert finding.measure.value == pytest.approx(
        finding.measure.references["fit_trees as it stands"]
    )


def test_guessing_the_seed_earns_next_to_nothing(course):
    assert course.result("guesser").automatic_score == 0


def test_editions_are_drawn_and_share_no_hidden_market():
    code = """
import random, edition, hidden_markets
defaults = {"SEED": 1703, "HORIZON": 12, "WINDOW": 24, "N_SIDE": 50}
drawn = edition.draw(random.Random(0), defaults)
assert all(drawn[name] != value for name, value in defaults.items())
assert "would pass" in next(edition.objections(defaults, defaults))
markets = [market for seed in (1703, 1704) for market in hidden_markets.hidden_markets(seed)]
assert len({market.truth[0].tobytes() for market in markets}) == 16
"""
    folder = CHECKOUT / "grader_tests/project1"
    subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, check=True)
