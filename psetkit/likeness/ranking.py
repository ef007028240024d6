"""Ranking pairs of submissions by the rare traces that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from psetkit.base.files import regular_files
from psetkit.course import Course
from psetkit.course.digests import submitted_files
from psetkit.course.releases import History
from psetkit.gradebook.standing import Standing, one_per_team
from psetkit.likeness.traces import Kind, Sample, Tracer, mistakes_in, read_cells
from psetkit.repair.reading import Piece

# What a trace counts for if only the pair has it. Runs overlap, so each counts for little.
_WORTH = {
    Kind.PROSE: 1.0,
    Kind.COMMENT: 1.0,
    Kind.CODE: 0.4,
    Kind.NAME: 1.0,
    Kind.MISTAKE: 3.0,
    Kind.CELL_ID: 15.0,
}
# Added to every pair's own traces, so that two short answers that agree prove little.
_BENEFIT_OF_THE_DOUBT = 20.0
# A trace counts for nothing once half of the class has it. The upper bound keeps time linear.
_COMMON_SHARE, _COMMON_AT_LEAST, _COMMON_AT_MOST = 0.5, 6, 150
# Between these, a pair must also share a telling weight that few others have, to rule out chance.
NEAR_IDENTICAL, SURELY_NEAR_IDENTICAL = 0.75, 0.85
_TELLING_WEIGHT, _FEW = 30.0, 4
_ROWS_AT_ONCE = 250


@dataclass
class Pair:
    """Two samples. `likeness`, from 0 to 1, is the share of their rare traces that both have."""

    first: Sample
    second: Sample
    likeness: float
    shared: dict[int, float]  # the weight of each shared trace, by key
    telling: float  # the weight of those that hardly anyone else has

    @property
    def is_near_identical(self) -> bool:
        """Whether most of what is unusual in each is also in the other."""
        is_telling = self.telling >= _TELLING_WEIGHT
        return self.likeness >= (NEAR_IDENTICAL if is_telling else SURELY_NEAR_IDENTICAL)


def class_samples(
    course: Course, assignment: str, standings: list[Standing]
) -> tuple[Tracer, list[Sample]]:
    """A tracer that knows every edition's release, and each student's or team's own work."""
    released = list(read_cells(regular_files(course.release(assignment))))
    for past in History.load(course, assignment).past:
        cells = (cell for notebook in past.notebooks.values() for cell in notebook["cells"])
        released += [Piece(cell["cell_type"] == "code", cell["source"]) for cell in cells]
    tracer, samples = Tracer(released), []
    for standing in one_per_team(standings):
        own = tracer.own_cells(read_cells(submitted_files(course, assignment, standing.author)))
        mistakes = [] if standing.stale else mistakes_in(standing.result)
        samples.append(Sample(standing.author, standing.name, own, mistakes, standing.team))
    return tracer, samples


def rank_pairs(
    tracer: Tracer, samples: Sequence[Sample], most: int, least: float = 0.0
) -> list[Pair]:
    """The most alike pairs, the likest first. At least one of each pair is in the class."""
    keys, worths = [], []
    for sample in samples:
        kinds = tracer.keys(sample)
        keys.append(np.fromiter(kinds, np.int64, len(kinds)))
        worths.append(np.fromiter(map(_WORTH.__getitem__, kinds.values()), np.float32, len(kinds)))
    if len(samples) < 2:
        return []
    known, columns, holders = np.unique(
        np.concatenate(keys), return_inverse=True, return_counts=True
    )
    weights = np.concatenate(worths) * _rarity(holders, len(samples))[columns]
    starts = np.cumsum([0, *map(len, keys)])
    weighed = sparse.csr_array((weights, columns, starts), shape=(len(samples), len(known)))
    weighed.eliminate_zeros()
    in_class = np.array([sample.in_class for sample in samples])
    pairs = []
    for likeness, first, second in _likest(weighed, in_class, most):
        if likeness < least:
            break
        both = weighed[[first]].minimum(weighed[[second]])
        shared = dict(zip(known[both.indices].tolist(), both.data.tolist(), strict=True))
        telling = float(both.data[holders[both.indices] <= 2 + _FEW].sum())
        pairs.append(Pair(samples[first], samples[second], likeness, shared, telling))
    return pairs


def rank_against(tracer: Tracer, samples: Sequence[Sample], model: Sample) -> list[Pair]:
    """Each sample's likeness to a model's words, which count however many students have them."""
    words = {k for k, kind in tracer.keys(model).items() if kind in (Kind.PROSE, Kind.COMMENT)}
    pairs = []
    for sample in samples:
        own = {k for k, kind in tracer.keys(sample).items() if kind in (Kind.PROSE, Kind.COMMENT)}
        if shared := own & words:
            likeness = len(shared) / ((len(own) * len(words)) ** 0.5 + _BENEFIT_OF_THE_DOUBT)
            pairs.append(Pair(sample, model, likeness, dict.fromkeys(shared, 1.0), len(shared)))
    return pairs


def _rarity(holders: np.ndarray, size: int) -> np.ndarray:
    """1 for a trace that one or two have, falling to 0 for one that is common."""
    common = np.clip(_COMMON_SHARE * size, _COMMON_AT_LEAST, _COMMON_AT_MOST)
    others = np.clip(holders - 1, 1, common)
    rarity: np.ndarray = (np.log(common / others) / np.log(common)).astype(np.float32)
    return rarity


def _likest(
    weighed: sparse.csr_array, in_class: np.ndarray, most: int
) -> list[tuple[float, int, int]]:
    totals, held = weighed.sum(axis=1), weighed.sign().T.tocsr()
    best: list[tuple[float, int, int]] = []
    # A block at a time, so that memory grows with the class and not with its square.
    for start in range(0, len(totals), _ROWS_AT_ONCE):
        block = sparse.triu(weighed[start : start + _ROWS_AT_ONCE] @ held, k=start + 1)
        first, second = block.row + start, block.col
        scores = block.data / (np.sqrt(totals[first] * totals[second]) + _BENEFIT_OF_THE_DOUBT)
        scores *= in_class[first] | in_class[second]
        top = np.argsort(-scores, kind="stable")[:most]
        best += [(float(scores[at]), int(first[at]), int(second[at])) for at in top if scores[at]]
    return sorted(best, key=lambda found: (-round(found[0], 5), *found[1:]))[:most]
