"""Exercise 1.4: how a model can beat the truth in sample."""

import pytest
from numeric_key import Key

from psetkit.marking import PER_CENT, Misconception, printed, right, written, wrong

DRAWS = {
    "TREES_IN_SAMPLE": lambda rng: rng.randint(125, 195) / 10_000,
    "CEILING_TRAIN": lambda rng: rng.randint(70, 85) / 10_000,
    "CEILING_TEST": lambda rng: rng.choice([*range(45, 52), *range(92, 101)]) / 10_000,
}

WRONG_CEILING = Misconception(
    "Ceiling of the wrong years", "Score the trees and the truth on the same years."
)
RATIO_FOR_DIFFERENCE = Misconception(
    "Ratio for difference", "The question asks how much more R², not how many times as much."
)
EXCESS_REVERSED = Misconception("Excess reversed", "It is the trees that score more.")
WRONG_OPTIONS = {
    "A": Misconception(
        "Fitted noise taken for signal",
        "The truth is everything that the features say about returns; no pattern lies beyond it.",
    ),
    "B": Misconception(
        "The ceiling binds in sample",
        "The ceiling limits forecasts of returns that a model has not seen. These it has seen.",
    ),
    "C": Misconception(
        "Overfitted means useless",
        "A model can fit noise and signal together. The excess does not say which weighs more.",
    ),
    "E": Misconception(
        "Fitted noise is harmless",
        "Errors are squared before they are averaged, so needless ones do not cancel.",
    ),
}


def keys(givens):
    trees, ceiling = givens["TREES_IN_SAMPLE"], givens["CEILING_TRAIN"]
    mistakes = {
        WRONG_CEILING: trees - givens["CEILING_TEST"],
        RATIO_FOR_DIFFERENCE: trees / ceiling,
        EXCESS_REVERSED: ceiling - trees,
    }
    hint = "Which two scores share their years?"
    return {"excess": Key(trees - ceiling, hint, fraction=True, mistakes=mistakes)}


@pytest.mark.cell("q1-4a")
def test_excess(student, givens):
    """The trees' excess over the truth"""
    keys(givens)["excess"].check(student, "excess")


@pytest.mark.cell("q1-4b")
def test_excess_means(student):
    """What the excess means"""
    student.check_choice("excess_means", "D", WRONG_OPTIONS)


ANSWERS = [
    printed("q1-4a-answer", "excess = 0.0073"),
    right("q1-4a-answer", 'excess = f"{TREES_IN_SAMPLE - CEILING_TRAIN:.2%}"'),
    right("q1-4a-answer", "excess = np.diff([CEILING_TRAIN, TREES_IN_SAMPLE])"),
    wrong("q1-4a-answer", "excess = TREES_IN_SAMPLE - CEILING_TEST", WRONG_CEILING),
    wrong("q1-4a-answer", "excess = TREES_IN_SAMPLE / CEILING_TRAIN", RATIO_FOR_DIFFERENCE),
    wrong("q1-4a-answer", "excess = CEILING_TRAIN - TREES_IN_SAMPLE", EXCESS_REVERSED),
    wrong("q1-4a-answer", "excess = 100 * (TREES_IN_SAMPLE - CEILING_TRAIN)", PER_CENT),
    right("q1-4b-answer", 'excess_means = "d"'),
    *(wrong("q1-4b-answer", f'excess_means = "{o}"', says) for o, says in WRONG_OPTIONS.items()),
    wrong("q1-4b-answer", 'excess_means = list("ABCDE")', "give just one"),
    written(
        "q1-4c",
        "The truth only knows μ(x). The trees were shown y, so they also learnt part of ε for "
        "those rows, and in sample that counts as skill. New rows have new ε, so what was "
        "memorised is now just error. The truth is unbeatable only on average, on unseen data.",
    ),
    written(
        "q1-4c",
        "The trees fit some of the training noise. On new data that advantage disappears, so "
        "they will score the same as the truth.",
    ),
    written("q1-4c", "It is overfitting."),
    written(
        "q1-4c", "Trees are nonlinear, so they can find interactions that the truth leaves out."
    ),
]
