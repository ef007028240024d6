"""The `student` fixture: answers, and a check for each kind of question."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from psetkit.marking.carrying import FOLLOWED
from psetkit.marking.cases import Examples
from psetkit.marking.data import DataChecks
from psetkit.marking.objects import cannot_cross
from psetkit.marking.slips import (
    PLACEHOLDERS,
    Cases,
    is_constant,
    is_near_formula,
    is_near_function,
    is_near_number,
    slip_in_number,
)
from psetkit.marking.tolerance import accepts, first_disagreement, is_rounded, noise_among
from psetkit.marking.verdict import PER_CENT, PER_CENT_CREDIT, Misconception, Wrong, all_carry
from psetkit.marking.wording import call_text
from psetkit.model.result import Measure
from psetkit.selfcheck.formula import Formula, to_formula
from psetkit.selfcheck.units import Unit
from psetkit.selfcheck.values import UnknownUnit

FORMULA_POINTS = 12
ROUNDED_TOO_FAR = "It may be rounded too far: keep at least two significant figures."


class Student(DataChecks):
    """Each check returns if the answer is right, and otherwise says why without the key."""

    def check_number(
        self,
        name: str,
        key: float,
        *,
        fraction: bool = False,
        unit: Unit = "",
        tolerance: float = 0.0,
        also: Sequence[float] = (),
        follows: Callable[[], float | Sequence[float]] | None = None,
        mistakes: Mapping[Misconception, float] | None = None,
        hint: str = "",
    ) -> None:
        """Check a number. `also` are right too, and `follows` works it from the student's own."""
        rights = [key, *also]
        rests_on_nonsense = False

        def is_right(number: float) -> bool:
            return any(accepts(number, right, tolerance) for right in rights)

        def explaining(number: float) -> list[Misconception]:
            return [m for m, value in (mistakes or {}).items() if accepts(number, value, tolerance)]

        def is_attempt(number: float) -> bool:
            if is_right(number):
                return True
            if named := explaining(number):
                return number not in PLACEHOLDERS and all_carry(named)
            # What comes out of a nonsense function is near the key only by luck.
            return not rests_on_nonsense and any(is_near_number(number, right) for right in rights)

        self._remember(name, lambda student: is_attempt(student.number(name)))
        try:
            given = self.number(name, unit)
        except Wrong as unread:
            # With no unit stated, only a person can say whether "19.6 m²" is 19.6.
            refusal = unread.__context__
            if not unit and isinstance(refusal, UnknownUnit) and is_right(refusal.number):
                cannot_cross(str(unread))
            raise
        if is_right(given):
            return
        named = explaining(given)
        if follows and all_carry(named):
            own = self._follow(name, lambda: _numbers(follows()), is_attempt)
            rests_on_nonsense = self._met_nonsense
            rights += [value for value in own if math.isfinite(value) and value != 0]
            if is_right(given):
                self.remark = FOLLOWED
                return
        stated = f"`{name}` is {given:.6g}"
        if fraction and given != 0 and is_right(given / 100):
            return self.charge(name, f"{stated}.", PER_CENT, PER_CENT_CREDIT)
        if named:
            return self._charge_named(name, f"{stated}.", named, is_attempt(given))
        if given == float(f"{key:.1g}"):
            hint = ROUNDED_TOO_FAR
        failure = Wrong(f"{stated}, which is not right. {hint}".strip())
        slip = None if rests_on_nonsense else slip_in_number(given, key)
        return self._charge(name, failure, [slip] if slip else [])

    def check_function(
        self,
        name: str,
        key: Callable[..., float],
        cases: Cases,
        *,
        fraction: bool = False,
        mistakes: Mapping[Misconception, Callable[..., float]] | None = None,
        hint: str = "",
    ) -> None:
        """Check a function that returns a number. A misconception must explain every case."""
        decimals = 4 if fraction else 1
        keys = [key(*args) for args in cases]

        def explaining(results: list[float]) -> list[Misconception]:
            return [
                misconception
                for misconception, mistaken in (mistakes or {}).items()
                if first_disagreement(results, [mistaken(*a) for a in cases], decimals) is None
            ]

        def is_attempt(results: list[float]) -> bool:
            if first_disagreement(results, keys, decimals) is None:
                return True
            if named := explaining(results):
                return all_carry(named) and not is_constant(results)
            return is_near_function(results, key, cases)

        self._remember(name, lambda student: is_attempt(student.results(name, cases)))
        returned = self.results(name, cases)
        if first_disagreement(returned, keys, decimals) is None:
            return
        stated = self._simplest_miss(name, key, cases, returned, keys, decimals)
        if fraction and first_disagreement(returned, [100 * k for k in keys], 2) is None:
            return self.charge(name, f"{stated}.", PER_CENT, PER_CENT_CREDIT)
        if named := explaining(returned):
            return self._charge_named(name, f"{stated}.", named, is_attempt(returned))
        if any(returned) and all(map(is_rounded, returned, keys)):
            hint = "It is rounded too far: return the result unrounded."
        raise Wrong(f"{stated}, which is not right. {hint}".strip())

    def check_choice(
        self,
        name: str,
        key: str,
        mistakes: Mapping[str, Misconception] | None = None,
        *,
        follows: Callable[[], str] | None = None,
    ) -> None:
        """Check a choice. `key` holds every right letter, as the source notebook has them."""
        chosen = self.choice(name)
        if chosen in key:
            return
        if follows and chosen in self._follow(name, lambda: list(follows()), lambda _: False):
            self.remark = FOLLOWED
            return
        raise Wrong(f"`{name}` is not the right option.", (mistakes or {}).get(chosen))

    def check_formula(
        self,
        name: str,
        key: str,
        symbols: Mapping[str, tuple[float, float]],
        *,
        follows: Callable[[Mapping[str, float]], float] | None = None,
        mistakes: Mapping[Misconception, str] | None = None,
        hint: str = "",
    ) -> None:
        """Check a formula. Any form passes that equals the key within each symbol's range."""
        draw = random.Random(0).uniform
        points = [{s: draw(*span) for s, span in symbols.items()} for _ in range(FORMULA_POINTS)]
        right = to_formula(key, list(symbols))
        rights = [list(map(right, points))]

        def values_of(formula: Formula) -> list[float]:
            with suppress(ArithmeticError, ValueError):
                return list(map(formula, points))
            return [math.nan] * FORMULA_POINTS

        def is_right(values: list[float]) -> bool:
            return any(_equal(values, target) for target in rights)

        def explaining(values: list[float]) -> list[Misconception]:
            return [
                misconception
                for misconception, text in (mistakes or {}).items()
                if _equal(values, values_of(to_formula(text, list(symbols))))
            ]

        def is_attempt(values: list[float]) -> bool:
            if is_right(values):
                return True
            if named := explaining(values):
                return all_carry(named) and not is_constant(values)
            return is_near_formula(values, right, points)

        self._remember(name, lambda s: is_attempt(values_of(s.formula(name, list(symbols)))))
        given = values_of(self.formula(name, list(symbols)))
        if is_right(given):
            return
        named = explaining(given)
        if follows and all_carry(named) and not is_constant(given):
            rights += self._follow(name, lambda: [_numbers(list(map(follows, points)))], is_attempt)
            if is_right(given):
                self.remark = FOLLOWED
                return
        stated = f"`{name}` is not equivalent to the right formula."
        if named:
            return self._charge_named(name, stated, named, is_attempt(given))
        raise Wrong(f"{stated} {hint}".strip())

    def measure(
        self, name: str, value: float, references: Mapping[str, float] | None = None
    ) -> None:
        """Record a score for feedback and the report to plot among those of reference methods."""
        scores = {method: float(score) for method, score in (references or {}).items()}
        self.measured = Measure(name, float(value), scores)

    def check_measure(
        self,
        name: str,
        value: float,
        credit: Mapping[float, float],
        references: Mapping[str, float] | None = None,
        advice: str | Mapping[float, str] = "",
    ) -> None:
        """Score an open task. `credit` maps scores to shares of the points, with lines between.

        `advice` is one text, or a text for the scores up to each of its keys.
        """
        if len(credit) < 2 or not all(0 <= share <= 1 for share in credit.values()):
            raise ValueError("`credit` needs two or more scores, each with a share from 0 to 1.")
        if not math.isfinite(value):
            raise Wrong(f"{name} is {value}, so it cannot be scored.")
        self.measure(name, value, references)
        if not isinstance(advice, str):
            advice = next((advice[top] for top in sorted(advice) if value <= top), "")
        scores = sorted(credit)
        share = float(np.interp(value, scores, [credit[score] for score in scores]))
        message = f"{name}: {value:.3g}. {advice}".strip()
        if share < 1:
            raise Wrong(message, credit=share)
        self.remark = message

    def _simplest_miss(
        self,
        name: str,
        key: Callable[..., float],
        cases: Cases,
        returned: list[float],
        keys: list[float],
        decimals: int,
    ) -> str:
        """The simplest call found that returns a wrong result, and that result."""
        at = first_disagreement(returned, keys, decimals) or 0
        misses, noise = [returned[at]], noise_among(keys)

        def fails(args: Sequence[Any]) -> bool:
            result, right = self.result(name, *args), key(*args)
            if is_rounded(result, right) or math.isclose(
                result, right, abs_tol=noise, rel_tol=1e-3
            ):
                return False
            misses.append(result)
            return True

        args = cases.simplest(at, fails) if isinstance(cases, Examples) else cases[at]
        return f"{call_text(name, args)} returned {misses[-1]:.6g}"


def _numbers(values: Any) -> list[float]:
    return [float(value) for value in np.ravel(values)]


def _equal(given: list[float], target: list[float]) -> bool:
    return bool(np.allclose(given, target, rtol=1e-7, atol=1e-12))
