"""Inputs from hypothesis: drawn once a run, put to every student, and shrunk after a failure."""

import functools
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from psetkit.marking.verdict import Halted, Unanswered
from psetkit.marking.wording import shown

T = TypeVar("T")
Test = Callable[..., None]
_Outcomes = tuple[bool, ...]  # whether each input of a search has failed

MOST_SHRINKING_TRIES = 60


class _Enough(BaseException):
    """Ends a search. Hypothesis would take an ordinary exception for a failing example."""


class Examples(list[T]):
    """The draws from a strategy, which can be searched for a simpler input that also fails."""

    def __init__(self, strategy: st.SearchStrategy[T], count: int) -> None:
        self._strategy, self._count = strategy, count
        self._search(self.append, [Phase.generate])
        # Hypothesis is slow to propose, and what it proposes depends only on which inputs failed.
        self._proposals: dict[_Outcomes, T] = {}
        self._ends: set[_Outcomes] = set()

    def simplest(self, failing: int, fails: Callable[[T], bool]) -> T:
        """The simplest input found that `fails`, given the place of the first draw that does."""
        best, outcomes = self[failing], (*[False] * failing, True)

        def try_out(example: T) -> bool:
            nonlocal best, outcomes
            self._proposals[outcomes], failed = example, False
            with suppress(Exception):  # That is another failure than the one being explained.
                failed = fails(example)
            best, outcomes = example if failed else best, (*outcomes, failed)
            return failed

        def attempt(example: T) -> None:
            # The same seed repeats the inputs whose outcomes are known.
            if (failed := next(known, None)) is None:
                if len(outcomes) > failing + MOST_SHRINKING_TRIES:
                    raise _Enough
                failed = try_out(example)
            if failed:
                raise AssertionError

        # The mark is already settled, so nothing that happens here may change it.
        with suppress(Halted):
            while outcomes in self._proposals:
                try_out(self._proposals[outcomes])
            if failing > 0 and outcomes not in self._ends:  # The first draw is the simplest of all.
                known = iter(outcomes)
                with suppress(Exception, _Enough):
                    self._search(attempt, [Phase.generate, Phase.shrink])
                self._ends.add(outcomes)
        return best

    def _search(self, attempt: Callable[[T], None], phases: Iterable[Phase]) -> None:
        @seed(0)
        @settings(
            max_examples=self._count,
            database=None,
            deadline=None,
            phases=list(phases),
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(self._strategy)
        def search(example: T) -> None:
            attempt(example)

        search()


def examples(strategy: st.SearchStrategy[T], count: int = 40) -> Examples[T]:
    """The same `count` draws every time, the simplest first. Call it at the top of a test file."""
    return Examples(strategy, count)


def for_all(count: int = 30, **strategies: st.SearchStrategy[Any]) -> Callable[[Test], Test]:
    """Make a test state a property: it must hold for `count` draws of the named arguments."""
    drawn = examples(st.tuples(*strategies.values()), count)

    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        def check(**fixtures: Any) -> None:
            def holds(values: tuple[Any, ...]) -> None:
                test(**fixtures, **dict(zip(strategies, values, strict=True)))

            if found := _simplest_failure(drawn, holds):
                values, failure = found
                if not isinstance(failure, Unanswered):
                    named = ", ".join(map("{} = {}".format, strategies, map(shown, values)))
                    failure.args = (f"{failure} It fails for `{named}`.".strip(),)
                raise failure

        # Pytest must ask only for the fixtures.
        signature = inspect.signature(test)
        fixtures = [p for name, p in signature.parameters.items() if name not in strategies]
        check.__signature__ = signature.replace(parameters=fixtures)  # type: ignore[attr-defined]
        return check

    return decorate


def _simplest_failure(
    drawn: Examples[T], holds: Callable[[T], None]
) -> tuple[T, AssertionError] | None:
    failures: list[AssertionError] = []

    def fails(example: T) -> bool:
        try:
            holds(example)
        except AssertionError as failure:
            if not failures or _kind(failure) == _kind(failures[0]):
                failures.append(failure)
                return True
        return False

    first = next((at for at, example in enumerate(drawn) if fails(example)), None)
    return None if first is None else (drawn.simplest(first, fails), failures[-1])


def _kind(failure: AssertionError) -> tuple[object, ...]:
    """All that decides a mark and its cause. A simpler input must fail in the same way."""
    marks = [getattr(failure, name, None) for name in ("misconception", "credit")]
    return type(failure), getattr(failure.__context__, "kind", None), *marks
