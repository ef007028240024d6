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
from psetkit.selfcheck.progress import Outcome, outcomes
from psetkit.selfcheck.refusal import Unreadable, describe
from psetkit.selfcheck.units import Unit
from psetkit.selfcheck.values import to_letter, to_number


class NotYet(AssertionError):
    """A visible check failed."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our own code.
        return [str(self)]


class Question:
    """The checks that a `with question(…)` block can make.

    An answer that cannot be read is noted, and NaN or "" stands in for it, so that the other
    answers are still looked at. Sanity cases count only until the first problem.
    """

    def __init__(self, label: str, namespace: dict[str, Any]) -> None:
        self._label = label
        self._namespace = namespace
        self._problems: list[str] = []
        self._answers: dict[str, Any] = {}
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
        # After a problem, an error is more likely the stand-in's doing than the student's.
        is_news = error is not None and not (self._problems and isinstance(error, Exception))
        if isinstance(error, NotYet):
            self._problems.append(str(error))
        elif is_news and isinstance(error, NotImplementedError):
            self._problems.append("not answered yet.")
        elif is_news:
            raised = f"your code raised {type(error).__name__}: {error}"
            outcomes[self._label] = Outcome([raised], {})
            return
        problems = list(dict.fromkeys(self._problems))
        outcomes[self._label] = Outcome(problems, self._answers)
        if problems:
            raise NotYet("\n".join(f"✗ {self._label}: {text}" for text in problems)) from None
        print(f"✓ {self._label} passes the visible checks. Hidden tests follow.")

    def value(self, name: str) -> Any:
        """Whatever the name holds. If it is not answered, the block ends."""
        head = name.partition(".")[0]
        if head in self._namespace:
            self._answers[head] = self._namespace[head]
        if (value := look_up(self._namespace, name)) is not ...:
            return value
        if head in self._namespace:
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
        with self._reading(f"`{name}`"):
            number = to_number(self.value(name), unit, name)
            low, high = between
            if not low <= number <= high:
                outside = f"`{name}` is {number:g}, outside the possible range {low:g} to {high:g}."
                raise NotYet(f"{outside} {hint}".strip())
            return number
        return math.nan

    def fraction(self, name: str, between: tuple[float, float] = (-1, 1)) -> float:
        """A number that may have been given in per cent by mistake."""
        return self.number(name, between, 'Give a fraction: 2% is 0.02, or "2%" in quotes.')

    def choice(self, name: str, letters: str = "ABCD") -> str:
        """One of these letters."""
        with self._reading(f"`{name}`"):
            return to_letter(self.value(name), letters)
        return ""

    def formula(self, name: str, symbols: Sequence[str]) -> Formula:
        """A formula in these symbols that can be read in only one way."""
        with self._reading(f"`{name}`"):
            answer = self.value(name)
            is_sympy = hasattr(answer, "free_symbols")
            formula = to_formula(str(answer) if is_sympy else answer, symbols)
            if formula.doubt:
                raise Unreadable(f"can be read in two ways: {formula.doubt}")
            return formula
        return Formula(math.nan)

    def function(self, name: str) -> Callable[..., Any]:
        """The student's function or class. If the name holds neither, the block ends."""
        function: Callable[..., Any] = self.value(name)
        if not callable(function):
            raise NotYet(f"`{name}` is {describe(function)}, not a function.")
        return function

    def result(self, name: str, *args: object) -> float:
        """The number that the student's function returns for these arguments."""
        with self._reading(f"What `{name}` returns"):
            try:
                returned = self.function(name)(*args)
            except NotImplementedError:
                raise NotYet(f"`{name}` is not answered yet.") from None
            return to_number(returned)
        return math.nan

    def that(self, holds: object, otherwise: str) -> None:
        """A sanity case."""
        if not self._problems and not holds:
            self._problems.append(otherwise)

    @contextmanager
    def _reading(self, subject: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            self._problems.append(f"{subject} {error}.")
        except NotYet as error:
            self._problems.append(str(error))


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
