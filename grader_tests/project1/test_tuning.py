"""Part 3: choosing settings on a validation set, and the optimism of the winner's score."""

import numpy as np
import pytest
from experiments import (
    DRIFT,
    KNOWN_ROWS,
    RIDGE,
    TRAINING_ROWS,
    candidate_scores,
    finalists,
    set_scores,
    weak_score,
)
from hypothesis import strategies as st
from tools import optimism

from psetkit.marking import Misconception, examples, right, written, wrong

IN_SAMPLE = Misconception(
    "Scored on the training rows",
    "These are the scores on the training rows, which always favour the largest model.",
)
ON_TEST = Misconception(
    "Chosen on the test set",
    "These are the scores on the test rows, which are kept until every choice is made.",
)
NOT_REFITTED = Misconception(
    "Not refitted", "Fit the final models to all of the first 20,000 rows."
)
VALIDATION_REPORTED = Misconception(
    "The validation score for the test score",
    "This is the validation score. Score the test rows, which played no part in the choice.",
)
OWN_SET_INCLUDED = Misconception(
    "The winner's own set in the mean",
    "Leave a winner's own set out of its mean: that set's luck is what you are measuring.",
)
AGAINST_ALL_CANDIDATES = Misconception(
    "Compared with the other candidates", "Compare the winner with itself, on the other sets."
)
AXES_SWAPPED = Misconception("Sets for candidates", "Rows are sets, and columns are candidates.")


@pytest.mark.cell("q3a")
def test_validation_scores(student, givens):
    """Each candidate's validation score"""
    seed = givens["SEED"]
    student.check_data(
        "validation_scores",
        candidate_scores(seed),
        fraction=True,
        tolerance=DRIFT,
        mistakes={
            IN_SAMPLE: candidate_scores(seed, "training"),
            ON_TEST: candidate_scores(seed, "testing"),
        },
        hint="Fit to the 15,000 training rows alone, and score the next 5,000 against zero.",
    )


@pytest.mark.cell("q3b")
@pytest.mark.parametrize("name", ["r2_tuned", "r2_untuned", "r2_ridge"])
def test_test_score(student, givens, name):
    """The test score `{name}`"""
    seed = givens["SEED"]
    model = finalists(seed)[name]

    def by_own_winner():
        scores = student.as_array(student.value("validation_scores"), (9,), "`validation_scores`")
        return weak_score(seed, int(scores.argmax()), KNOWN_ROWS, "testing")

    student.check_number(
        name,
        weak_score(seed, model, KNOWN_ROWS, "testing"),
        fraction=True,
        tolerance=0 if model == RIDGE else DRIFT,
        follows=by_own_winner if name == "r2_tuned" else None,
        mistakes={
            NOT_REFITTED: weak_score(seed, model, TRAINING_ROWS, "testing"),
            VALIDATION_REPORTED: weak_score(seed, model, TRAINING_ROWS, "validation"),
        },
    )


SHAPES = examples(st.tuples(st.integers(2, 12), st.integers(2, 12)), 20)
SCORES = [(np.random.default_rng(shape).normal(0.005, 0.02, shape),) for shape in SHAPES]


@pytest.mark.cell("q3c")
def test_optimism(student):
    """The optimism of the winners, for any number of sets and candidates"""
    mistakes = {
        OWN_SET_INCLUDED: lambda s: np.mean(s.max(axis=1) - s.mean(axis=0)[s.argmax(axis=1)]),
        AGAINST_ALL_CANDIDATES: lambda s: np.mean(s.max(axis=1) - s.mean(axis=1)),
        AXES_SWAPPED: lambda s: optimism(s.T),
    }
    student.check_function("optimism", optimism, SCORES, fraction=True, mistakes=mistakes)


@pytest.mark.cell("q3d")
def test_measured_optimism(student, givens):
    """The optimism of the best of nine"""
    scores = set_scores(givens["SEED"])
    student.check_number(
        "measured_optimism",
        optimism(scores),
        fraction=True,
        tolerance=DRIFT,
        follows=lambda: student.own_result("optimism", scores),
        mistakes={AXES_SWAPPED: optimism(scores.T)},
        hint="Use the models of 3 (a), and give each set of 1,000 rows its own R².",
    )


def scored_on(rows):
    score = f"r2_against_zero(weak.target[{rows}], m.predict(weak.features[{rows}]))"
    return f"validation_scores = np.array([{score} for m in models]).round(5)"


WINNER_AS_IT_WAS = """
r2_tuned, r2_untuned, r2_ridge = (
    r2_against_zero(weak.target[testing], model.predict(weak.features[testing]))
    for model in (
        models[np.argmax(validation_scores)],
        models[-1],
        fit_ridge(weak.features[training], weak.target[training]),
    )
)
"""
LOOP = """
def optimism(scores):
    total = 0
    for i, row in enumerate(scores):
        best = list(row).index(max(row))
        total += row[best] - np.mean([other[best] for j, other in enumerate(scores) if {others}])
    return total / len(scores)
"""
ANSWERS = [
    right("q3a-answer", scored_on("validation")),
    wrong("q3a-answer", scored_on("training"), IN_SAMPLE),
    wrong("q3b-answer", WINNER_AS_IT_WAS, NOT_REFITTED, earns=2 / 3),
    right("q3c-answer", LOOP.format(others="j != i")),
    wrong("q3c-answer", LOOP.format(others="True"), OWN_SET_INCLUDED),
    wrong("q3c-answer", "optimism = lambda s: s.max(1).mean() - s.mean()", AGAINST_ALL_CANDIDATES),
    wrong("q3d-answer", "measured_optimism = optimism(set_scores.T)", AXES_SWAPPED),
    written(
        "q3e",
        "The best of 500 is partly the luckiest of 500. I found an optimism of a few tenths of a "
        "point with nine, and theirs will be larger. They need a fresh test set.",
    ),
    written("q3e", "They are overfitting, so they should use smaller trees."),
]
