"""Derive the bands of Exercise 1.7 from honest runs, or try the bands on new honest runs.

python grader_tests/ps1/calibrate.py derive
python grader_tests/ps1/calibrate.py verify
"""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from honest_fits import STYLES
from race_data import SIGNALS, Race, draw_race, hidden_race
from race_marks import CALIBRATION, FLEXIBLE, KINDS, Entry
from threadpoolctl import threadpool_limits
from tqdm import trange

from psetkit.marking import Wrong

# A band reaches this many times as far from the median as the furthest run on that side. The
# network's scores have a long lower tail, which a multiple of the deviation would cut off.
REACH = 2
# `derive` counts its seeds from 0, so `verify` starts far above them.
FIRST_UNUSED_SEED = 1_000_000
PACKAGES = ("numpy", "scikit-learn", "lightgbm", "torch")


def honest_entry(race: Race, signal: str, seed: int) -> Entry:
    """One honest run. The seed also picks its style."""
    style = STYLES[seed % len(STYLES)]
    # Students are graded on one thread. More would only spin on a busy machine.
    torch.set_num_threads(1)
    with threadpool_limits(1):
        predicted: Mapping[str, Any] = style(*race.arguments, seed=seed)
    return Entry(race, signal, {model: predicted[model].tolist() for model in KINDS})


def figures(entry: Entry) -> Iterator[tuple[str, float]]:
    """Each figure that has a band, by name."""
    for model in KINDS:
        yield f"{model} r2", entry.fit(model).r2
        yield f"{model} correlation", entry.fit(model).correlation
    for model in FLEXIBLE:
        yield f"{model} lead", entry.lead(model)


def summarise(values: Sequence[float]) -> dict[str, object]:
    """The median, range and band of one figure over the runs."""
    median, extremes = np.median(values), np.array([min(values), max(values)])
    summary = {"median": median, "range": extremes, "band": median + REACH * (extremes - median)}
    return {name: np.round(value, 5).tolist() for name, value in summary.items()}


def derive(runs: int, output: Path) -> None:
    """Write the bands. Each run draws new data too, so the bands hold for any hidden seed."""
    summaries = {}
    for signal in SIGNALS:
        seeds = trange(runs, desc=f"{signal} signal", disable=None)
        rows = [dict(figures(honest_entry(draw_race(signal, s), signal, s))) for s in seeds]
        summaries[signal] = {name: summarise([row[name] for row in rows]) for name in rows[0]}
    stored = {
        "runs": runs,
        "versions": {package: version(package) for package in PACKAGES},
        "figures": summaries,
    }
    output.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {output} from {runs} runs at each signal.")


def verify(runs: int) -> bool:
    """Put honest runs on the hidden data through every check that the hidden tests make."""
    passed = 0
    for seed in trange(FIRST_UNUSED_SEED, FIRST_UNUSED_SEED + runs, disable=None):
        weak, strong = (honest_entry(hidden_race(signal), signal, seed) for signal in SIGNALS)
        try:
            for model in KINDS:
                weak.check_band(model)
            for model in FLEXIBLE:
                weak.check_ridge_leads(model)
                strong.check_leads_ridge(model)
            passed += 1
        except Wrong as failure:
            print(f"Seed {seed}: {failure}")
    print(f"{passed} of {runs} honest runs pass.")
    return passed == runs


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description="The tolerances of Exercise 1.7.")
    commands = parser.add_subparsers(dest="command", required=True)
    deriving = commands.add_parser("derive", help="write the bands that the hidden tests read")
    deriving.add_argument("--runs", type=int, default=300)
    deriving.add_argument("--output", type=Path, default=CALIBRATION)
    verifying = commands.add_parser("verify", help="judge honest runs with new training seeds")
    verifying.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()
    if args.runs < 2:
        parser.error("--runs must be at least 2")
    if args.command == "derive":
        derive(args.runs, args.output)
    elif not verify(args.runs):
        sys.exit(1)


if __name__ == "__main__":
    main()
