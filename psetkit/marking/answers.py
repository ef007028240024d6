"""The student's values and functions, as plain data."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from psetkit.marking.verdict import Halted, Unanswered, Wrong
from psetkit.marking.wording import call_text
from psetkit.sandbox.host.session import Session, Stopped, StudentError
from psetkit.selfcheck.refusal import Unreadable, describe
from psetkit.selfcheck.units import Unit
from psetkit.selfcheck.values import to_letter, to_number


@contextmanager
def reading(subject: str) -> Iterator[None]:
    """Fail the test if the answer that is read in this block is not of the kind asked for."""
    try:
        yield
    except Unreadable as error:
        raise Wrong(f"{subject} {error}.") from None


def cannot_cross(message: str) -> NoReturn:
    """Fail the test in such a way that the judge leaves the points for a person to decide."""
    try:
        raise StudentError("CannotCross", message, 0)
    except StudentError:
        raise Wrong(message) from None


class Answers:
    """Reads from the student's process. An answer of the wrong kind fails the test."""

    def __init__(self, session: Session, options: Mapping[str, str]) -> None:
        self._session = session
        self._options = options
        self.names_read: set[str] = set()

    def value(self, name: str) -> Any:
        """What the name holds. Anything but plain data arrives as an inert stand-in."""
        with self._asking(name, lambda error: f"Reading `{name}`"):
            return self._session.value(name)

    def number(self, name: str, unit: Unit = "") -> float:
        """The number that the name holds. Text is read in `unit`."""
        with reading(f"`{name}`"):
            return to_number(self.value(name), unit, name)

    def choice(self, name: str) -> str:
        """The letter that the chosen option has in the source notebook, whatever the edition."""
        order = self._options[name]
        letters = "".join(sorted(order))
        with reading(f"`{name}`"):
            return order[letters.index(to_letter(self.value(name), letters))]

    def call(self, name: str, *args: object) -> Any:
        return self.call_each(name, [args])[0]

    def call_each(self, name: str, cases: Sequence[Sequence[object]]) -> list[Any]:
        """One result for each tuple of arguments, in a single exchange."""
        with self._asking(name, lambda error: call_text(name, cases[error.case % len(cases)])):
            return self._session.call(name, cases)

    def result(self, name: str, *args: object) -> float:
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

    @staticmethod
    def as_number(value: Any, subject: str) -> float:
        """A finite number, or a failure that says why this is none."""
        with reading(subject):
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
        """Called before each reading of a name."""
        self.names_read.add(name)

    @contextmanager
    def _asking(self, name: str, subject: Callable[[StudentError], str]) -> Iterator[None]:
        self._note(name)
        try:
            yield
        except StudentError as error:
            if error.kind in ("Unanswered", "NotImplementedError"):
                raise Unanswered(f"`{name}` is not answered.") from None
            message = f"{subject(error)} raised {error.kind}: {error.text}"
            if error.kind == "NameError":
                self.names_read.update(re.findall(r"'(\w+)'", error.text))
                raise Unanswered(message) from None
            raise Wrong(message) from None
        except Stopped as stopped:
            raise Halted(f"`{name}` {stopped}.") from None
