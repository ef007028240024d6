"""The usual mistakes in the two functions that take an array and return one."""

from collections.abc import Callable

import numpy as np
from hidden_data import Array

from psetkit.marking import Misconception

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


def _from_row(returns: Array, centre: Callable[..., Array]) -> Array:
    return returns - centre(returns, axis=1, keepdims=True)


DEMEAN_SLIPS: dict[Misconception, Callable[[Array], Array]] = {
    UNCHANGED: lambda returns: returns,
    WRONG_AXIS: lambda returns: returns - returns.mean(axis=0),
    GRAND_MEAN: lambda returns: returns - returns.mean(),
    MEDIAN: lambda returns: _from_row(returns, np.median),
    STANDARDISED: lambda returns: _from_row(returns, np.mean) / returns.std(axis=1)[:, None],
}

ORDER_CHANGED = Misconception(
    "The ranking changed", "The saboteur must keep the forecast's order of the stocks."
)
SHIFTED = Misconception(
    "A shift for a scale", "An intercept does harm too, but here the mean had to stay at zero."
)
TOO_MILD = Misconception(
    "Worse, but not below zero",
    "Look at your plot in 1.1, and at the last step of your proof: which scales lose to zero?",
)
