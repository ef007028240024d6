"""The functions that students write, and the usual ways of getting each one wrong."""

import math
from collections.abc import Callable

from psetkit.marking import Misconception

Slips = dict[Misconception, Callable[..., float]]


def r2_at_scale(rho: float, k: float) -> float:
    return rho**2 * (2 * k - k**2)


RHO_FOR_RHO_SQUARED = Misconception(
    "ρ for ρ²", "A correlation is not a share of variance. Check the power of ρ."
)
SCALE_IGNORED = Misconception(
    "Scale ignored", "Correlation does not depend on the forecast's size, but R² does."
)
BIGGER_IS_BETTER = Misconception(
    "A bigger forecast scores more",
    "Scaling a forecast up also scales up its errors. Keep every term when you expand the square.",
)
CROSS_TERM_HALVED = Misconception(
    "Cross term without its 2", "The square of a difference holds the product of its terms twice."
)
K_FOR_C = Misconception(
    "k taken for the scale", "k is a multiple of the optimal scale, so find that scale first."
)
R2_FLOORED = Misconception(
    "R² kept from going negative",
    "This R² is not the square of anything: a forecast can do worse than forecasting zero.",
)
R2_SLIPS: Slips = {
    RHO_FOR_RHO_SQUARED: lambda rho, k: rho * (2 * k - k**2),
    SCALE_IGNORED: lambda rho, k: rho**2,
    BIGGER_IS_BETTER: lambda rho, k: (rho * k) ** 2,
    CROSS_TERM_HALVED: lambda rho, k: rho**2 * (k - k**2),
    K_FOR_C: lambda rho, k: 2 * k * rho - k**2,
    R2_FLOORED: lambda rho, k: max(r2_at_scale(rho, k), 0),
}


def effective_n(n: int, rho_bar: float) -> float:
    return n / (1 + (n - 1) * rho_bar)


N_FOR_N_MINUS_ONE = Misconception(
    "n for n − 1", "A stock is not one of its own neighbours: count the entries off the diagonal."
)
LINEAR_DISCOUNT = Misconception(
    "Correlation as a discount",
    "Correlation does not just remove a share of the stocks. Every pair adds a covariance.",
)
CORRELATION_SQUARED = Misconception(
    "Correlation squared", "A covariance is proportional to the correlation, not to its square."
)
INFLATION_FACTOR = Misconception(
    "Variance inflation for the count",
    "This is the factor by which correlation inflates the variance, not a number of stocks.",
)
PAIRS_COUNTED_ONCE = Misconception(
    "Each pair counted once", "A covariance matrix holds each pair on both sides of its diagonal."
)
COUNT_SLIPS: Slips = {
    LINEAR_DISCOUNT: lambda n, rho_bar: n * (1 - rho_bar),
    CORRELATION_SQUARED: lambda n, rho_bar: effective_n(n, rho_bar**2),
    INFLATION_FACTOR: lambda n, rho_bar: 1 + (n - 1) * rho_bar,
    PAIRS_COUNTED_ONCE: lambda n, rho_bar: effective_n(n, rho_bar / 2),
}
# With hundreds of stocks this slip is lost in the rounding, so only the function shows it.
SMALL_COUNT_SLIPS: Slips = {N_FOR_N_MINUS_ONE: lambda n, rho_bar: n / (1 + n * rho_bar)}


def months_needed(mean: float, sd: float, z: float) -> float:
    return (z * sd / mean) ** 2


SQUARE_FORGOTTEN = Misconception(
    "The square forgotten",
    "A standard error does not fall in proportion to the months. Undo the root when you solve.",
)
Z_NOT_SQUARED = Misconception(
    "z left out of the square", "When you square the condition, square every factor in it."
)
RATIO_INVERTED = Misconception(
    "Mean and deviation swapped", "A larger mean should shorten the wait, and more noise extend it."
)
Z_IGNORED = Misconception("z ignored", "A stricter sceptic must wait longer.")
MONTHS_ROUNDED = Misconception("Months rounded", "The formula is right, but leave it unrounded.")
MONTH_SLIPS: Slips = {
    SQUARE_FORGOTTEN: lambda mean, sd, z: z * sd / mean,
    Z_NOT_SQUARED: lambda mean, sd, z: z * (sd / mean) ** 2,
    RATIO_INVERTED: lambda mean, sd, z: (z * mean / sd) ** 2,
    Z_IGNORED: lambda mean, sd, z: (sd / mean) ** 2,
}


def standard_error(vol: float, months: int) -> float:
    return vol / math.sqrt(months)


ROOT_FORGOTTEN = Misconception(
    "The root forgotten", "Averaging divides the variance, not the deviation, by the months."
)
VARIANCE_FOR_ERROR = Misconception(
    "Variance for standard error", "This is the variance of the average, in squared units."
)
SUM_FOR_AVERAGE = Misconception(
    "Sum for average", "This is the deviation of the months' total. An average grows steadier."
)
ERROR_SLIPS: Slips = {
    ROOT_FORGOTTEN: lambda vol, months: vol / months,
    VARIANCE_FOR_ERROR: lambda vol, months: vol**2 / months,
    SUM_FOR_AVERAGE: lambda vol, months: vol * math.sqrt(months),
}


def intercept_cost(error: float, mean_square: float) -> float:
    return error**2 / mean_square


ERROR_NOT_SQUARED = Misconception(
    "The error not squared", "R² is built from squared errors, and the constant is an error too."
)
COST_NOT_SCALED = Misconception(
    "Squared error for R²", "This is the rise in the mean squared error. Turn it into R²."
)
SQUARED_TWICE = Misconception(
    "Mean square squared again", "`mean_square` is in squared units already."
)
GAIN_FOR_LOSS = Misconception(
    "Change for loss", "The size is right, but the R² lost is asked for as a positive number."
)
COST_SLIPS: Slips = {
    ERROR_NOT_SQUARED: lambda error, mean_square: error / mean_square,
    COST_NOT_SCALED: lambda error, mean_square: error**2,
    SQUARED_TWICE: lambda error, mean_square: (error / mean_square) ** 2,
    GAIN_FOR_LOSS: lambda error, mean_square: -intercept_cost(error, mean_square),
}


def snr_for(bayes_r2: float) -> float:
    return bayes_r2 / (1 - bayes_r2)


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
SNR_SLIPS: Slips = {
    SNR_FOR_R2: lambda bayes_r2: bayes_r2,
    NOISE_TO_SIGNAL: lambda bayes_r2: 1 / snr_for(bayes_r2),
    AMPLITUDE_RATIO: lambda bayes_r2: math.sqrt(snr_for(bayes_r2)),
    CONVERTED_BACKWARDS: lambda bayes_r2: bayes_r2 / (1 + bayes_r2),
}
