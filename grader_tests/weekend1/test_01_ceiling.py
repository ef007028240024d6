"""Questions 1 to 3: the ceiling, and the rival that forecasts zero."""

import math

import numpy as np
import pytest
from panel_key import AGAINST_MEAN, OTHER_YEARS, Key, copied, per_edition, score, stretches

from mlsynth import r2_against_zero
from psetkit.marking import PER_CENT, Misconception, right, wrong

BOOK = {"ceiling_train": 0.0072, "ceiling_test": 0.0060, "implied_ic": 0.077}

POPULATION = Misconception(
    "Population ceiling for the sample's",
    "That is the setting of the simulation. Score the truth on the returns that were drawn.",
    carries=False,
)
NO_ROOT = Misconception(
    "R² for a correlation",
    "R² and correlation are on different scales: look again at Exercise 1.1.",
)
ROOT_OF_PER_CENT = Misconception(
    "Root of a percentage", "Turn the percentage into a fraction before you work with it."
)
FUTURE_MEAN = Misconception(
    "Means taken from the test years", "Nobody knew the test years' means when the test began."
)
POOLED_MEAN = Misconception(
    "One mean for all stocks", "Give each stock its own mean, taken over the training months."
)
WHY_CEILINGS_DIFFER = {
    "A": Misconception(
        "The truth overfits", "The truth was planted, not fitted, so it cannot overfit."
    ),
    "B": Misconception(
        "Decay assumed", "Nothing ages in this panel: μ is the same function throughout."
    ),
    "D": Misconception("Longer means higher", "More months make a score more precise, not higher."),
}
WHY_ZERO = {
    "B": Misconception(
        "Zero beats every mean", "On any sample, no constant beats that sample's own mean."
    ),
    "C": Misconception(
        "Zero as the easy rival", "Look at the sign of the past mean's score against zero."
    ),
    "D": Misconception(
        "Past mean taken for zero", "Compare the size of the past mean's score with the ceiling."
    ),
}


@per_edition
def keys(givens):
    train, test = stretches(givens)
    early, late = (r2_against_zero(years.returns, years.truth) for years in (train, test))

    def ceiling(years, other):
        return score(years.returns, years.truth, mistakes={OTHER_YEARS: other, POPULATION: 0.007})

    def repeated(means):
        return np.broadcast_to(means, test.returns.shape)

    other_means = {FUTURE_MEAN: test.returns.mean(axis=0), POOLED_MEAN: train.returns.mean()}
    return {
        "ceiling_train": ceiling(train, late),
        "ceiling_test": ceiling(test, early),
        "implied_ic": Key(
            math.sqrt(late),
            mistakes={NO_ROOT: late, ROOT_OF_PER_CENT: math.sqrt(100 * late)},
            also=[math.sqrt(round(late, 4))],
        ),
        "r2_history": score(
            test.returns,
            repeated(train.returns.mean(axis=0)),
            mistakes={
                slip: r2_against_zero(test.returns, repeated(means))
                for slip, means in other_means.items()
            },
        ),
    }


@pytest.mark.cell("q1a")
@pytest.mark.parametrize("years", ["train", "test"])
def test_ceiling(check, years):
    """The ceiling on `{years}`"""
    check(f"ceiling_{years}")


@pytest.mark.cell("q1b")
def test_why_ceilings_differ(student):
    """Why the two ceilings differ"""
    student.check_choice("why_ceilings_differ", "C", WHY_CEILINGS_DIFFER)


@pytest.mark.cell("q2")
def test_implied_ic(check, student):
    """The correlation that the ceiling implies"""
    check("implied_ic", follows=lambda: math.sqrt(student.own_number("ceiling_test")))


@pytest.mark.cell("q3a")
def test_past_mean(check):
    """The score of each stock's past mean"""
    check("r2_history")


@pytest.mark.cell("q3b")
def test_why_zero(student):
    """Why zero is the rival"""
    student.check_choice("why_zero", "A", WHY_ZERO)


TRAIN_CEILING = "r2_against_zero(train.returns, train.truth)"
TEST_CEILING = "r2_against_zero(test.returns, test.truth)"
ANSWERS = [
    copied("q1a-answer", BOOK, "ceiling_train", "ceiling_test"),
    copied("q2-answer", BOOK, "implied_ic"),
    wrong("q1a-answer", "ceiling_train = ceiling_test = 0.007", POPULATION, earns=0),
    right("q1a-answer", f"ceiling_test = round({TEST_CEILING}, 4)"),
    right("q1a-answer", f'ceiling_train = f"{{{TRAIN_CEILING}:.2%}}"'),
    wrong("q1a-answer", f"ceiling_train = {TEST_CEILING}", OTHER_YEARS),
    wrong("q1a-answer", f"ceiling_test = 100 * {TEST_CEILING}", PER_CENT),
    wrong(
        "q1a-answer",
        "ceiling_train = 1 - np.mean((train.returns - train.truth) ** 2) / train.returns.var()",
        AGAINST_MEAN,
    ),
    wrong("q1a-answer", "ceiling_train = float('nan')", "not a finite number"),
    right("q2-answer", "implied_ic = round(ceiling_test**0.5, 3)"),
    right("q2-answer", "implied_ic = np.sqrt(round(ceiling_test, 4))"),
    wrong("q2-answer", "implied_ic = ceiling_test", NO_ROOT),
    wrong("q2-answer", "implied_ic = (100 * ceiling_test) ** 0.5", ROOT_OF_PER_CENT),
    wrong("q2-answer", "implied_ic = ceiling_test**2", "not right"),
    right(
        "q3a-answer",
        "errors = test.returns - train.returns.mean(axis=0)\n"
        "r2_history = 1 - np.sum(errors**2) / np.sum(test.returns**2)",
    ),
    wrong(
        "q3a-answer",
        "r2_history = r2_against_zero(test.returns, np.tile(test.returns.mean(0), (120, 1)))",
        FUTURE_MEAN,
    ),
    wrong(
        "q3a-answer",
        "r2_history = r2_against_zero(test.returns, train.returns.mean())",
        POOLED_MEAN,
    ),
    *(
        wrong("q1b-answer", f'why_ceilings_differ = "{o}"', says)
        for o, says in WHY_CEILINGS_DIFFER.items()
    ),
    *(wrong("q3b-answer", f'why_zero = "{o}"', says) for o, says in WHY_ZERO.items()),
]
