"""The check for an array, a series or a frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from psetkit.marking.carrying import FOLLOWED, Carrying
from psetkit.marking.cases import Examples
from psetkit.marking.slips import Cases, is_constant, is_near_array, is_near_function
from psetkit.marking.tables import Comparison
from psetkit.marking.tolerance import entries_agree
from psetkit.marking.verdict import PER_CENT, PER_CENT_CREDIT, Misconception, Wrong, all_carry
from psetkit.marking.wording import call_text


class DataChecks(Carrying):
    """The part of `Student` that compares data."""

    def check_data(
        self,
        name: str,
        key: Any,
        cases: Cases | None = None,
        *,
        got: Any = ...,
        fraction: bool = False,
        tolerance: float = 0.0,
        any_order: bool = False,
        follows: Callable[..., Any] | None = None,
        mistakes: Mapping[Misconception, Any] | None = None,
        hint: str = "",
    ) -> None:
        """Check an array, series or frame. The key's type says which is wanted.

        With `cases`, the name holds a function, and the key, `follows` and each mistake are
        functions of the same arguments. With `got`, that value is checked, and `name` names it.
        """
        compare = Comparison(tolerance, 4 if fraction else 2, any_order)

        def read(student: Carrying) -> list[Any]:
            if cases is not None:
                return student.call_each(name, cases)
            return [student.value(name) if got is ... else got]

        def values_of(source: Any) -> list[Any]:
            return [source] if cases is None else [source(*_copies(args)) for args in cases]

        def equal(results: list[Any], targets: list[Any]) -> bool:
            return not any(map(compare.difference, results, targets))

        def explaining(results: list[Any]) -> list[Misconception]:
            return [m for m, wrong in (mistakes or {}).items() if equal(results, values_of(wrong))]

        def is_attempt(results: list[Any]) -> bool:
            if any(equal(results, right) for right in rights):
                return True
            theirs, ours = zip(*map(compare.numbers, results, keys), strict=True)
            if named := explaining(results):
                numbers = np.concatenate(theirs)
                return all_carry(named) and (numbers.size < 2 or not is_constant(numbers))
            if cases is None:
                return is_near_array(theirs[0], ours[0])
            return is_near_function(
                theirs, lambda *args: compare.numbers(*[key(*_copies(args))] * 2)[1], cases
            )

        keys = values_of(key)
        rights = [keys]
        if got is ...:
            self._remember(name, lambda student: is_attempt(read(student)))
        given = read(self)
        if equal(given, keys):
            return
        named = explaining(given)
        if follows and all_carry(named):
            own = (lambda: [[follows()]]) if cases is None else (lambda: [values_of(follows)])
            rights += self._follow(name, own, is_attempt)
            if any(equal(given, right) for right in rights[1:]):
                self.remark = FOLLOWED
                return
        differences = list(map(compare.difference, given, keys))
        if cases is None:
            stated = f"`{name}` {differences[0]}."
        else:
            stated = self._simplest_difference(name, key, cases, differences, compare)
        if fraction and all(_in_per_cent(compare, *pair) for pair in zip(given, keys, strict=True)):
            return self.charge(name, stated, PER_CENT, PER_CENT_CREDIT)
        if named:
            return self._charge_named(name, stated, named, is_attempt(given))
        raise Wrong(f"{stated} {hint}".strip())

    def _simplest_difference(
        self, name: str, key: Any, cases: Cases, differences: list[str], compare: Comparison
    ) -> str:
        at = next(at for at, difference in enumerate(differences) if difference)
        found = [differences[at]]

        def fails(args: Sequence[Any]) -> bool:
            if difference := compare.difference(self.call(name, *args), key(*_copies(args))):
                found.append(difference)
            return bool(difference)

        args = cases.simplest(at, fails) if isinstance(cases, Examples) else cases[at]
        return f"The result of {call_text(name, args)} {found[-1]}."


def _copies(args: Sequence[Any]) -> list[Any]:
    """A key that changes its arguments must not change the next student's cases."""
    return [arg.copy() if hasattr(type(arg), "copy") else arg for arg in args]


def _in_per_cent(compare: Comparison, given: Any, key: Any) -> bool:
    theirs, ours = compare.numbers(given, key)
    if ours.size != np.size(key):
        return False
    return bool(entries_agree(theirs, 100 * ours, 2, 100 * compare.tolerance).all())
