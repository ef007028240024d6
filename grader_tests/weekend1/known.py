"""Right and wrong answers that prove the hidden tests. They hold in every edition."""

import slips
from known_functions import FUNCTIONS

from psetkit.marking import right, written, wrong
from psetkit.marking.verdict import PER_CENT

# Each choice's cell and variable.
CHOICE_CELLS = {
    "q1b": "why_ceilings_differ",
    "q3b": "why_zero",
    "q7a": "why_ranking_differs",
    "q8b": "excess_cause",
    "q9c": "why_few_stocks",
    "q10b": "why_raw_fails",
    "q13b": "flip_account",
    "q15a": "which_to_trade",
    "q16a": "what_to_watch",
    "q17b": "crowding_sign",
    "q18a": "real_ceiling",
    "q19": "published_best",
}
CHOICES = [
    wrong(f"{cell}-answer", f'{name} = "{letter}"', slip)
    for cell, name in CHOICE_CELLS.items()
    for letter, slip in slips.OPTIONS[name].items()
]

TRAIN_CEILING = "r2_against_zero(train.returns, train.truth)"
TEST_CEILING = "r2_against_zero(test.returns, test.truth)"
TRUTH_BY_MONTH = "monthly_r2(test.returns, test.truth)"
TREES_BY_MONTH = 'np.asarray(monthly_r2(test.returns, forecast["trees"]))'
RIDGE_BY_MONTH = 'np.asarray(monthly_r2(test.returns, forecast["ridge"]))'


def against_mean(y: str, forecast: str) -> str:
    return f"1 - np.mean(({y} - {forecast}) ** 2) / np.var({y})"


def repeated(means: str) -> str:
    return f"r2_against_zero(test.returns, {means} + np.zeros((120, 500)))"


def lead(months: int, first: str, second: str) -> str:
    score = f'r2_against_zero(test.returns, recent[{months}]["{{}}"])'
    return f"{score.format(first)} - {score.format(second)}"


def months(name: str, formula: str) -> str:
    return f"{name} = (lambda t, r: {formula})({TREES_BY_MONTH}, {RIDGE_BY_MONTH})"


RIGHT_NUMBERS = [
    ("q1a", f"ceiling_test = round({TEST_CEILING}, 4)"),
    ("q1a", f'ceiling_train = f"{{{TRAIN_CEILING}:.2%}}"'),
    ("q2", "implied_ic = round(ceiling_test**0.5, 3)"),
    ("q2", "implied_ic = np.sqrt(round(ceiling_test, 4))"),
    (
        "q3a",
        "errors = test.returns - train.returns.mean(axis=0)\n"
        "r2_history = 1 - np.sum(errors**2) / np.sum(test.returns**2)",
    ),
    ("q4b", f"losing_share = round(sum(score < 0 for score in {TRUTH_BY_MONTH}) / 120, 3)"),
    ("q5", 'trees_out = round(r2_against_zero(test.returns, forecast["trees"]), 4)'),
    ("q5", 'network_out = r2_against_zero(test.returns, forecast["network"]) + 0.00009'),
    ("q6", "ridge_share = round(ridge_out, 4) / round(ceiling_test, 4)"),
    ("q6", 'trees_share = f"{trees_out / ceiling_test:.0%}"'),
    ("q8a", "trees_excess = round(trees_in, 4) - round(ceiling_train, 4)"),
    ("q9b", "n_effective = round(500 / (1 + 499 * round(rho_bar, 2)), 1)"),
    ("q10a", 'trees_raw = round(r2_against_zero(test.returns, raw_forecast["trees"]), 4)'),
    ("q12", months("months_from_zero", "math.ceil(4 * t.var(ddof=1) / t.mean() ** 2)")),
    ("q12", months("months_from_ridge", "(1.96 * np.std(t - r) / np.mean(t - r)) ** 2")),
    ("q13a", 'trees_after_flip = ml_why.ageing(seed=SEED)["trees"].loc[6:].mean()'),
]
WRONG_NUMBERS = [
    ("q1a", f"ceiling_train = {TEST_CEILING}", slips.OTHER_YEARS),
    ("q1a", f"ceiling_test = 100 * {TEST_CEILING}", PER_CENT),
    ("q1a", "ceiling_test = 0.007", slips.POPULATION),
    ("q1a", f"ceiling_train = {against_mean('train.returns', 'train.truth')}", slips.AGAINST_MEAN),
    ("q1a", "ceiling_train = float('nan')", "not a finite number"),
    ("q2", "implied_ic = ceiling_test", slips.NO_ROOT),
    ("q2", "implied_ic = (100 * ceiling_test) ** 0.5", slips.ROOT_OF_PER_CENT),
    ("q2", "implied_ic = ceiling_test**2", "not right"),
    ("q3a", f"r2_history = {repeated('test.returns.mean(axis=0)')}", slips.FUTURE_MEAN),
    ("q3a", f"r2_history = {repeated('train.returns.mean()')}", slips.POOLED_MEAN),
    ("q4b", f"losing_share = np.sum(np.less({TRUTH_BY_MONTH}, 0))", slips.COUNT),
    ("q4b", f"losing_share = np.mean(np.greater({TRUTH_BY_MONTH}, 0))", slips.WINNING),
    ("q4b", "losing_share = 0", "not right"),
    ("q5", 'trees_out = r2_against_zero(train.returns, fitted["trees"])', slips.OTHER_YEARS),
    ("q5", 'ridge_out = r2_against_zero(test.truth, forecast["ridge"])', slips.AGAINST_TRUTH),
    ("q5", "ridge_in = " + against_mean("train.returns", 'fitted["ridge"]'), slips.AGAINST_MEAN),
    (
        "q5",
        "relative = test.returns - test.returns.mean(axis=1, keepdims=True)\n"
        'trees_out = r2_against_zero(relative, forecast["trees"])',
        slips.ON_DEMEANED,
    ),
    ("q5", "network_in = None", "not a number"),
    ("q6", "ridge_share = ceiling_test / ridge_out", slips.UPSIDE_DOWN),
    ("q6", "trees_share = trees_in / ceiling_train", "test years"),
    ("q6", "trees_share = 100 * trees_out / ceiling_test", PER_CENT),
    ("q8a", "trees_excess = trees_in - trees_out", slips.GENERALISATION_GAP),
    ("q8a", "trees_excess = trees_in / ceiling_train", "training years"),
    ("q9b", "n_effective = 500 * (1 - rho_bar)", slips.DISCOUNTED),
    ("q9b", "n_effective = 500 / (1 + 499 * rho_bar**2)", slips.RHO_SQUARED),
    ("q9b", "rho_bar = mean_correlation(train.truth)", "less their truth"),
    ("q10a", 'trees_raw = r2_against_zero(test.returns, forecast["trees"])', slips.NOT_RAW),
    ("q10a", 'ridge_raw = 100 * r2_against_zero(test.returns, raw_forecast["ridge"])', PER_CENT),
    ("q11", f"lead_two_years = {lead(24, 'ridge', 'trees')}", slips.REVERSED),
    ("q11", "months_to_win = 240", "all five windows"),
    ("q11", "months_to_win = 24", "all five windows"),
    ("q12", months("months_from_zero", "2 * t.std(ddof=1) / t.mean()"), slips.NOT_SQUARED),
    ("q12", months("months_from_zero", "t.var(ddof=1) / t.mean() ** 2"), slips.ONE_ERROR),
    (
        "q12",
        months("months_from_ridge", "4 * (t.var(ddof=1) + r.var(ddof=1)) / np.mean(t - r) ** 2"),
        slips.UNPAIRED,
    ),
    (
        "q13a",
        'trees_after_flip = r2_against_zero(test.returns[60:], forecast["trees"][60:])',
        slips.NOT_AGED,
    ),
    (
        "q13a",
        'trees_before_flip = r2_against_zero(aged.returns, forecast["trees"])',
        slips.WHOLE_DECADE,
    ),
    ("q13a", "ceiling_after_flip = 0", "not right"),
]

PROSE = {
    "q7b": [
        "Ridge misses the nonlinear half of the truth, a bias of about 0.3%. With 120,000 rows the "
        "trees' variance is only about 0.1%, so they lose less in all. Given two years of data, "
        "their variance would be larger than that bias and ridge would win.",
        "The trees are more flexible, so they have less bias and can find the interaction.",
        "In noisy data variance decides, and the trees have the least variance.",
    ],
    "q14": [
        "No model could score even 1% here, and the trees get most of what there is. Half a year "
        "live would separate them from zero, but we would wait years to separate them from ridge.",
        "The trees score about 1.4%, twice the ceiling, so we should trade them at once.",
    ],
    "q15b": [
        "Two years is too little for so many leaves, and ridge is far ahead. At ten the trees' "
        "variance has shrunk and they lead narrowly; live data would take years to confirm it.",
        "The trees have the higher score with ten years, and ridge has the higher score with two.",
    ],
    "q18b": [
        "I would compare it with the best published scores, about 0.4%. Ten times that is more "
        "likely a leak than a discovery, so I would check when each feature was really known.",
        "4% is still very low, so I would try a larger network.",
    ],
    "q20": [
        "There is almost no signal, far less independent data than it seems, and the pattern moves "
        "as soon as people trade on it.",
        "Financial data are very noisy.",
    ],
}

ANSWERS = [
    *FUNCTIONS,
    *CHOICES,
    *(right(f"{cell}-answer", code) for cell, code in RIGHT_NUMBERS),
    *(wrong(f"{cell}-answer", code, says) for cell, code, says in WRONG_NUMBERS),
    *(written(cell, text) for cell, texts in PROSE.items() for text in texts),
]
