"""Which answers are alike, by the TF-IDF of their runs of three to five characters."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

ALIKE = 0.75  # the cosine from which two answers count as saying the same
MAX_CHARACTERS = 3000  # of one answer
MAX_TOGETHER = 3000  # Memory grows with the square, so more answers are ordered in batches.
RUNS = (3, 4, 5)
HASH_BITS = 20
COLUMNS = 2048
MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Likeness:
    """Indices of texts. `order` puts like ones together; `pairs` has each with its closest."""

    order: list[int] = field(default_factory=list)
    pairs: set[tuple[int, int]] = field(default_factory=set)


def compare(texts: list[str]) -> Likeness:
    """Order texts by average-linkage clustering, and pair those that are much alike."""
    likeness = Likeness()
    for start in range(0, len(texts), MAX_TOGETHER):
        vectors = _vectors(texts[start : start + MAX_TOGETHER])
        if len(vectors) == 1:
            likeness.order.append(start)
            continue
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -1)
        distances = np.maximum(1 - squareform(cosines, checks=False), 0)
        likeness.order += (start + leaves_list(linkage(distances, "average"))).tolist()
        for one, other in enumerate(cosines.argmax(axis=1).tolist()):
            if cosines[one, other] >= ALIKE:
                likeness.pairs.add((start + min(one, other), start + max(one, other)))
    return likeness


def _vectors(texts: list[str]) -> NDArray[np.float32]:
    """A unit row a text. scikit-learn's vectoriser takes seconds here, and a marker is waiting."""
    counted = [np.unique(_hashed_runs(text), return_counts=True) for text in texts]
    texts_with = np.bincount(np.concatenate([runs for runs, _ in counted]), minlength=1)
    rarity = np.log((1 + len(texts)) / (1 + texts_with)) + 1
    vectors = np.zeros((len(texts), COLUMNS), np.float32)
    for row, (runs, counts) in enumerate(counted):
        # Runs share columns. With a sign each, those that collide cancel on average.
        signs = np.where(runs // COLUMNS % 2, 1, -1)
        weights = signs * (1 + np.log(counts)) * rarity[runs]
        vectors[row] = np.bincount(runs % COLUMNS, weights, COLUMNS)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors


def _hashed_runs(text: str) -> NDArray[np.int64]:
    plain = f" {' '.join(text[:MAX_CHARACTERS].casefold().split())} "
    codes = np.frombuffer(plain.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    hashes, kept = codes * MIX, []
    for length in range(2, max(RUNS) + 1):
        hashes = (hashes[:-1] + codes[length - 1 :]) * MIX
        if length in RUNS:
            kept.append(hashes >> np.uint64(64 - HASH_BITS))
    return np.concatenate(kept).astype(np.int64)
