"""A new panel for each edition. Objections run from the cheapest to the dearest."""

import random
from collections.abc import Iterator, Mapping

import panel_keys
from panel_keys import DRIFT, Key

from psetkit.marking import accepts

CLEAR = 3 * DRIFT


def draw(rng: random.Random, defaults: Mapping[str, int]) -> dict[str, int]:
    return {"SEED": rng.randrange(100_000, 1_000_000)}


def objections(givens: Mapping[str, int], defaults: Mapping[str, int]) -> Iterator[str]:
    seed = givens["SEED"]
    value: dict[str, float] = {}

    def work_out(keys: Mapping[str, Key]) -> Iterator[str]:
        value.update({name: key.value for name, key in keys.items()})
        return edges(keys)

    yield from work_out(panel_keys.ceilings(seed))
    # As in the chapter. It also keeps the two ceilings, and answers that mix them up, apart.
    if value["ceiling_train"] < value["ceiling_test"] + CLEAR:
        yield "the test ceiling is not clearly below the training ceiling"
    for name, key in panel_keys.ceilings(defaults["SEED"]).items():
        if name.startswith("ceiling") and accepts(float(f"{key.value:.2g}"), value[name]):
            yield f"the default edition's {name} would pass"

    yield from work_out(panel_keys.scores(seed))
    if value["trees_excess"] < CLEAR or value["trees_out"] > value["ceiling_test"] - DRIFT:
        yield "the trees are not above the ceiling in sample and below it out of sample"
    if value["trees_out"] < max(value["ridge_out"] + 3 * CLEAR, value["network_out"] + CLEAR):
        yield "the trees are not clearly the best out of sample"
    if value["network_out"] < CLEAR:
        yield "the network has learnt next to nothing"
    yield from work_out(panel_keys.track_record(seed))
    if value["months_from_ridge"] < 2 * value["months_from_zero"]:
        yield "the trees are told from ridge almost as soon as from zero"
    yield from work_out(panel_keys.flip(seed))
    if abs(value["trees_after_flip"]) > value["trees_before_flip"] / 3:
        yield "the flip does not leave the trees near zero"
    if value["ceiling_after_flip"] < 0.8 * value["ceiling_test"]:
        yield "the ceiling does not hold after the flip"

    yield from work_out(panel_keys.raw(seed))
    if max(value["ridge_raw"], value["trees_raw"], value["network_raw"]) > -CLEAR:
        yield "a model trained on raw returns is not clearly below zero"

    lead = panel_keys.leads(seed)
    if lead[24] > -CLEAR or lead[96] < DRIFT or lead[120] < CLEAR:
        yield "ridge does not lead at two years and the trees at eight and ten"
    else:
        yield from edges(panel_keys.history(seed))


def edges(keys: Mapping[str, Key]) -> Iterator[str]:
    """A known mistake must be told from the key, and from each other, even when it is rounded."""
    for name, key in keys.items():
        taken = [key.value, *key.also]
        for slip, mistaken in key.mistakes.items():
            forms = mistaken, float(f"{mistaken:.2g}")
            if any(accepts(form, other, key.tolerance) for form in forms for other in taken):
                yield f"{name} is too near the mistake {slip.name!r}"
            taken.append(mistaken)
