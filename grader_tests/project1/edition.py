"""New data for each edition. Objections run from the cheapest to the dearest."""

import random
from collections.abc import Iterator, Mapping

import experiments as run
from experiments import DRIFT, EAGER_DRIFT, KNOWN_ROWS, ROUNDING
from hidden_markets import reference_share
from tools import optimism

from mlsynth import r2_against_zero
from psetkit.marking import accepts

Givens = Mapping[str, int]


def draw(rng: random.Random, defaults: Givens) -> dict[str, int]:
    return {
        "SEED": rng.randrange(100_000, 1_000_000),
        "HORIZON": rng.choice([8, 9, 10, 15, 16, 18]),
        "WINDOW": rng.choice([18, 21, 27, 30]),
        "N_SIDE": rng.choice([30, 40, 60, 75]),
    }


def objections(givens: Givens, defaults: Givens) -> Iterator[str]:
    seed = givens["SEED"]
    if not 0.004 < r2_against_zero(*reversed(run.traded(seed))) < 0.006:
        yield "the traded forecast does not explain about half of one per cent"

    flip = run.flip_scores(seed, givens["WINDOW"])
    if flip["expanding_before"] < flip["rolling_before"] + 3 * DRIFT:
        yield "the expanding window does not clearly lead before the flip"
    if flip["rolling_after"] < flip["expanding_after"] + 3 * DRIFT:
        yield "the rolling window does not clearly lead after the flip"

    _, forward, _, no_gap = run.overlap_scores(seed, givens["HORIZON"])
    if no_gap < forward + 5 * EAGER_DRIFT:
        yield "leaving out the gap does not clearly flatter the model"

    tolerances = {ridge_keys: ROUNDING, overlap_keys: EAGER_DRIFT, tuning_keys: DRIFT}
    for keys, tolerance in tolerances.items():
        old, new = keys(defaults), keys(givens)
        for name in old:
            typed = old[name], float(f"{old[name]:.2g}")
            if any(accepts(number, new[name], tolerance) for number in typed):
                yield f"the default edition's {name} would pass"

    scores = tuning_keys(givens)
    if not scores["r2_tuned"] >= scores["r2_ridge"] > scores["r2_untuned"] + 5 * DRIFT:
        yield "tuning does not take the trees from behind ridge to level with it"
    if run.CANDIDATES[run.finalists(seed)["r2_tuned"]]["num_leaves"] > 4:
        yield "the winning trees are not small"
    if scores["measured_optimism"] <= scores["r2_tuned"] / 4:
        yield "the winner's optimism is small beside its score"

    if not 0.4 < reference_share(seed, "fit_trees as it stands") < 0.5:
        yield "on the hidden markets, fit_trees is not a little below a quarter of the points"


def ridge_keys(givens: Givens) -> dict[str, float]:
    monthly = run.portfolio(givens["SEED"], givens["N_SIDE"])
    return run.flip_scores(givens["SEED"], givens["WINDOW"]) | run.performance(monthly)


def overlap_keys(givens: Givens) -> dict[str, float]:
    shuffled, forward, *_ = run.overlap_scores(givens["SEED"], givens["HORIZON"])
    return {"r2_shuffled": shuffled, "r2_walk_forward": forward}


def tuning_keys(givens: Givens) -> dict[str, float]:
    seed = givens["SEED"]
    finalists = run.finalists(seed).items()
    scores = {name: run.weak_score(seed, model, KNOWN_ROWS, "testing") for name, model in finalists}
    return scores | {"measured_optimism": optimism(run.set_scores(seed))}
