"""Question 10: the models trained on raw returns."""

import pytest
from panel_key import DRIFT, copied, per_edition, score, stretches

from mlsynth import ml_why, r2_against_zero
from psetkit.marking import PER_CENT, Misconception, right, wrong

BOOK = {"ridge_raw": -0.0029, "trees_raw": -0.0009, "network_raw": -0.0030}

NOT_RAW = Misconception("Wrong forecasts", "That scores `forecast`. Score `raw_forecast`.")
WHY_RAW_FAILS = {
    "A": Misconception(
        "Signal lost", "Correlate ridge's two forecasts: they rank the stocks alike."
    ),
    "B": Misconception(
        "Luck taken for change", "The market's true expected return is zero in every month."
    ),
    "C": Misconception(
        "Shift taken for scale", "Compare the two forecasts' spreads, and then their means."
    ),
}


@per_edition
def keys(givens):
    _, test = stretches(givens)
    usual = ml_why.forecasts(seed=givens["SEED"])
    return {
        f"{model}_raw": score(
            test.returns,
            forecast,
            DRIFT[model],
            mistakes={NOT_RAW: r2_against_zero(test.returns, usual[model])},
        )
        for model, forecast in ml_why.forecasts(seed=givens["SEED"], target="raw").items()
    }


@pytest.mark.cell("q10a")
@pytest.mark.parametrize("model", ml_why.MODELS)
def test_raw(check, model):
    """Trained on raw returns: {model}"""
    check(f"{model}_raw")


@pytest.mark.cell("q10b")
def test_why_raw_fails(student):
    """Why raw returns fail"""
    student.check_choice("why_raw_fails", "D", WHY_RAW_FAILS)


NETWORK = 'r2_against_zero(test.returns, raw_forecast["network"])'
ANSWERS = [
    copied("q10a-answer", BOOK, *BOOK),
    # As another version of torch may give it.
    right("q10a-answer", f"network_raw = {NETWORK} + 0.0002"),
    right(
        "q10a-answer", 'trees_raw = round(r2_against_zero(test.returns, raw_forecast["trees"]), 4)'
    ),
    wrong("q10a-answer", 'trees_raw = r2_against_zero(test.returns, forecast["trees"])', NOT_RAW),
    wrong(
        "q10a-answer",
        'ridge_raw = 100 * r2_against_zero(test.returns, raw_forecast["ridge"])',
        PER_CENT,
    ),
    *(wrong("q10b-answer", f'why_raw_fails = "{o}"', says) for o, says in WHY_RAW_FAILS.items()),
]
