"""Questions 5 to 8: the three models against the ceiling."""

import pytest
from panel_key import (
    AGAINST_MEAN,
    DRIFT,
    MONTHS_AVERAGED,
    ON_DEMEANED,
    OTHER_YEARS,
    Key,
    copied,
    per_edition,
    score,
    stretches,
)

from mlsynth import ml_why, r2_against_zero
from psetkit.marking import PER_CENT, Misconception, right, written, wrong

BOOK = {
    "ridge_in": 0.0039,
    "trees_in": 0.0145,
    "network_in": 0.0064,
    "ridge_out": 0.0038,
    "trees_out": 0.0057,
    "network_out": 0.0028,
    "ridge_share": 0.64,
    "trees_share": 0.95,
    "network_share": 0.47,
    "trees_excess": 0.0073,
}
# How far a score can move when it is rounded to two figures for use in a later answer.
ROUNDING = 5e-5

AGAINST_TRUTH = Misconception(
    "Scored against the truth", "A forecast is scored on the realised returns, noise and all."
)
UPSIDE_DOWN = Misconception("Ratio upside down", "The ceiling is the whole and the score the part.")
GENERALISATION_GAP = Misconception(
    "In-sample less out-of-sample",
    "That compares the trees with themselves. Compare them with the truth in the training years.",
)
WHY_RANKING_DIFFERS = {
    "A": Misconception(
        "Linear truth assumed", "Ridge's squared bias shows how much of the truth is not linear."
    ),
    "B": Misconception(
        "Too few rows", "The stocks have six times as many rows. What does each row tell?"
    ),
    "C": Misconception("Noise depends on the model", "The noise term is the same for every model."),
}
EXCESS_CAUSE = {
    "A": Misconception(
        "Overfitting as bias", "Rigidity keeps a model from the data; it cannot raise its fit."
    ),
    "C": Misconception(
        "Calm years", "The truth was scored on the same years, with the same noise."
    ),
    "D": Misconception(
        "Better than the truth", "The truth holds all that the characteristics can foretell."
    ),
}

each_model = pytest.mark.parametrize("model", ml_why.MODELS)


@per_edition
def keys(givens):
    train, test = stretches(givens)
    early, late = (r2_against_zero(years.returns, years.truth) for years in (train, test))
    fitted = ml_why.fitted_values(seed=givens["SEED"])
    found = {}
    for model, forecast in ml_why.forecasts(seed=givens["SEED"]).items():
        inside = r2_against_zero(train.returns, fitted[model])
        outside = r2_against_zero(test.returns, forecast)
        for suffix, years, values, other in (
            ("in", train, fitted[model], outside),
            ("out", test, forecast, inside),
        ):
            found[f"{model}_{suffix}"] = score(
                years.returns,
                values,
                DRIFT[model],
                mistakes={AGAINST_TRUTH: r2_against_zero(years.truth, values)},
                lesser_mistakes={OTHER_YEARS: other},
            )
        found[f"{model}_share"] = Key(
            outside / late,
            (DRIFT[model] + 2 * ROUNDING) / late,
            mistakes={UPSIDE_DOWN: late / outside},
            lesser_mistakes={OTHER_YEARS: outside / early},
            hint="Use the test years for both the score and the ceiling.",
        )
    inside, outside = found["trees_in"].value, found["trees_out"].value
    found["trees_excess"] = Key(
        inside - early,
        DRIFT["trees"],
        mistakes={GENERALISATION_GAP: inside - outside},
        lesser_mistakes={OTHER_YEARS: inside - late},
        also=[round(inside, 3) - early],
        hint="Use the training years for both the score and the ceiling.",
    )
    return found


@pytest.mark.cell("q5")
@each_model
def test_in_sample(check, model):
    """In sample: {model}"""
    check(f"{model}_in")


@pytest.mark.cell("q5")
@each_model
def test_out_of_sample(check, model):
    """Out of sample: {model}"""
    check(f"{model}_out")


@pytest.mark.cell("q6")
@each_model
def test_share(check, student, model):
    """Share of the ceiling: {model}"""
    own = student.own_number
    check(f"{model}_share", follows=lambda: own(f"{model}_out") / own("ceiling_test"))


@pytest.mark.cell("q7a")
def test_why_ranking_differs(student):
    """Why the trees fall short on the stocks"""
    student.check_choice("why_ranking_differs", "D", WHY_RANKING_DIFFERS)


@pytest.mark.cell("q8a")
def test_excess(check, student):
    """The trees' excess over the ceiling"""
    own = student.own_number
    check("trees_excess", follows=lambda: own("trees_in") - own("ceiling_train"))


@pytest.mark.cell("q8b")
def test_excess_cause(student):
    """The cause of the excess"""
    student.check_choice("excess_cause", "B", EXCESS_CAUSE)


def all_six(formula):
    """An answer to Q5 that scores each forecast `f` of returns `y` by this formula."""
    return f"""
        own_score = lambda y, f: {formula}
        ridge_in, trees_in, network_in = (own_score(train.returns, f) for f in fitted.values())
        ridge_out, trees_out, network_out = (own_score(test.returns, f) for f in forecast.values())
    """


ANSWERS = [
    copied("q5-answer", BOOK, *(name for name in BOOK if name.endswith(("_in", "_out")))),
    copied("q6-answer", BOOK, "ridge_share", "trees_share", "network_share"),
    copied("q8a-answer", BOOK, "trees_excess"),
    wrong("q5-answer", all_six("1 - np.mean((y - f) ** 2) / y.var()"), AGAINST_MEAN, earns=5 / 6),
    wrong("q5-answer", all_six("monthly_r2(y, f).mean()"), MONTHS_AVERAGED, earns=5 / 6),
    wrong("q5-answer", all_six("100 * r2_against_zero(y, f)"), PER_CENT, earns=11 / 12),
    right("q5-answer", 'trees_out = round(r2_against_zero(test.returns, forecast["trees"]), 4)'),
    right(
        "q5-answer", 'network_out = r2_against_zero(test.returns, forecast["network"]) + 0.00009'
    ),
    wrong("q5-answer", 'trees_out = r2_against_zero(train.returns, fitted["trees"])', OTHER_YEARS),
    wrong("q5-answer", 'ridge_out = r2_against_zero(test.truth, forecast["ridge"])', AGAINST_TRUTH),
    wrong(
        "q5-answer",
        "relative = test.returns - test.returns.mean(axis=1, keepdims=True)\n"
        'trees_out = r2_against_zero(relative, forecast["trees"])',
        ON_DEMEANED,
    ),
    wrong("q5-answer", "network_in = None", "not a number"),
    right("q6-answer", "ridge_share = round(ridge_out, 4) / round(ceiling_test, 4)"),
    right("q6-answer", 'trees_share = f"{trees_out / ceiling_test:.0%}"'),
    wrong("q6-answer", "ridge_share = ceiling_test / ridge_out", UPSIDE_DOWN),
    wrong("q6-answer", "trees_share = trees_in / ceiling_train", "test years"),
    wrong("q6-answer", "trees_share = 100 * trees_out / ceiling_test", PER_CENT),
    right("q8a-answer", "trees_excess = round(trees_in, 4) - round(ceiling_train, 4)"),
    wrong("q8a-answer", "trees_excess = trees_in - trees_out", GENERALISATION_GAP),
    wrong("q8a-answer", "trees_excess = trees_in / ceiling_train", "training years"),
    *(
        wrong("q7a-answer", f'why_ranking_differs = "{o}"', says)
        for o, says in WHY_RANKING_DIFFERS.items()
    ),
    *(wrong("q8b-answer", f'excess_cause = "{o}"', says) for o, says in EXCESS_CAUSE.items()),
    written(
        "q7b",
        "Ridge misses the nonlinear half of the truth, a bias of about 0.3%. With 120,000 rows the "
        "trees' variance is only about 0.1%, so they lose less in all. Given two years of data, "
        "their variance would be larger than that bias and ridge would win.",
    ),
    written(
        "q7b", "The trees are more flexible, so they have less bias and can find the interaction."
    ),
    written("q7b", "In noisy data variance decides, and the trees have the least variance."),
]
