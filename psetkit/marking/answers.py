"""The student's values, functions, objects and plots, as a hidden test reads them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psetkit.marking.objects import Handle, Link, cannot_cross
from psetkit.marking.plots import Plot
from psetkit.marking.verdict import Wrong
from psetkit.marking.wording import call_text
from psetkit.sandbox.host.session import Session
from psetkit.selfcheck.formula import Formula, to_formula
from psetkit.selfcheck.refusal import Unreadable, describe
from psetkit.selfcheck.units import Unit
from psetkit.selfcheck.values import to_letter, to_number

# What a test raises when it works on an answer that is not of the form asked for.
WRONG_FORM = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@contextmanager
def _reading(subject: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Wrong(f"{subject} {error}.") from None


class Answers:
    """Reads from the student's process. An answer of the wrong kind fails the test.

    A name may be dotted, as in `model.coef_` or `my_module.sharpe`.
    """

    def __init__(self, session: Session, options: Mapping[str, str]) -> None:
        self.names_read: set[str] = set()
        self._link = Link(session, self._note, self.names_read)
        self._options = options

    def value(self, name: str) -> Any:
        """What the name holds. Anything but plain data arrives as a handle."""
        return self._link.ask(name, ["read"])[0]

    def number(self, name: str, unit: Unit = "") -> float:
        """The number that the name holds. Text is read in `unit`."""
        with _reading(f"`{name}`"):
            return to_number(self.value(name), unit, name)

    def choice(self, name: str) -> str:
        """The letter that the chosen option has in the source notebook, whatever the edition."""
        order = self._options[name]
        letters = "".join(sorted(order))
        with _reading(f"`{name}`"):
            return order[letters.index(to_letter(self.value(name), letters))]

    def formula(self, name: str, symbols: Sequence[str]) -> Formula:
        """The student's formula, as a function of a value for each symbol."""
        with _reading(f"`{name}`"):
            return to_formula(self.value(name), symbols)

    def call(self, name: str, /, *args: object, **keywords: object) -> Any:
        """What the student's function returns."""
        return self._link.call(name, [args], keywords)[0]

    def call_each(self, name: str, cases: Sequence[Sequence[object]]) -> list[Any]:
        """One result for each tuple of arguments, in a single exchange."""
        return self._link.call(name, cases)

    def result(self, name: str, *args: object) -> float:
        """The number that the student's function returns."""
        return self.results(name, [args])[0]

    def results(self, name: str, cases: Sequence[Sequence[object]]) -> list[float]:
        """As `call_each`, for a function that returns a number."""
        numbers = []
        for args, returned in zip(cases, self.call_each(name, cases), strict=True):
            try:
                numbers.append(to_number(returned))
            except Unreadable as error:
                raise Wrong(f"The result of {call_text(name, args)} {error}.") from None
        return numbers

    def make(self, name: str, /, *args: object, **keywords: object) -> Any:
        """A handle on what a class or function returns, even if that is plain data."""
        action = ["make", self._link.pack(list(args)), self._link.pack(keywords)]
        return self._link.ask(name, action, "", [args], keywords, Handle)[0]

    def handle(self, name: str) -> Any:
        """A handle on what the name holds, even if that is plain data."""
        return self._link.ask(name, ["hold"], expect=Handle)[0]

    def is_a(self, value: object, kind: str) -> bool:
        """Whether a handle's object is an instance of the class with this name."""
        return isinstance(value, Handle) and self._link.ask(value, ["is a", kind])[0] is True

    def plots(self, source: str | Handle, /, *args: object, **keywords: object) -> list[Plot]:
        """Each panel of a Figure or Axes that a name holds, or that a function returns or draws."""
        action = ["plots", self._link.pack(list(args)), self._link.pack(keywords)]
        (panels,) = self._link.ask(source, action, "", [args] if args else None, keywords, list)
        try:
            return list(map(Plot.of, panels))
        except (LookupError, TypeError, ValueError):
            cannot_cross(f"The grader cannot read the plot of `{source}`.")

    def plot(self, source: str | Handle, /, *args: object, **keywords: object) -> Plot:
        """As `plots`, where one panel was asked for. Empty panels do not count."""
        drawn = [plot for plot in self.plots(source, *args, **keywords) if not plot.is_empty]
        if not drawn:
            raise Wrong(f"`{source}` gives no matplotlib plot with lines, points or bars on it.")
        if len(drawn) > 1:
            raise Wrong(f"`{source}` has {len(drawn)} sets of axes. Draw everything on one.")
        return drawn[0]

    @staticmethod
    @contextmanager
    def expecting(message: str) -> Iterator[None]:
        """Take a result apart in this block. One of the wrong form fails with the message."""
        try:
            yield
        except Wrong:
            raise
        except WRONG_FORM:
            raise Wrong(message) from None

    @staticmethod
    def as_number(value: Any, subject: str) -> float:
        """A finite number, or a failure that says why this is none."""
        with _reading(subject):
            return to_number(value)

    @staticmethod
    def as_array(value: Any, shape: tuple[int, ...], subject: str) -> NDArray[np.float64]:
        """Finite numbers of this shape, from an array, list, tensor or frame."""
        try:
            array = np.asarray(value)
            if array.dtype.kind == "O":
                array = np.reshape([to_number(item) for item in array.flat], array.shape)
        except (TypeError, ValueError):
            array = np.asarray("")
        if array.dtype.kind not in "iuf":
            raise Wrong(f"{subject} is {describe(value)}, not an array of numbers.")
        if array.shape != shape and array.squeeze().shape != shape:
            raise Wrong(f"{subject} has shape {array.shape}, not {shape}.")
        if not np.isfinite(array).all():
            raise Wrong(f"{subject} holds NaN or infinite values.")
        return array.reshape(shape).astype(np.float64)

    def _note(self, name: str) -> None:
        """Called before each use of one of the student's names."""
        self.names_read.add(name.partition(".")[0])
