"""One question's visible check."""

import math
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from types import TracebackType
from typing import Any

from psetkit.selfcheck.formula import Formula, to_formula
from psetkit.selfcheck.names import look_up
from psetkit.selfcheck.progress import outcomes
from psetkit.selfcheck.refusal import Unreadable, describe
from psetkit.selfcheck.units import Unit
from psetkit.selfcheck.values import to_letter, to_number


class NotYet(AssertionError):
    """A visible check failed."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our own code.
        return [str(self)]


@contextmanager
def _reading(subject: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise NotYet(f"{subject} {error}.") from None


class Question:
    """The checks that a `with question(…)` block can make. The first failure ends the block."""

    def __init__(self, label: str, namespace: dict[str, Any]) -> None:
        self._label = label
        self._namespace = namespace
        self._quiet = ExitStack()

    def __enter__(self) -> "Question":
        # `nbgrader validate` fails a cell for anything on stderr, even a harmless warning.
        self._quiet.enter_context(warnings.catch_warnings())
        self._quiet.enter_context(redirect_stderr(sys.stdout))
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._quiet.close()
        if error is None:
            outcomes[self._label] = ""
            print(f"✓ {self._label} passes the visible checks. Hidden tests follow.")
        elif isinstance(error, NotYet | NotImplementedError):
            outcomes[self._label] = str(error) if isinstance(error, NotYet) else "not answered yet."
            raise NotYet(f"✗ {self._label}: {outcomes[self._label]}") from None
        else:
            outcomes[self._label] = f"your code raised {type(error).__name__}: {error}"

    def value(self, name: str) -> Any:
        """Whatever the name holds, once it has been answered."""
        if (value := look_up(self._namespace, name)) is not ...:
            return value
        if name.partition(".")[0] in self._namespace:
            raise NotYet(f"`{name}` is not answered yet.")
        raise NotYet(f"`{name}` is not defined. Run the cell with your answer first.")

    def number(
        self,
        name: str,
        between: tuple[float, float] = (-math.inf, math.inf),
        hint: str = "",
        unit: Unit = "",
    ) -> float:
        """A finite number within a range that is wide enough to give nothing away."""
        with _reading(f"`{name}`"):
            number = to_number(self.value(name), unit, name)
        low, high = between
        outside = f"`{name}` is {number:g}, outside the possible range {low:g} to {high:g}. {hint}"
        self.that(low <= number <= high, outside.strip())
        return number

    def fraction(self, name: str, between: tuple[float, float] = (-1, 1)) -> float:
        """A number that may have been given in per cent by mistake."""
        return self.number(name, between, 'Give a fraction: 2% is 0.02, or "2%" in quotes.')

    def choice(self, name: str, letters: str = "ABCD") -> str:
        with _reading(f"`{name}`"):
            return to_letter(self.value(name), letters)

    def formula(self, name: str, symbols: Sequence[str]) -> Formula:
        answer = self.value(name)
        with _reading(f"`{name}`"):
            formula = to_formula(
                str(answer) if hasattr(answer, "free_symbols") else answer, symbols
            )
        self.that(not formula.doubt, f"`{name}` can be read in two ways: {formula.doubt}.")
        return formula

    def function(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = self.value(name)
        self.that(callable(function), f"`{name}` is {describe(function)}, not a function.")
        return function

    def result(self, name: str, *args: object) -> float:
        """The number that the student's function returns for these arguments."""
        returned = self.function(name)(*args)
        with _reading(f"What `{name}` returns"):
            return to_number(returned)

    def that(self, holds: object, otherwise: str) -> None:
        """A sanity case."""
        if not holds:
            raise NotYet(otherwise)


def question(label: str) -> Question:
    """Check the answers in the calling notebook, and remember the outcome for `summary`."""
    return Question(label, sys._getframe(1).f_globals)


@contextmanager
def once_answered(part: str) -> Iterator[None]:
    """Let a plot or an experiment wait until the function that it needs is written."""
    try:
        yield
    except NotImplementedError:
        print(f"Nothing to show yet. Answer {part}, then run this cell again.")
