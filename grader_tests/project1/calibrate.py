"""Measure the open task: `python grader_tests/project1/calibrate.py ladder` or `… seeds`."""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import honest_models
import numpy as np
from hidden_markets import CREDIT, hidden_markets, mean_share
from keeping import Array
from ladder import LADDER
from threadpoolctl import threadpool_limits

from mlsynth import fit_trees, make_market

NOTEBOOK = Path(__file__).parents[2] / "source/project1/project.ipynb"
POINTS = 40
HONEST = ("bagged_trees", "screened_trees", "sparse_cosines", "trees_and_cosines", "sparse_network")


def points(share: float) -> float:
    return POINTS * float(np.interp(share, list(CREDIT), list(CREDIT.values())))


def solution() -> Callable[..., Array]:
    """The notebook's own `forecast_returns`."""
    cells = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]
    names = {"np": np}
    exec("".join(next(cell for cell in cells if cell["id"] == "q4a-answer")["source"]), names)
    return names["forecast_returns"]


def ladder(n_markets: int) -> None:
    """Print each model's share, over markets that no setting was chosen on."""
    markets = [make_market(1000 + number) for number in range(n_markets)]
    models = {
        "fit_trees on raw returns": lambda X, y, _, new_X: fit_trees(X, y).predict(new_X),
        **LADDER,
        **{name: getattr(honest_models, name) for name in HONEST},
        "The notebook's solution": solution(),
    }
    print("| Model | Share | Sd over markets | Points | CPU s a market |\n|---|---|---|---|---|")
    for name, model in models.items():
        mean_share(model, markets[:1])  # Imports are not timed.
        started = time.process_time()
        shares = [mean_share(model, [market]) for market in markets]
        seconds = (time.process_time() - started) / n_markets
        mean, sd = np.mean(shares), np.std(shares, ddof=1)
        print(f"| {name} | {mean:.2f} | {sd:.2f} | {points(mean):.0f} | {seconds:.2f} |")


def seeds(model: str, n_seeds: int, edition_seed: int) -> None:
    """Print how far a model's points move with its training seed, on an edition's markets."""
    markets, fit = hidden_markets(edition_seed), getattr(honest_models, model)
    earned = [points(mean_share(partial(fit, seed=seed), markets)) for seed in range(n_seeds)]
    spread = f"{min(earned):.2f} to {max(earned):.2f} points, sd {np.std(earned, ddof=1):.2f}"
    print(f"{model} over {n_seeds} seeds: {spread}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["ladder", "seeds"])
    parser.add_argument("--count", type=int, help="how many markets (12) or seeds (100)")
    parser.add_argument("--model", choices=HONEST, default=HONEST[0])
    parser.add_argument("--seed", type=int, default=1703, help="the edition's given SEED")
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.measure == "ladder":
            ladder(options.count or 12)
        else:
            seeds(options.model, options.count or 100, options.seed)
