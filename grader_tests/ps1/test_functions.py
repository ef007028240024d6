"""The closed forms. Half of each cell is for the formula, and half for its properties.

A property is chosen so that an attempt with one slip can still have it, and a stub cannot.
"""

import math
from itertools import pairwise

import closed_forms as forms
import pytest
from hypothesis import strategies as st

from psetkit.marking import Wrong, examples


def decimals(low, high, places):
    """Short decimals, which read well in feedback."""
    scale = 10**places
    return st.integers(round(low * scale), round(high * scale)).map(lambda whole: whole / scale)


def cases(*arguments, count=30):
    return examples(st.tuples(*arguments), count)


SCALES = cases(decimals(0.02, 0.9, 2), decimals(0, 5, 1))
CORRELATIONS = examples(decimals(0.1, 0.9, 2), 6)
PANELS = cases(st.integers(2, 600), decimals(0.01, 0.95, 2))
RECORDS = cases(decimals(0.001, 0.02, 3), decimals(0.003, 0.05, 3), decimals(1, 4, 2))
# The next three give results large enough that rounding cannot hide how they scale.
LONG_RECORDS = cases(decimals(0.001, 0.002, 4), decimals(0.05, 0.09, 3), decimals(2, 4, 1), count=6)
SHORT_WINDOWS = cases(decimals(0.1, 0.4, 2), st.integers(2, 20), count=6)
LARGE_ERRORS = cases(decimals(0.02, 0.04, 3), decimals(0.007, 0.02, 3), count=6)
WINDOWS = cases(decimals(0.01, 0.4, 3), st.integers(2, 600))
ERRORS = cases(decimals(-0.03, -0.002, 4) | decimals(0.002, 0.03, 4), decimals(0.002, 0.05, 4))
CEILINGS = cases(decimals(0.005, 0.99, 3))


def rising(values):
    return all(a < b for a, b in pairwise(values))


def responses(student, name, inputs, factors):
    """The factor by which each result changes when the arguments are multiplied by `factors`."""
    scaled = [[arg * by for arg, by in zip(args, factors, strict=True)] for args in inputs]
    pairs = zip(student.results(name, inputs), student.results(name, scaled), strict=True)
    return [after / before if before else math.nan for before, after in pairs]


def all_near(values, target):
    return all(math.isclose(value, target, rel_tol=0.02) for value in values)


@pytest.mark.cell("q1-1a", share=1 / 2)
def test_r2_at_scale(student):
    """R² at any correlation and scale"""
    hint = "Expand the square, find where the parabola peaks, and substitute k times that scale."
    student.check_function(
        "r2_at_scale", forms.r2_at_scale, SCALES, fraction=True, mistakes=forms.R2_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-1a")
def test_r2_peak(student):
    """The score peaks at the optimal scale, at the right height"""
    for rho in CORRELATIONS:
        low, peak, high = student.results("r2_at_scale", [(rho, 0.8), (rho, 1), (rho, 1.2)])
        assert low < peak > high, f"With rho = {rho}, k = 1 should beat both k = 0.8 and k = 1.2."
    peaks = [(rho, 1) for rho in CORRELATIONS]
    student.check_function(
        "r2_at_scale", forms.r2_at_scale, peaks, fraction=True, mistakes=forms.R2_SLIPS
    )


@pytest.mark.cell("q1-1a")
def test_r2_break_even(student):
    """Too large a scale cancels the gain, and then turns it into a loss"""
    for rho in CORRELATIONS:
        gain, even, loss = student.results("r2_at_scale", [(rho, 1.7), (rho, 2), (rho, 2.3)])
        assert gain > 0 > loss and abs(even) < 1e-6, (
            f"With rho = {rho}, your score does not cross zero where it should. "
            "A parabola is symmetric about its peak."
        )


@pytest.mark.cell("q1-2a", share=0.5)
def test_effective_n(student):
    """The effective number for any panel"""
    slips = forms.SMALL_COUNT_SLIPS | forms.COUNT_SLIPS
    hint = "Add the covariance matrix's diagonal and its other entries separately."
    student.check_function("effective_n", forms.effective_n, PANELS, mistakes=slips, hint=hint)


@pytest.mark.cell("q1-2a")
def test_effective_n_extremes(student):
    """Independent stocks count in full, and identical stocks count as one"""
    for n in (2, 30, 400):
        counts = student.results("effective_n", [(n, rho_bar) for rho_bar in (1.0, 0.6, 0.2, 0.0)])
        assert rising(counts), f"With {n} stocks, more correlation should leave fewer of them."
        assert all_near(counts[-1:], n), f"{n} uncorrelated stocks should count in full."
        assert all_near(counts[:1], 1), f"{n} copies of one stock should count as exactly one."


@pytest.mark.cell("q1-2a")
def test_effective_n_limit(student):
    """More stocks help, but only up to a limit that the correlation sets"""
    for rho_bar in (0.1, 0.25):
        counts = student.results("effective_n", [(n, rho_bar) for n in (3, 20, 1000)])
        assert rising(counts) and all_near(counts[-1:], 1 / rho_bar), (
            f"At a correlation of {rho_bar}, your count does not rise towards the right limit. "
            "However many stocks you average, the variance that they share remains."
        )


@pytest.mark.cell("q1-3a", share=0.5)
def test_months_needed(student):
    """The months for any record and any sceptic"""
    exact = [forms.months_needed(*args) for args in RECORDS]
    pairs = zip(student.results("months_needed", RECORDS), exact, strict=True)
    if all(months % 1 == 0 and abs(months - key) <= 1 for months, key in pairs):
        raise Wrong("Every result is a whole number.", forms.MONTHS_ROUNDED, credit=0.5)
    hint = "Set the mean equal to z standard errors of the average, and solve for the months."
    student.check_function(
        "months_needed", forms.months_needed, RECORDS, mistakes=forms.MONTH_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-3a")
def test_months_depend_on_a_ratio(student):
    """Noise lengthens the wait, whatever the units"""
    noisier = responses(student, "months_needed", LONG_RECORDS, (1, 2, 1))
    assert all(change > 1 for change in noisier), "Noisier results should lengthen the wait."
    rescaled = responses(student, "months_needed", LONG_RECORDS, (2, 2, 1))
    assert all_near(rescaled, 1), "Doubling both the mean and the deviation should change nothing."


@pytest.mark.cell("q1-3a")
def test_months_for_half_the_mean(student):
    """How the wait grows when the mean is halved"""
    assert all_near(responses(student, "months_needed", LONG_RECORDS, (0.5, 1, 1)), 4), (
        "Halving the mean changes your result by the wrong factor. "
        "How many more months does it take to halve a standard error?"
    )


@pytest.mark.cell("q1-5a", share=0.5)
def test_standard_error(student):
    """The standard error for any volatility and window"""
    student.check_function(
        "standard_error",
        forms.standard_error,
        WINDOWS,
        fraction=True,
        mistakes=forms.ERROR_SLIPS,
        hint="Find the variance of the average first: independent months' variances add.",
    )


@pytest.mark.cell("q1-5a")
def test_standard_error_direction(student):
    """The error rises with the volatility and falls with the months"""
    wilder = responses(student, "standard_error", SHORT_WINDOWS, (2, 1))
    assert all(change > 1 for change in wilder), "A wilder market should leave a larger error."
    longer = responses(student, "standard_error", SHORT_WINDOWS, (1, 2))
    assert all(0 < change < 1 for change in longer), "A longer window should leave a smaller error."


@pytest.mark.cell("q1-5a")
def test_standard_error_scaling(student):
    """How many more months make up for twice the volatility"""
    message = "Your error does not trade volatility against months at the right rate."
    wilder = responses(student, "standard_error", SHORT_WINDOWS, (2, 1))
    assert all(change > 1 for change in wilder), message
    assert all_near(responses(student, "standard_error", SHORT_WINDOWS, (2, 4)), 1), message


@pytest.mark.cell("q1-5b", share=0.5)
def test_intercept_cost(student):
    """The cost of any constant error"""
    student.check_function(
        "intercept_cost",
        forms.intercept_cost,
        ERRORS,
        fraction=True,
        mistakes=forms.COST_SLIPS,
        hint="Expand the squared error with the constant in it. One term averages to zero.",
    )


@pytest.mark.cell("q1-5b")
def test_cost_of_twice_the_error(student):
    """How the cost grows with the error, whichever its sign"""
    assert all_near(responses(student, "intercept_cost", LARGE_ERRORS, (-2, 1)), 4), (
        "An error twice as large, in the other direction, changes your cost by the wrong factor."
    )


@pytest.mark.cell("q1-5b")
def test_cost_among_larger_returns(student):
    """The same error matters less where returns are larger"""
    message = "The cost should rise with the error, and be measured against the mean square."
    larger = responses(student, "intercept_cost", LARGE_ERRORS, (2, 1))
    assert all(change > 1 for change in larger), message
    assert all_near(responses(student, "intercept_cost", LARGE_ERRORS, (1, 2)), 0.5), message


@pytest.mark.cell("q1-7b", share=0.5)
def test_snr_for(student):
    """The ratio for any Bayes R²"""
    hint = "Write the truth's R² in terms of the two variances, then solve for their ratio."
    student.check_function(
        "snr_for", forms.snr_for, CEILINGS, fraction=True, mistakes=forms.SNR_SLIPS, hint=hint
    )


@pytest.mark.cell("q1-7b")
def test_snr_without_noise(student):
    """The ratio grows without limit as the noise vanishes"""
    ratios = student.results("snr_for", [(0.1,), (0.5,), (0.9,), (0.9999,)])
    assert rising([0, *ratios]) and ratios[-1] > 50 * ratios[1], (
        "An R² near 1 leaves almost no noise, so the ratio should become very large."
    )


@pytest.mark.cell("q1-7b")
def test_snr_symmetry(student):
    """Swapping the shares of signal and noise turns the ratio upside down"""
    for share in (0.1, 0.3):
        ratio, swapped = student.results("snr_for", [(share,), (1 - share,)])
        assert not all_near([ratio], swapped) and all_near([ratio * swapped], 1), (
            f"Your ratios for an R² of {share} and of {1 - share:g} do not mirror each other."
        )
