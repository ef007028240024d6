"""The `student` fixture: answers, and a check for each kind of question."""

import math
import random
from collections.abc import Callable, Mapping, Sequence

from psetkit.marking.answers import Answers, call_text, reading
from psetkit.marking.tolerance import accepts, agrees
from psetkit.marking.verdict import PER_CENT, PER_CENT_CREDIT, Misconception, Wrong
from psetkit.selfcheck.formula import Formula, to_formula

FOLLOWED = (
    "This follows rightly from an earlier answer of yours, so the slip there costs only once."
)
FORMULA_POINTS = 12


class Student(Answers):
    """Each check returns if the answer is right, and otherwise says why without the key."""

    def check_number(
        self,
        name: str,
        key: float,
        *,
        fraction: bool = False,
        tolerance: float = 0.0,
        also: Sequence[float] = (),
        follows: Callable[[], float | Sequence[float]] | None = None,
        mistakes: Mapping[Misconception, float] | None = None,
        hint: str = "",
    ) -> None:
        """`also` are other right values. `follows` gives the key from the student's own work."""
        given = self.number(name)
        keys = [key, *also]
        if any(accepts(given, right, tolerance) for right in keys):
            return
        own = [value for value in self._follow(follows) if math.isfinite(value) and value != 0]
        if any(accepts(given, value, tolerance) for value in own):
            self.remark = FOLLOWED
            return
        stated = f"`{name}` is {given:.6g}."
        if fraction and any(accepts(given / 100, right, tolerance) for right in keys + own):
            raise Wrong(stated, PER_CENT, PER_CENT_CREDIT)
        for misconception, value in (mistakes or {}).items():
            if accepts(given, value, tolerance):
                raise Wrong(stated, misconception)
        if given == float(f"{key:.1g}"):
            hint = "It may be rounded too far: keep at least two significant figures."
        raise Wrong(f"`{name}` is {given:.6g}, which is not right. {hint}".strip())

    def check_function(
        self,
        name: str,
        key: Callable[..., float],
        cases: Sequence[Sequence[float]],
        *,
        fraction: bool = False,
        mistakes: Mapping[Misconception, Callable[..., float]] | None = None,
        hint: str = "",
    ) -> None:
        """A misconception is named only if it explains the result on every case."""
        returned = self.results(name, cases)

        def first_miss(target: Callable[..., float], decimals: int) -> int | None:
            pairs = enumerate(zip(returned, cases, strict=True))
            return next((i for i, (r, a) in pairs if not agrees(r, target(*a), decimals)), None)

        decimals = 4 if fraction else 1
        if (miss := first_miss(key, decimals)) is None:
            return
        stated = f"{call_text(name, cases[miss])} returned {returned[miss]:.6g}"
        if fraction and first_miss(lambda *args: 100 * key(*args), 2) is None:
            raise Wrong(f"{stated}.", PER_CENT, PER_CENT_CREDIT)
        for misconception, mistaken in (mistakes or {}).items():
            if first_miss(mistaken, decimals) is None:
                raise Wrong(f"{stated}.", misconception)
        raise Wrong(f"{stated}, which is not right. {hint}".strip())

    def check_choice(
        self, name: str, key: str, mistakes: Mapping[str, Misconception] | None = None
    ) -> None:
        """`key` holds every right letter. Letters are those of the source notebook."""
        chosen = self.choice(name)
        if chosen not in key:
            raise Wrong(f"`{name}` is not the right option.", (mistakes or {}).get(chosen))

    def formula(self, name: str, symbols: Sequence[str]) -> Formula:
        with reading(f"`{name}`"):
            return to_formula(self.value(name), symbols)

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
        """Any form passes that equals the key at points drawn from each symbol's range."""
        draw = random.Random(0).uniform
        points = [{s: draw(*span) for s, span in symbols.items()} for _ in range(FORMULA_POINTS)]
        formula = self.formula(name, list(symbols))
        given = self._follow(lambda: [formula(at) for at in points])

        def equals(values: Sequence[float]) -> bool:
            pairs = zip(given, values, strict=False)
            close = [math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-12) for a, b in pairs]
            return close.count(True) == FORMULA_POINTS

        def values_of(text: str) -> list[float]:
            return list(map(to_formula(text, list(symbols)), points))

        if equals(values_of(key)):
            return
        varies = len({f"{value:.6g}" for value in given}) > 1
        if follows and varies and equals(self._follow(lambda: [follows(at) for at in points])):
            self.remark = FOLLOWED
            return
        stated = f"`{name}` is not equivalent to the right formula."
        for misconception, text in (mistakes or {}).items():
            if equals(values_of(text)):
                raise Wrong(stated, misconception)
        raise Wrong(f"{stated} {hint}".strip())

    def _follow(self, compute: Callable[[], float | Sequence[float]] | None) -> list[float]:
        """Values worked from the student's own answers; none where those give nothing usable."""
        try:
            values = compute() if compute else []
            return [float(v) for v in (values if isinstance(values, Sequence) else [values])]
        except (Wrong, ArithmeticError, ValueError, TypeError):
            return []
