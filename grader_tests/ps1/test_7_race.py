"""Exercise 1.7: three models at a weak signal. `fit_and_predict` is called once for each signal."""

import math
import re
from contextlib import contextmanager, suppress

import pytest
from closed_forms import decimals, known_functions, near
from hypothesis import strategies as st
from race_data import SIGNALS, hidden_race
from race_marks import FLEXIBLE, KINDS, Entry, training_fault, weak_ranking

from psetkit.marking import Misconception, Wrong, examples, for_all, right, written, wrong

DRAWS = {"TASK_SEED": lambda rng: rng.randrange(1, 100_000)}

WORST_FIRST = Misconception("Worst first", "A higher R² is better, and the best model comes first.")
IN_SAMPLE_RANKING = Misconception(
    "Not ranked out of sample",
    "Only rows that a model has not seen say how it will do on new data.",
)
SNR_FOR_R2 = Misconception(
    "Signal-to-noise taken for R²",
    "R² sets the signal against the whole variance, and the ratio sets it against the noise "
    "alone. They are close only when the signal is weak.",
)
NOISE_TO_SIGNAL = Misconception("Noise over signal", "The ratio is upside down.")
AMPLITUDE_RATIO = Misconception(
    "Deviations for variances", "The ratio is one of variances, not of standard deviations."
)
CONVERTED_BACKWARDS = Misconception(
    "Converted the wrong way", "This turns a ratio into an R². Solve for the ratio instead."
)
WRONG_OPTIONS = {
    "A": Misconception(
        "Noise straightens the truth",
        "Noise is added to the truth and leaves its shape alone. A linear model stays biased.",
    ),
    "B": Misconception(
        "A weak signal needs a bigger model",
        "Look at the in-sample column: these models already score above the ceiling.",
    ),
    "D": Misconception(
        "Flexible models never win at a weak signal",
        "Ask which part of a model's error shrinks as rows are added, and which part stays.",
    ),
}


@pytest.mark.cell("q1-7a")
def test_ranking(student):
    """The ranking on new data"""
    key, given = weak_ranking(), student.value("ranking")
    text = str(list(given) if hasattr(given, "shape") else given)
    named = re.findall("|".join(key), text.lower())
    assert sorted(named) == sorted(key) and not isinstance(given, set | frozenset), (
        "`ranking` must list each of the three names once, in order."
    )
    if named != key:
        cause = WORST_FIRST if named == key[::-1] else IN_SAMPLE_RANKING
        raise Wrong("`ranking` is not in the right order.", cause)


def snr_for(bayes_r2):
    return bayes_r2 / (1 - bayes_r2)


SNR_SLIPS = {
    SNR_FOR_R2: lambda bayes_r2: bayes_r2,
    NOISE_TO_SIGNAL: lambda bayes_r2: 1 / snr_for(bayes_r2),
    AMPLITUDE_RATIO: lambda bayes_r2: math.sqrt(snr_for(bayes_r2)),
    CONVERTED_BACKWARDS: lambda bayes_r2: bayes_r2 / (1 + bayes_r2),
}
CEILINGS = examples(st.tuples(decimals(0.005, 0.99, 3)), 30)


@pytest.mark.cell("q1-7b", share=0.5)
def test_snr_for(student):
    """The ratio for any Bayes R²"""
    hint = "Write the truth's R² in terms of the two variances, then solve for their ratio."
    student.check_function(
        "snr_for", snr_for, CEILINGS, fraction=True, mistakes=SNR_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-7b")
@for_all(bayes_r2=decimals(0.2, 0.5, 1), count=3)
def test_snr_without_noise(student, bayes_r2):
    """The ratio grows without limit as the noise vanishes"""
    cases = [(bayes_r2 / 2,), (bayes_r2,), (0.9,), (0.9999,)]
    faint, middling, clear, noiseless = student.results("snr_for", cases)
    assert 0 < faint < middling < clear, "A higher R² needs a higher ratio, and all are positive."
    assert noiseless > 20 * clear, (
        "An R² near 1 leaves almost no noise, so the ratio should become very large."
    )


@pytest.mark.cell("q1-7b")
@for_all(bayes_r2=decimals(0.1, 0.4, 1), count=3)
def test_snr_symmetry(student, bayes_r2):
    """Swapping the shares of signal and noise turns the ratio upside down"""
    ratio, swapped = student.results("snr_for", [(bayes_r2,), (1 - bayes_r2,)])
    assert not near(ratio, swapped) and near(ratio * swapped, 1), (
        "Your ratios for an R² and for one minus that R² do not mirror each other."
    )


RACES = {signal: hidden_race(signal) for signal in SIGNALS}


def enter(student, signal):
    race = RACES[signal]
    return Entry(race, signal, student.call("fit_and_predict", *race.arguments))


def weak(student):
    return enter(student, "weak")


def strong(student):
    return enter(student, "strong")


@contextmanager
def blaming_the_training(student, model):
    """Where a network fails since its loop is broken, say so, and leave its settings out of it."""
    try:
        yield
    except Wrong as failure:
        if model != "network" or not failure.misconception:
            raise
        fault = None
        with suppress(Wrong):
            fault = training_fault(student.once(weak), student.once(strong))
        if fault is None:
            raise
        raise Wrong("Even at a strong signal, the network learns next to nothing.", fault) from None


@pytest.mark.cell("q1-7c", share=2 / 11)
@pytest.mark.parametrize("model", KINDS)
def test_band(student, model):
    """At a weak signal, "{model}" scores as the prescribed model does"""
    with blaming_the_training(student, model):
        student.once(weak).check_band(model)


@pytest.mark.cell("q1-7c")
@pytest.mark.parametrize("model", FLEXIBLE)
def test_weak_order(student, model):
    """At a weak signal, "ridge" is ahead of "{model}", give or take luck"""
    with blaming_the_training(student, model):
        student.once(weak).check_ridge_leads(model)


@pytest.mark.cell("q1-7c", share=2 / 11)
@pytest.mark.parametrize("model", FLEXIBLE)
def test_strong_order(student, model):
    """At a strong signal, "{model}" is well ahead of the linear model"""
    with blaming_the_training(student, model):
        student.once(strong).check_leads_ridge(model)


@pytest.mark.cell("q1-7d")
def test_ranking_reason(student):
    """Why the models rank as they do"""
    student.check_choice("ranking_reason", "C", WRONG_OPTIONS)


ANSWERS = [
    right("q1-7a-answer", 'ranking = ("Ridge", "Trees", "Network")'),
    right("q1-7a-answer", 'ranking = "ridge > trees > network"'),
    right("q1-7a-answer", 'ranking = weak_signal["out_of_sample"].nlargest(3).index'),
    wrong("q1-7a-answer", 'ranking = ["network", "trees", "ridge"]', WORST_FIRST),
    wrong("q1-7a-answer", 'ranking = ["trees", "network", "ridge"]', IN_SAMPLE_RANKING),
    wrong("q1-7a-answer", 'ranking = "ridge"', "each of the three names"),
    wrong("q1-7a-answer", 'ranking = {"ridge", "trees", "network"}', "in order"),
    *known_functions(
        "q1-7b-answer",
        "snr_for(bayes_r2)",
        rights=[
            "1 / (1 / bayes_r2 - 1)",
            "signal, noise = bayes_r2, 1 - bayes_r2\nreturn signal / noise",
            "np.reciprocal(1.0 - bayes_r2) - 1",
        ],
        wrongs={
            "bayes_r2": SNR_FOR_R2,
            "(1 - bayes_r2) / bayes_r2": NOISE_TO_SIGNAL,
            "math.sqrt(bayes_r2 / (1 - bayes_r2))": AMPLITUDE_RATIO,
            "bayes_r2 / (1 + bayes_r2)": CONVERTED_BACKWARDS,
            "0.0101 / 0.9899": "not right",
            "1": "mirror",
        },
    ),
    right("q1-7d-answer", 'ranking_reason = "c"'),
    *(wrong("q1-7d-answer", f'ranking_reason = "{o}"', says) for o, says in WRONG_OPTIONS.items()),
    written(
        "q1-7e",
        "Ridge is first, the trees second and the network last. Ridge cannot fit the curves, but "
        "that bias is a fraction of 1%. The other two beat the ceiling in sample and collapse out "
        "of sample, which is variance. With a hundred times the rows the variance would fall and "
        "the bias would not, so I expect ridge to come last.",
    ),
    written(
        "q1-7e",
        "Ridge wins because it has the least variance. More data would help all three equally.",
    ),
    written(
        "q1-7e", "The trees are best, since their in-sample score is highest. Ridge underfits."
    ),
]
