"""What a pair has in common, set side by side with the shared parts marked."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from markupsafe import Markup

from psetkit.likeness.ranking import Pair
from psetkit.likeness.traces import Kind, Trace, Tracer, mistake_key
from psetkit.repair.reading import Piece

CELLS_SHOWN = 8
LEAST_WEIGHT = 1.0  # Cells that share less are the usual right answers.
MAX_SHOWN = 6000  # characters of one cell


@dataclass
class Twins:
    """A cell of each submission. `same_id` says that the two have one random id."""

    first: Markup
    second: Markup
    is_code: bool
    same_id: bool
    weight: float


@dataclass
class Evidence:
    """A pair's shared cells and mistakes, and the kinds of trace that they share, most first."""

    kinds: list[Kind]
    cells: list[Twins]
    mistakes: list[str]

    @classmethod
    def of(cls, tracer: Tracer, pair: Pair) -> "Evidence":
        """Match each of the first's cells with the cell of the second that shares most with it."""

        def shared_in(cell: Piece) -> list[Trace]:
            return [trace for trace in tracer.traces(cell) if trace.key in pair.shared]

        theirs = {cell: shared_in(cell) for cell in pair.second.cells}
        holder = {trace.key: cell for cell, traces in theirs.items() for trace in traces}
        twins = []
        for cell in pair.first.cells:
            ours, weights = shared_in(cell), defaultdict[Piece, float](float)
            for key in {trace.key for trace in ours} & holder.keys():
                weights[holder[key]] += pair.shared[key]
            if max(weights.values(), default=0) >= LEAST_WEIGHT:
                other, weight = max(weights.items(), key=itemgetter(1))
                same_id = any(t.kind is Kind.CELL_ID and holder[t.key] is other for t in ours)
                marked = _marked(cell, ours), _marked(other, theirs[other])
                twins.append(Twins(*marked, cell.is_code, same_id, weight))
        by_kind = defaultdict[Kind, float](float)
        for key, kind in tracer.keys(pair.first).items():
            by_kind[kind] += pair.shared.get(key, 0)
        return cls(
            sorted(filter(by_kind.get, by_kind), key=lambda kind: -by_kind[kind]),
            sorted(twins, key=lambda twin: -twin.weight)[:CELLS_SHOWN],
            [text for text in pair.first.mistakes if mistake_key(text) in pair.shared],
        )


def _marked(cell: Piece, shared: list[Trace]) -> Markup:
    places = {at for trace in shared for at in range(trace.start, trace.end)}
    html = Markup()
    for is_shared, run in groupby(enumerate(cell.source[:MAX_SHOWN]), lambda c: c[0] in places):
        text = "".join(character for _, character in run)
        html += Markup("<mark>{}</mark>").format(text) if is_shared else text
    return html
