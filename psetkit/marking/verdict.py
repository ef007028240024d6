"""How a hidden test says no."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Misconception:
    """A known mistake: a short name for the class report, and advice for the student.

    Set `carries` to False for one that is no attempt, such as a figure copied from the book. It is
    then never carried forward, and it costs its points each time.
    """

    name: str
    advice: str
    carries: bool = True


def all_carry(misconceptions: Iterable[Misconception]) -> bool:
    """Whether each of these is a slip, which may be carried forward."""
    return all(misconception.carries for misconception in misconceptions)


PER_CENT = Misconception(
    "Per cent for a fraction",
    'The size is right for a percentage, but a fraction was asked for: 2% is 0.02, or "2%".',
)
PER_CENT_CREDIT = 0.5


class Wrong(AssertionError):
    """The student reads the message. `credit` is the part of the test's points still earned."""

    def __init__(
        self, message: str, misconception: Misconception | None = None, credit: float = 0.0
    ) -> None:
        super().__init__(f"{message} {misconception.advice}" if misconception else message)
        self.misconception = misconception
        self.credit = credit


class Unanswered(Wrong):
    """A name is missing or still holds its stub, so a later cell may yet supply it."""


class Halted(BaseException):
    """The student's process hung or died. Hypothesis must not catch this and try again."""


class Missing(Wrong, AttributeError):
    """The student's object lacks an attribute. `hasattr` and `getattr` understand this."""
