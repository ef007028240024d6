"""Question 13: the trees in a market that ages."""

from dataclasses import replace

import pytest
from panel_key import DRIFT, copied, per_edition, score, stretches

from mlsynth import ml_why, r2_against_zero
from psetkit.marking import Misconception, right, wrong

BOOK = {"trees_after_flip": 0.0001, "ceiling_after_flip": 0.0083}

NOT_AGED = Misconception("Unchanged panel", "That scores on `test`. Use the returns of `aged`.")
WHOLE_DECADE = Misconception("Whole decade", "That pools all 120 months. Split them at the flip.")
OLD_TRUTH = Misconception(
    "The old truth", "That scores `test.truth`, which no longer holds. Use `aged.truth`."
)
FLIP_ACCOUNT = {
    "A": Misconception(
        "Model failure as no signal", "Look at what the truth scores after the flip."
    ),
    "B": Misconception("Input drift assumed", "Ranks fill the same range in every month."),
    "D": Misconception(
        "Interaction as correlation", "An interaction is in the returns, not between the inputs."
    ),
}


@per_edition
def keys(givens):
    seed = givens["SEED"]
    _, test = stretches(givens)
    aged = ml_why.chapter_panel(seed=seed, aged=True)[ml_why.TRAIN_MONTHS :]
    trees = ml_why.forecasts(seed=seed)["trees"]
    before, after = slice(60), slice(60, None)
    # The chapter averages the yearly scores, so that is accepted too.
    yearly = ml_why.ageing(seed=seed)
    early, late = yearly.loc[:5].mean(), yearly.loc[6:].mean()

    def trees_over(months, also):
        key = score(
            aged.returns[months],
            trees[months],
            DRIFT["trees"],
            mistakes={WHOLE_DECADE: r2_against_zero(aged.returns, trees)},
            lesser_mistakes={NOT_AGED: r2_against_zero(test.returns[months], trees[months])},
            also=[also],
        )
        # A hundredth of any score is near zero, and would pass for such a key in per cent.
        return replace(key, fraction=min(abs(key.value), abs(also)) > 3 * key.tolerance)

    return {
        "trees_before_flip": trees_over(before, early["trees"]),
        "trees_after_flip": trees_over(after, late["trees"]),
        "ceiling_after_flip": score(
            aged.returns[after],
            aged.truth[after],
            lesser_mistakes={
                NOT_AGED: r2_against_zero(test.returns[after], test.truth[after]),
                OLD_TRUTH: r2_against_zero(aged.returns[after], test.truth[after]),
                WHOLE_DECADE: r2_against_zero(aged.returns, aged.truth),
            },
            also=[late["truth"]],
        ),
    }


@pytest.mark.cell("q13a")
@pytest.mark.parametrize(
    ("what", "when"), [("trees", "before"), ("trees", "after"), ("ceiling", "after")]
)
def test_flip(check, what, when):
    """The {what} {when} the flip"""
    check(f"{what}_{when}_flip")


@pytest.mark.cell("q13b")
def test_flip_account(student):
    """What the flip did"""
    student.check_choice("flip_account", "C", FLIP_ACCOUNT)


ANSWERS = [
    copied("q13a-answer", BOOK, "trees_before_flip", "trees_after_flip", "ceiling_after_flip"),
    wrong(
        "q13a-answer",
        """
        trees_before_flip = r2_against_zero(test.returns[:60], forecast["trees"][:60])
        trees_after_flip = r2_against_zero(test.returns[60:], forecast["trees"][60:])
        ceiling_after_flip = r2_against_zero(test.returns[60:], test.truth[60:])
        """,
        NOT_AGED,
        earns=2 / 3,
    ),
    right("q13a-answer", 'trees_after_flip = ml_why.ageing(seed=SEED)["trees"].loc[6:].mean()'),
    wrong(
        "q13a-answer",
        'trees_before_flip = r2_against_zero(aged.returns, forecast["trees"])',
        WHOLE_DECADE,
    ),
    wrong("q13a-answer", "ceiling_after_flip = 0", "not right"),
    *(wrong("q13b-answer", f'flip_account = "{o}"', says) for o, says in FLIP_ACCOUNT.items()),
]
