"""Part 2: overlapping labels, the backtest, and what shuffling does to it."""

from functools import cache, partial

import numpy as np
import pytest
from experiments import EAGER_DRIFT, empty_market, fit_eager, overlap_scores, shuffled_splits
from hypothesis import strategies as st
from tools import backtest, forward_labels, walk_forward

from mlsynth import fit_ridge, r2_against_zero
from psetkit.marking import Misconception, examples, right, wrong

AVERAGED = Misconception(
    "A mean for a sum", "A label is the sum of its months' returns, not their mean."
)
COMPOUNDED = Misconception("Compounded returns", "A label is the plain sum of its months' returns.")
GAP_TOO_LONG = Misconception(
    "A gap of the whole horizon",
    "That is safe, but wastes a month: a label's first month is its own. With a horizon of one "
    "month, would you need any gap?",
)
GAP_TOO_SHORT = Misconception(
    "A gap that is too short", "Follow the last training month's label to its final return."
)
SEES_TEST = Misconception(
    "Test months in training", "Each model must be fitted on its split's training months alone."
)
ALL_OTHER_MONTHS = Misconception(
    "Training on every other month",
    "Use the split's own training months. The other months include the gap and the future.",
)
FITTED_ONCE = Misconception("One model for all splits", "Fit a new model for each split.")
ZEROS_FOR_NAN = Misconception(
    "Zeros in untested months", "Zero is a forecast. Mark a month that has none with NaN."
)
ALL_MONTHS = Misconception("Scored on other months", "Score both on months 60 to 119 only.")
GAP_LEFT_OUT = Misconception("Walking forward with no gap", "Pass your `least_gap` as the gap.")
FLATTERY = {
    "A": Misconception(
        "Long horizons are predictable", "This market's truth is zero, at every horizon."
    ),
    "B": Misconception(
        "Training on the future is enough",
        "The control trains on later months too, and scores below zero. What else differs?",
    ),
    "D": Misconception(
        "Overfitting raises held-out scores",
        "It lowers them, as your walk forward shows, unless the held-out rows share their noise "
        "with the training rows.",
    ),
}


def label_case(horizon, spare_months, stocks):
    rng = np.random.default_rng([horizon, spare_months, stocks])
    return rng.normal(0.01, 0.1, (horizon + spare_months, stocks)), horizon


SIZES = examples(st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(2, 6)), 20)
LABEL_CASES = [label_case(*size) for size in [(2, 2, 2), *SIZES]]


@pytest.mark.cell("q2a")
def test_labels(student):
    """Labels of any horizon"""
    mistakes = {
        AVERAGED: lambda returns, horizon: forward_labels(returns, horizon) / horizon,
        COMPOUNDED: lambda returns, horizon: np.expm1(forward_labels(np.log1p(returns), horizon)),
    }
    hint = "Row t starts with month t itself."
    student.check_data(
        "forward_labels", forward_labels, cases=LABEL_CASES, mistakes=mistakes, hint=hint
    )


@pytest.mark.cell("q2b")
def test_least_gap(student, givens):
    """The smallest safe gap"""
    horizon = givens["HORIZON"]
    mistakes = {GAP_TOO_LONG: horizon, GAP_TOO_SHORT: horizon - 2}
    student.check_number("least_gap", horizon - 1, unit="months", mistakes=mistakes)


def backtest_case(splits, stocks):
    rng = np.random.default_rng(stocks)
    return rng.uniform(-1, 1, (12, stocks, 3)), rng.normal(0, 0.1, (12, stocks)), splits


# An unusual penalty shows whether `fit` is the model that is used.
PENALTY = 3.0
SCATTERED = [([0, 2, 5, 8, 11], [1, 6, 9]), ([1, 3, 4, 9], [0, 7]), ([6, 7, 10], [3, 11])]
BACKTEST_CASES = [
    backtest_case(walk_forward(12, 6, 2), 5),
    backtest_case(walk_forward(12, 5, 3, gap=2, window=3), 7),
    backtest_case([(np.array(train), np.array(test)) for train, test in SCATTERED], 4),
]


@pytest.mark.cell("q2c")
def test_backtest(student, their_fit):
    """Held-out forecasts, for splits of several kinds"""
    fit = their_fit("fit_ridge", alpha=PENALTY)
    hint = "Use the `fit` that is passed in. A split's months need not be consecutive."
    for number, case in enumerate(BACKTEST_CASES):
        key, mistakes = backtest_keys(number)
        got = student.call("backtest", *case, fit)
        student.check_data("backtest(…)", key, got=got, mistakes=mistakes, hint=hint)


@cache
def backtest_keys(number):
    """The right result for a case, and the result of each known mistake."""
    features, target, splits = BACKTEST_CASES[number]
    months = np.arange(len(target))

    def trained_on(choose):
        altered = [(choose(train, test), test) for train, test in splits]
        return backtest(features, target, altered, partial(fit_ridge, alpha=PENALTY))

    key = trained_on(lambda train, test: train)
    return key, {
        SEES_TEST: trained_on(lambda train, test: months),
        ALL_OTHER_MONTHS: trained_on(lambda train, test: np.delete(months, test)),
        FITTED_ONCE: trained_on(lambda train, test: splits[0][0]),
        ZEROS_FOR_NAN: np.nan_to_num(key),
    }


def own_score(student, givens, their_fit, splits):
    """The score of 2 (d) by the student's own labels and backtest."""
    features, returns = empty_market(givens["SEED"], givens["HORIZON"])
    labels = student.call("forward_labels", returns, givens["HORIZON"])
    fit = their_fit("fit_trees", **fit_eager.keywords)
    forecast = student.call("backtest", features, labels, splits, fit)
    return r2_against_zero(np.asarray(labels)[60:], np.asarray(forecast)[60:])


@pytest.mark.cell("q2d")
def test_shuffled(student, givens, their_fit):
    """The shuffled score"""
    key, _, all_months, _ = overlap_scores(givens["SEED"], givens["HORIZON"])
    student.check_number(
        "r2_shuffled",
        key,
        fraction=True,
        tolerance=EAGER_DRIFT,
        mistakes={ALL_MONTHS: all_months},
        follows=lambda: own_score(student, givens, their_fit, shuffled_splits(givens["SEED"])),
    )


@pytest.mark.cell("q2d")
def test_walk_forward(student, givens, their_fit):
    """The walk-forward score"""

    def follows():
        gap = round(student.own_number("least_gap"))
        splits = list(student.call("walk_forward", 120, 60, 20, gap))
        return own_score(student, givens, their_fit, splits)

    _, key, _, no_gap = overlap_scores(givens["SEED"], givens["HORIZON"])
    student.check_number(
        "r2_walk_forward",
        key,
        fraction=True,
        tolerance=EAGER_DRIFT,
        mistakes={GAP_LEFT_OUT: no_gap},
        follows=follows,
    )


@pytest.mark.cell("q2e")
def test_why_shuffling_flatters(student):
    """Why shuffling flatters the model"""
    student.check_choice("why_shuffling_flatters", "C", FLATTERY)


def labels_by(body):
    return f"def forward_labels(returns, horizon):\n    import pandas as pd\n    return {body}"


def backtest_by(blank="np.nan", months="train"):
    return f"""
    def backtest(features, target, splits, fit):
        out = np.zeros(target.shape) + {blank}
        for train, test in splits:
            months = {months}
            model = fit(features[months].reshape(-1, features.shape[2]), target[months].ravel())
            for month in test:
                out[month] = model.predict(features[month])
        return out
    """


ROLLING = "pd.DataFrame(returns).rolling(horizon)"
NO_GAP_SCORE = """
no_gap = backtest(empty_features, labels, walk_forward(120, 60, 20), fit_eager)
r2_walk_forward = r2_against_zero(labels[60:], no_gap[60:])
"""
ANSWERS = [
    right("q2a-answer", labels_by(f"{ROLLING}.sum().dropna().to_numpy()")),
    wrong("q2a-answer", labels_by(f"{ROLLING}.mean().dropna().to_numpy()"), AVERAGED),
    wrong("q2b-answer", "least_gap = HORIZON", GAP_TOO_LONG),
    wrong("q2b-answer", "least_gap = HORIZON - 2", GAP_TOO_SHORT),
    right("q2c-answer", backtest_by()),
    wrong("q2c-answer", backtest_by(blank="0"), ZEROS_FOR_NAN),
    wrong("q2c-answer", backtest_by(months="np.arange(len(target))"), SEES_TEST),
    wrong(
        "q2c-answer", backtest_by(months="np.delete(range(len(target)), test)"), ALL_OTHER_MONTHS
    ),
    wrong("q2c-answer", backtest_by(months="splits[0][0]"), FITTED_ONCE),
    wrong("q2d-answer", NO_GAP_SCORE, GAP_LEFT_OUT),
    *(wrong("q2e-answer", f'why_shuffling_flatters = "{x}"', slip) for x, slip in FLATTERY.items()),
]
