"""The key to one numeric answer, in a form that both its test and `edition.py` can read."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from psetkit.marking import Misconception, Student, Wrong

Slips = Mapping[Misconception, Callable[..., float]]
Step = Callable[[float], float]


@dataclass(frozen=True)
class Key:
    """A right value, the usual wrong ones, and the ways to reach it from earlier answers."""

    value: float
    hint: str
    fraction: bool = False
    unit: str = ""
    tolerance: float = 0.0
    also: Sequence[float] = ()
    mistakes: Mapping[Misconception, float] = field(default_factory=dict)
    call: tuple[Any, ...] = ()
    """The name of the student's function that gives this number, then its arguments."""
    steps: Sequence[tuple[str, Step]] = ()
    """Each is the name of an earlier number, and how this one follows from it."""
    variant: Step = float
    """Another right way to state a value, such as rounded up."""

    @classmethod
    def of_call(
        cls, function: Callable[..., float], args: Sequence[float], slips: Slips, **options: Any
    ) -> "Key":
        """The key that `function` gives. A slip that gives the same value is no mistake here."""
        value = function(*args)
        mistakes = {name: slip(*args) for name, slip in slips.items() if slip(*args) != value}
        hint = f"Check what you pass to `{function.__name__}`, and the function itself."
        return cls(value, hint, mistakes=mistakes, call=(function.__name__, *args), **options)

    @property
    def rights(self) -> list[float]:
        """Every value that earns the points."""
        return self._with_variants([self.value, *self.also])

    def check(self, student: Student, name: str, *own_work: Callable[[], float]) -> None:
        """Mark the answer. `own_work` are further ways to get it from the student's answers."""
        ways = [*own_work, *(partial(_take_step, student, name, *step) for step in self.steps)]
        if self.call:
            ways.append(partial(student.own_result, *self.call))

        def follows() -> list[float]:
            values = []
            for way in ways:
                with suppress(Wrong, ArithmeticError):
                    values.append(way())
            return self._with_variants(values)

        student.check_number(
            name,
            self.value,
            fraction=self.fraction,
            unit=self.unit,
            tolerance=self.tolerance,
            also=self.rights,
            follows=follows,
            mistakes=self.mistakes,
            hint=self.hint,
        )

    def _with_variants(self, values: list[float]) -> list[float]:
        return [*values, *map(self.variant, values)]


def two_figures(value: float) -> float:
    """The value as a student may have rounded it before a later step."""
    return float(f"{value:.2g}")


def _take_step(student: Student, name: str, earlier: str, step: Step) -> float:
    number = student.own_number(earlier)
    # Beside a far larger number a step can be lost in rounding, and a mere copy would pass.
    if number == student.number(name):
        raise Wrong(f"`{name}` is a copy of `{earlier}`.")
    return step(number)
