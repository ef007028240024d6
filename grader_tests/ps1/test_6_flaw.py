"""Exercise 1.6: the flaw in training on raw returns, and its repair."""

import numpy as np
import pytest
from closed_forms import known_functions
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mlsynth import make_panel
from psetkit.marking import Misconception, Wrong, examples, right, written, wrong

DRAWS = {"PANEL_SEED": lambda rng: rng.randrange(1, 100_000)}
HIDDEN_SEED = 0x3E5D91B07A64C28F1D0B97E4A6C35F82

WRONG_OPTIONS = {
    "A": Misconception(
        "Negative R² means the wrong direction",
        "R² judges a forecast's level and size as well as its direction.",
    ),
    "C": Misconception(
        "Noise makes R² negative",
        "The market's swings hurt a forecast of zero just as much. They lower the ceiling "
        "towards zero, never below it.",
    ),
    "D": Misconception(
        "Correlated noise biases slopes",
        "Correlated noise changes how precise the estimates are, but it does not bias them.",
    ),
}
WRONG_AXIS = Misconception(
    "Demeaned by stock", "You averaged over the months of each stock. A month is a row."
)
GRAND_MEAN = Misconception(
    "One mean for all months", "Each month has its own market move, and so its own average."
)
MEDIAN = Misconception("Median for mean", "The average stock is the mean of the month's returns.")
STANDARDISED = Misconception(
    "Standardised as well", "Dividing by the month's deviation changes the units of the forecast."
)
MISALIGNED = Misconception(
    "Means not lined up with rows",
    "NumPy lines a one-dimensional array up with the columns. Look up `keepdims`.",
)
UNCHANGED = Misconception("Returned unchanged", "The function hands back what it was given.")


@pytest.mark.cell("q1-6a")
def test_flaw(student):
    """The flaw in the note"""
    student.check_choice("flaw", "B", WRONG_OPTIONS)


def demean(returns):
    return returns - returns.mean(axis=1, keepdims=True)


SLIPS = {
    UNCHANGED: lambda returns: returns,
    WRONG_AXIS: lambda returns: returns - returns.mean(axis=0),
    GRAND_MEAN: lambda returns: returns - returns.mean(),
    MEDIAN: lambda returns: returns - np.median(returns, axis=1, keepdims=True),
    STANDARDISED: lambda returns: demean(returns) / returns.std(axis=1, keepdims=True),
}
SHAPES = st.tuples(st.integers(1, 6), st.integers(2, 7))
BASIS_POINTS = arrays(int, SHAPES, elements=st.integers(-3000, 3000), unique=True)
PANELS = examples(st.tuples(BASIS_POINTS.map(lambda points: points / 10_000)), 20)
# Room for float32, and for results rounded to a basis point.
TOLERANCE = 1.1e-4


def demeaned_by(student, panels):
    returned = student.call_each("demean_by_month", [(panel,) for panel in panels])
    subject = "The result of `demean_by_month`"
    return [student.as_array(r, p.shape, subject) for r, p in zip(returned, panels, strict=True)]


@pytest.mark.cell("q1-6b", share=3 / 7)
def test_demean(student):
    """Each month averages zero, and the gaps between its stocks are kept"""
    try:
        student.check_data(
            "demean_by_month", demean, cases=PANELS, tolerance=TOLERANCE, mistakes=SLIPS
        )
    except Wrong as failure:
        if "broadcast" in str(failure):
            raise Wrong(str(failure), MISALIGNED) from failure
        raise


@pytest.mark.cell("q1-6b")
def test_market_move(student):
    """A move of the whole market changes nothing, and each month's order is kept"""
    panels = [panel for (panel,) in PANELS]
    moved = [panel + 0.03 * np.arange(1, len(panel) + 1)[:, None] for panel in panels]
    results = zip(panels, demeaned_by(student, panels), demeaned_by(student, moved), strict=True)
    for panel, result, after_move in results:
        assert np.abs(after_move - result).max() <= TOLERANCE, (
            "Adding the same return to every stock in a month should leave your result as it was."
        )
        steps = np.diff(np.take_along_axis(result, panel.argsort(axis=1), axis=1))
        assert (steps >= 0).all() and steps.any(), (
            "Within a month, a stock with a higher return should get a higher value."
        )


# A training window in which the market happened to fall.
LUCKY = make_panel(seed=HIDDEN_SEED, n_stocks=150, n_months=120, market_means={(0, 120): -0.01})
DESIGN = np.insert(LUCKY.features.reshape(LUCKY.returns.size, -1), 0, 1, axis=1)
LEAST_SQUARES = np.linalg.pinv(DESIGN)


def skill(target):
    """The R² that a regression on this target can expect, where the market averages zero."""
    forecast, truth = DESIGN @ (LEAST_SQUARES @ target.ravel()), LUCKY.truth.ravel()
    return np.mean(truth**2 - (truth - forecast) ** 2) / np.mean(LUCKY.returns**2)


RESCUED = skill(demean(LUCKY.returns))


@pytest.mark.cell("q1-6b")
def test_rescue(student):
    """The new target rescues a model that fails on raw returns"""
    score = skill(*demeaned_by(student, [LUCKY.returns]))
    assert score > 0.8 * RESCUED, (
        f"On a hidden market, a regression trained on your target scores an R² of {score:.2%}. "
        "The target must lose the market's luck, but keep the differences between stocks."
    )


ANSWERS = [
    right("q1-6a-answer", 'flaw = ["B"]'),
    *(wrong("q1-6a-answer", f'flaw = "{o}"', says) for o, says in WRONG_OPTIONS.items()),
    *known_functions(
        "q1-6b-answer",
        "demean_by_month(returns)",
        rights=[
            "(returns.T - returns.mean(axis=1)).T",
            "[[r - sum(month) / len(month) for r in month] for month in returns]",
            "returns -= np.mean(returns, axis=1)[:, None]\nreturn returns.astype(np.float32)",
            """
            import pandas as pd
            frame = pd.DataFrame(returns)
            return frame.sub(frame.mean(axis=1), axis=0)
            """,
            """
            import torch
            tensor = torch.tensor(returns)
            return tensor - tensor.mean(dim=1, keepdim=True)
            """,
        ],
        wrongs={
            "returns": UNCHANGED,
            "returns - returns.mean(axis=0)": WRONG_AXIS,
            "returns - returns.mean()": GRAND_MEAN,
            "returns - np.median(returns, axis=1, keepdims=True)": MEDIAN,
            "((returns.T - returns.mean(axis=1)) / returns.std(axis=1)).T": STANDARDISED,
            "returns - returns.mean(axis=1)": MISALIGNED,
            "returns.mean(axis=1, keepdims=True) - returns": "should get a higher value",
            "np.zeros_like(returns)": "keep the differences between stocks",
            "returns.mean(axis=1)": "has shape",
            "returns * np.nan": "NaN",
            "None": "not an array of numbers",
        },
    ),
    written(
        "q1-6c",
        "Your intercept is the training years' average return, which was luck. It moves every "
        "forecast the same way and costs more than the signal earns. Both fits have the same "
        "correlation, yet demeaning turns R² positive, so the characteristics do work. The new "
        "model forecasts relative returns and leaves the market alone.",
    ),
    written("q1-6c", "The model learnt a wrong average return. After demeaning, R² is positive."),
    written(
        "q1-6c",
        "Demeaning takes the noise out of the returns, which makes the slopes more accurate.",
    ),
]
