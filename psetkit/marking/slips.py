"""Telling a slip from nonsense. A near relative is the right answer with one thing changed."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from psetkit.marking.tolerance import WORKING_ERROR, accepts
from psetkit.marking.tracing import term_of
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
_ARRAY_SLIPS: list[Callable[[Any], Any]] = [*SLIPS.values(), np.ceil, np.floor, np.round]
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
    if given.shape != key.shape or not key.size:
        return False
    if is_constant(given) or is_constant(key):
        both = is_constant(given) and is_constant(key)
        return both and is_near_number(given.flat[0], key.flat[0])
    with np.errstate(all="ignore"):
        factor = np.median((given / key)[np.isfinite(key) & (key != 0)])
        shift = np.median((given - key)[np.isfinite(key)])
        middle = np.nanmedian(key)
        return (
            matches(given, key, NEAR)
            or matches(given, key * factor)
            or matches(given - shift - middle, key - middle)
            or any(_explains(slip(key), given) for slip in _ARRAY_SLIPS)
        )


def is_near_function(results: Sequence[Any], key: Callable[..., Any], cases: Cases) -> bool:
    """Whether the results are near the key's, or the key's with a slip in an argument or term."""
    if is_no_attempt(results, cases):
        return False
    # The first cases are the simplest, where different functions most often agree.
    given, cases = _joined(results[-CASES_TRIED:]), cases[-CASES_TRIED:]
    symbols = [f"x{place}" for place in range(len(cases[0]))]
    points = [dict(zip(symbols, args, strict=False)) for args in cases]
    return _has_slip_in_argument(given, key, cases) or _has_slip_in_term(
        given, term_of(key, symbols), points
    )


def is_near_formula(
    values: Sequence[float], key: Formula, points: Sequence[Mapping[str, float]]
) -> bool:
    """As `is_near_function`, for a formula's values at these points."""

    def function(*args: float) -> float:
        return key(dict(zip(points[0], args, strict=True)))

    given, cases = _joined(values), [list(at.values()) for at in points]
    return _has_slip_in_argument(given, function, cases) or _has_slip_in_term(
        given, key.term, points
    )


def is_no_attempt(results: Sequence[Any], cases: Cases) -> bool:
    """Whether a function returns a constant, or hands back one of its arguments."""
    given = _joined(results)
    for column in zip(*cases, strict=False):
        with suppress(TypeError, ValueError):
            if matches(given, _joined(column)):
                return True
    return len(given) > 1 and is_constant(given)


def _has_slip_in_argument(given: Values, key: Callable[..., Any], cases: Cases) -> bool:
    if is_near_array(given, _joined([key(*args) for args in cases])):
        return True
    for changed in _with_one_slip(cases):
        # The key was not written for these arguments, so it may fail in any way.
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            values = _joined([key(*args) for args in changed])
            if _explains(values, given) or _explains(-values, given):
                return True
    return False


def _has_slip_in_term(
    given: Values, key: Term | None, points: Sequence[Mapping[str, float]]
) -> bool:
    for term in () if key is None else _terms_with_one_slip(key):
        with suppress(ArithmeticError, TypeError, ValueError), np.errstate(all="ignore"):
            if _explains(np.array(list(map(Formula(term), points))), given):
                return True
    return False


def _explains(slipped: Values, given: Values) -> bool:
    """A slip that leaves a constant explains nothing: any placeholder would match one."""
    return matches(given, slipped) and not is_constant(slipped)


def matches(given: Values, target: Values, within: float = WORKING_ERROR) -> bool:
    """Whether most entries agree. Zeros and gaps that the two share prove nothing."""
    if given.shape != target.shape:
        return False
    telling = (np.nan_to_num(given) != 0) | (np.nan_to_num(target) != 0)
    close = np.isclose(given, target, rtol=within, atol=0)[telling]
    return bool(close.size and close.mean() >= MOST)


def _with_one_slip(cases: Cases) -> Iterator[Iterator[list[Any]]]:
    places = range(min(map(len, cases)))
    slips: list[Callable[[Any], Any]] = [*INNER_SLIPS, np.transpose]
    for place in places:
        for slip in slips:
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


def is_constant(values: ArrayLike) -> bool:
    """Whether the finite values are all the same, but for floating-point error."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    return np.allclose(finite, finite[:1], rtol=1e-9, atol=0)
