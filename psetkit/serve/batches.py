"""The decisions that one request makes, which are shown together and undone together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, groupby

from psetkit.gradebook.decisions import Decision, SetRubric, Undo, describe, not_undone


def tokens(request_id: str) -> Iterator[str]:
    """The token of each decision of one request."""
    return (f"{request_id}/{number}" for number in count())


def request_of(decision: Decision) -> str:
    """What the decisions of one batch have in common."""
    return decision.token.partition("/")[0] if decision.token else f"#{decision.id}"


@dataclass
class Batch:
    """The decisions that one request made, as one row of the log."""

    request: str
    decisions: list[Decision]
    in_force: bool

    @property
    def first(self) -> Decision:
        """The decision that stands for them all."""
        return self.decisions[0]

    @property
    def students(self) -> list[str]:
        """Whom it is about. A decision on everyone names nobody."""
        return list(dict.fromkeys(d.student for d in self.decisions if d.student))

    @property
    def words(self) -> str:
        """What was decided."""
        if isinstance(self.first.action, Undo):
            return describe(self.first.action)
        return "; ".join(dict.fromkeys(describe(decision.action) for decision in self.decisions))

    @property
    def can_be_undone(self) -> bool:
        """Whether it is a kind of decision that can be taken back."""
        return not isinstance(self.first.action, Undo | SetRubric)


def batches(log: Iterable[Decision]) -> list[Batch]:
    """A log's rows, newest first."""
    log = list(log)
    in_force = {decision.id for decision in not_undone(log)}
    found = [(request, list(decisions)) for request, decisions in groupby(log, request_of)]
    return [
        Batch(request, decisions, any(decision.id in in_force for decision in decisions))
        for request, decisions in reversed(found)
    ]
