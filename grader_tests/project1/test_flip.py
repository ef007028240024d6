"""Part 5: an expanding window against a rolling one, before and after the flip."""

import numpy as np
import pytest
from experiments import PERIODS, ROUNDING, flip_forecast, flip_market, flip_scores
from tools import less_monthly_mean

from mlsynth import r2_against_zero as r2
from psetkit.marking import Misconception, wrong

SCORED_ON_RELATIVE = Misconception(
    "Scored on relative returns", "Train on `relative`, but score against `flipping.returns`."
)
TRAINED_ON_RAW = Misconception(
    "Trained on raw returns", "The target is `relative`, so that the model learns no market luck."
)
ACCOUNTS = {
    "A": Misconception(
        "Bias and variance swapped",
        "Fewer months make an estimate noisier. Months from before the flip make it wrong on "
        "average. Which of these is bias?",
    ),
    "C": Misconception("Old months add nothing", "Compare your two scores from before the flip."),
    "D": Misconception(
        "Refitting is enough", "See how long the expanding window's slope keeps the old sign."
    ),
}


@pytest.mark.cell("q5a")
@pytest.mark.parametrize("period", PERIODS)
@pytest.mark.parametrize("kind", ["expanding", "rolling"])
def test_window_score(student, givens, their_fit, kind, period):
    """The {kind} window, {period} the flip"""
    seed, months, name = givens["SEED"], PERIODS[period], f"{kind}_{period}"
    window = givens["WINDOW"] if kind == "rolling" else 0
    terms, returns = flip_market(seed)

    def by_own_backtest():
        splits = list(student.call("walk_forward", 180, 60, 12, 0, window or None))
        target, fit = less_monthly_mean(returns), their_fit("fit_ridge")
        forecast = np.asarray(student.call("backtest", terms, target, splits, fit))
        return r2(returns[months], forecast[months])

    forecast, of_raw = (flip_forecast(seed, window, y)[months] for y in ("relative", "raw"))
    student.check_number(
        name,
        flip_scores(seed, givens["WINDOW"])[name],
        fraction=True,
        tolerance=ROUNDING,
        follows=by_own_backtest,
        mistakes={
            SCORED_ON_RELATIVE: r2(less_monthly_mean(returns[months]), forecast),
            TRAINED_ON_RAW: r2(returns[months], of_raw),
        },
    )


@pytest.mark.cell("q5b")
def test_window_account(student):
    """What a short window costs and gains"""
    student.check_choice("window_account", "B", ACCOUNTS)


ON_RELATIVE = """
expanding_before = r2_against_zero(relative[60:120], expanding[60:120])
rolling_before = r2_against_zero(relative[60:120], rolling[60:120])
"""
ANSWERS = [
    wrong("q5a-answer", ON_RELATIVE, SCORED_ON_RELATIVE),
    *(wrong("q5b-answer", f'window_account = "{x}"', slip) for x, slip in ACCOUNTS.items()),
]
