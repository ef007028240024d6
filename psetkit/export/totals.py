"""A student's total for the term: weights, dropped assignments and excused work."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from psetkit.course.term import Term


@dataclass
class Average:
    """A weighted average from 0 to 1, or None if nothing counts, and what was dropped for it."""

    share: float | None
    dropped: list[str] = field(default_factory=list)


def weighted_average(shares: Mapping[str, float], term: Term) -> Average:
    """Average the shares of each assignment's points, having dropped those that cost the most.

    With unequal weights those need not be the lowest. At least one assignment always stays.
    """
    weights = {name: term.weights.get(name, 1.0) for name in shares}
    counted = [name for name in shares if weights[name]]
    if not counted:
        return Average(None)

    def average_without(dropped: Collection[str]) -> float:
        kept = [name for name in counted if name not in dropped]
        return sum(weights[name] * shares[name] for name in kept) / sum(
            map(weights.__getitem__, kept)
        )

    droppable = [name for name in counted if name not in term.never_drop]
    most = min(term.drop_lowest, len(counted) - 1)
    # Dropping what pulls the average down raises it, which may change what pulls it down most.
    best = Average(average_without(()))
    while True:
        pull = {name: weights[name] * (shares[name] - (best.share or 0)) for name in droppable}
        dropped = [
            name for name in sorted(droppable, key=pull.__getitem__)[:most] if pull[name] < 0
        ]
        if (share := average_without(dropped)) <= (best.share or 0) + 1e-12:
            return best
        best = Average(share, [name for name in counted if name in dropped])
