"""Telling a slip from nonsense. A near relative is the right answer with one thing changed."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psetkit.marking.tolerance import WORKING_ERROR, accepts
from psetkit.selfcheck.formula import Formula, Term

Values = NDArray[np.float64]
Cases = Sequence[Sequence[Any]]

NEAR = 0.1
# The share of a function's results, or an array's entries, that one slip must explain.
MOST = 0.75
CASES_TRIED = 12
PLACEHOLDERS = (0, 1, -1)

SLIPS: dict[str, Callable[[Any], Any]] = {
    "sign": lambda x: -x,
    "sign dropped": np.abs,
    "doubled": lambda x: x * 2,
    "halved": lambda x: x / 2,
    "times 10": lambda x: x * 10,
    "over 10": lambda x: x / 10,
    "times 100": lambda x: x * 100,
    "over 100": lambda x: x / 100,
    "squared": np.square,
    "root": lambda x: np.sign(x) * np.sqrt(np.abs(x)),
    "inverse": lambda x: np.divide(1, x),
    "complement": lambda x: 1 - x,
}
# What can also befall one argument of a function, or one term of a formula.
INNER_SLIPS: list[Callable[[Any], Any]] = [
    *SLIPS.values(),
    lambda x: x + 1,
    lambda x: x - 1,
    lambda x: x * 0,
    lambda x: x * 0 + 1,
]


def slip_in_number(given: float, key: float) -> str | None:
    """The name of the one slip that turns the key into this number, if there is one."""
    if given in PLACEHOLDERS:
        return None
    with np.errstate(all="ignore"):
        return next((name for name, slip in SLIPS.items() if accepts(given, slip(key))), None)


def is_near_number(given: float, key: float) -> bool:
    """Whether a number is within a tenth of the key, or is the key with one slip."""
    if given in PLACEHOLDERS:
        return accepts(given, key)
    return abs(given - key) <= NEAR * abs(key) or slip_in_number(given, key) is not None


def is_near_array(given: Values, key: Values) -> bool:
    """Whether most entries are within a tenth of the key's, or all share one slip.

    Among many entries, any constant factor or added constant shows as a slip.
    """
    if given.shape != key.shape or (_is_constant(given) and not _is_constant(key)):
        return False
    if _is_constant(key):
        return _is_constant(given) and is_near_number(given.flat[0], key.flat[0])
    with np.errstate(all="ignore"):
        factor = np.median((given / key)[np.isfinite(key) & (key != 0)])
        shift = np.median((given - key)[np.isfinite(key)])
        return (
            matches(given, key, NEAR)
            or matches(given, key * factor)
            or matches(given - shift - np.nanmean(key), key - np.nanmean(key))
            or any(matches(given, slip(key)) for slip in SLIPS.values())
        )


def is_near_function(results: Sequence[Any], key: Callable[..., Any], cases: Cases) -> bool:
    """Whether the results are near the key's, or are the key's with a slip in one argument."""
    # The first cases are the simplest, where different functions most often agree.
    given, cases = _joined(results[-CASES_TRIED:]), cases[-CASES_TRIED:]
    if is_near_array(given, _joined([key(*args) for args in cases])):
        return True
    for changed in _with_one_slip(cases):
        with warnings.catch_warnings(action="ignore"):
            try:
                values = _joined([key(*args) for args in changed])
            except Exception:  # The key was not written for these arguments.
                continue
        if matches(given, values) or matches(given, -values):
            return not _is_constant(given)
    return False


def is_near_formula(
    values: Sequence[float], key: Formula, points: Sequence[Mapping[str, float]]
) -> bool:
    """Whether a formula is near the key as a function, or is the key with a slip in one term."""
    given = np.asarray(values)
    for term in _terms_with_one_slip(key.term):
        with suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
            if matches(given, np.array(list(map(Formula(term), points)))):
                return not _is_constant(given)
    cases = [list(at.values()) for at in points]
    return is_near_function(values, lambda *at: key(dict(zip(points[0], at, strict=True))), cases)


def is_no_attempt(results: Sequence[Any], cases: Cases) -> bool:
    """Whether a function returns a constant, or hands back one of its arguments."""
    given = _joined(results)
    if len(given) > 1 and _is_constant(given):
        return True
    return any(all(map(np.array_equal, results, column)) for column in zip(*cases, strict=False))


def matches(given: Values, target: Values, within: float = WORKING_ERROR) -> bool:
    """Whether most entries agree. Zeros and gaps that the two share prove nothing."""
    if given.shape != target.shape:
        return False
    telling = (np.nan_to_num(given) != 0) | (np.nan_to_num(target) != 0)
    close = np.isclose(given, target, rtol=within, atol=0)[telling]
    return bool(close.size and close.mean() >= MOST)


def _with_one_slip(cases: Cases) -> Iterator[Iterator[list[Any]]]:
    places = range(min(map(len, cases)))
    for place in places:
        for slip in [*INNER_SLIPS, np.transpose]:
            yield ([*args[:place], slip(args[place]), *args[place + 1 :]] for args in cases)
    for first, second in combinations(places, 2):
        swap = {first: second, second: first}
        yield ([args[swap.get(at, at)] for at in range(len(args))] for args in cases)


def _terms_with_one_slip(term: Term) -> Iterator[Term]:
    yield from ((slip, term) for slip in INNER_SLIPS)
    if isinstance(term, tuple):
        for place in range(1, len(term)):
            for changed in _terms_with_one_slip(term[place]):
                yield (*term[:place], changed, *term[place + 1 :])


def _joined(results: Sequence[Any]) -> Values:
    return np.concatenate([np.asarray(result, dtype=float).ravel() for result in results])


def _is_constant(values: Values) -> bool:
    return len(np.unique(values[np.isfinite(values)])) <= 1
