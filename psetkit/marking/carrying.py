"""Charging a slip once: in later answers that follow from it, and among a question's parts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from psetkit.marking.answers import WRONG_FORM, Answers
from psetkit.marking.objects import HandleExpired
from psetkit.marking.slips import is_near_number, is_no_attempt
from psetkit.marking.verdict import Halted, Misconception, Unanswered, Wrong, all_carry
from psetkit.model.result import Measure
from psetkit.sandbox.host.session import Session
from psetkit.selfcheck.units import Unit

T = TypeVar("T")
# Whether an answer, as it now stands, is right or holds no more than a slip.
IsAttempt = Callable[[Any], bool]

FOLLOWED = (
    "This follows rightly from an earlier answer of yours, so the slip there costs only once."
)


@dataclass
class _Marking:
    """How one name was marked: by the kit's checks, and by the ends of the tests that read it."""

    checks: list[IsAttempt] = field(default_factory=list)
    misconceptions: set[Misconception] = field(default_factory=set)
    unit: Unit = ""
    passed: bool = False
    failed: bool = False


# A `Student` lasts for one check cell, and what it learns must last for the notebook.
_markings: WeakKeyDictionary[Session, defaultdict[str, _Marking]] = WeakKeyDictionary()


class Carrying(Answers):
    """Remembers how each answer was marked, and lets later ones follow only from an attempt."""

    def __init__(self, session: Session, options: Mapping[str, str]) -> None:
        super().__init__(session, options)
        self._markings = _markings.setdefault(session, defaultdict(_Marking))
        self._checked: set[str] = set()
        self._charged: dict[Hashable, str] = {}
        self._computed: dict[Callable[..., Any], tuple[Any, list[str]]] = {}
        self._vetted: dict[str, bool] = {}
        self._following: str | None = None
        self._unvetted = False
        self._met_nonsense = False
        self.begin_test()

    def begin_test(self) -> None:
        """Forget the last test's remark and measure. The judge calls this."""
        self.remark = ""
        self.measured: Measure | None = None
        self._read_in_test: list[str] = []

    def end_test(self, failure: BaseException | None) -> None:
        """Remember how the test ended for the names that it read. The judge calls this."""
        if isinstance(failure, Unanswered):
            return
        for name in set(self._read_in_test):
            marking = self._markings[name]
            marking.passed |= failure is None
            marking.failed |= failure is not None
            if isinstance(failure, Wrong) and failure.misconception:
                marking.misconceptions.add(failure.misconception)

    def once(self, compute: Callable[[Self], T]) -> T:
        """`compute(student)`, or its failure, shared by the tests of one check cell."""
        if compute not in self._computed:
            before = len(self._read_in_test)
            try:
                result: Any = compute(self)
            except (Wrong, Halted) as failure:
                result = failure
            self._computed[compute] = result, self._read_in_test[before:]
        outcome: T
        outcome, names = self._computed[compute]
        for name in names:
            self._note(name)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def charge(
        self, name: str, message: str, misconception: Misconception, credit: float = 0.0
    ) -> None:
        """Fail the test, unless another answer in this check cell has paid for the same slip."""
        slips = [misconception] if misconception.carries else []
        self._charge(name, Wrong(message, misconception, credit), slips)

    def number(self, name: str, unit: Unit = "") -> float:
        """The number that the name holds. A `unit` that is given once holds for later readings."""
        marking = self._markings[name]
        marking.unit = unit or marking.unit
        return super().number(name, marking.unit)

    def own_number(self, name: str, key: float | None = None) -> float:
        """For `follows`: an earlier number. `key` vets it if no check has marked it."""
        if not self._require_attempt(name) and key is not None:
            self._vet(name, [lambda student: is_near_number(student.number(name), key)])
            self._require_attempt(name)
        return self.number(name)

    def own_result(self, name: str, *args: Any) -> float:
        """For `follows`: the number that the student's own function returns."""
        if not self._require_attempt(name) and all(isinstance(arg, int | float) for arg in args):
            nudged = ([*args[:at], args[at] * 2, *args[at + 1 :]] for at in range(len(args)))
            cases = [list(args), *nudged]
            if is_no_attempt(self.results(name, cases), cases):
                raise Wrong(f"`{name}` is no attempt.")
        return self.result(name, *args)

    def _charge_named(
        self, name: str, message: str, named: Sequence[Misconception], is_attempt: bool
    ) -> None:
        """As `charge`, where several misconceptions may fit. A placeholder is always charged."""
        self._charge(name, Wrong(message, named[0]), named if is_attempt else [])

    def _charge(self, name: str, failure: Wrong, slips: Sequence[Hashable]) -> None:
        """Raise the failure, unless another name has paid for one of the slips that explain it."""
        payers = [self._charged.setdefault(slip, name) for slip in slips]
        if (first := next((payer for payer in payers if payer != name), None)) is None:
            raise failure
        self.remark = f"`{name}` has the same slip as `{first}`, so it costs only once."

    def _remember(self, name: str, is_attempt: IsAttempt) -> None:
        """Say how to vet this answer. A name that an earlier cell checked starts afresh."""
        if name not in self._checked:
            self._checked.add(name)
            self._markings[name].checks = []
        self._markings[name].checks.append(is_attempt)
        self._vetted.pop(name, None)

    def _follow(
        self,
        name: str,
        follows: Callable[[], list[T]],
        is_near: Callable[[T], bool],
    ) -> list[T]:
        """What `name` would be by the student's earlier answers, if those are attempts.

        Where no test has told what an earlier answer is, the value itself must be `is_near`.
        """
        self._following, self._unvetted, self._met_nonsense = name, False, False
        try:
            values = follows()
        except (Wrong, *WRONG_FORM):
            return []
        finally:
            self._following = None
        return [value for value in values if not self._unvetted or is_near(value)]

    def _note(self, name: str) -> None:
        super()._note(name)
        if self._following is None:
            self._read_in_test.append(name)
        elif name != self._following and not self._require_attempt(name):
            self._unvetted = True

    def _require_attempt(self, name: str) -> bool:
        """Fail if the answer is known to be nonsense. Return whether anything is known of it."""
        marking = self._markings[name]
        if marking.checks and name not in self._vetted:
            # A check whose cases held handles cannot be made again in a later cell.
            with suppress(HandleExpired):
                self._vet(name, marking.checks)
        if name in self._vetted:
            is_attempt = self._vetted[name]
        elif marking.misconceptions:
            is_attempt = all_carry(marking.misconceptions)
        else:
            return marking.passed and not marking.failed
        if not is_attempt:
            self._met_nonsense = True
            raise Wrong(f"`{name}` is too far from the right answer to carry forward.")
        return True

    def _vet(self, name: str, checks: list[IsAttempt]) -> None:
        following, self._following = self._following, name
        try:
            self._vetted[name] = all(check(self) for check in checks)
        finally:
            self._following = following
