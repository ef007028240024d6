"""`make bench`: every table of docs/benchmarks.md, as Markdown."""

import argparse
import os
import platform
import tempfile
from functools import cache
from pathlib import Path

from benchmarks import commands, grading, library, second_run, week
from benchmarks.scratch import released_course

PARTS = (*grading.CLASSES, "second", "commands", "week", "library")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=1, help="of the synthetic classes")
    parser.add_argument("--no-otter", action="store_true", help="leave the slowest peer out")
    args = parser.parse_args()
    cores, seed = len(os.sched_getaffinity(0)), args.seed
    print(f"{cores} cores, Python {platform.python_version()}, seed {seed}")
    with tempfile.TemporaryDirectory() as scratch:

        @cache
        def released(name: str) -> Path:
            return released_course(Path(scratch, name), name)

        if compared := [name for name in grading.CLASSES if name in args.only]:
            print()
            grading.side_by_side({name: released(name) for name in compared}, seed, args.no_otter)
        parts = {
            "second": lambda: second_run.second_runs(released("ps1"), released("weekend1"), seed),
            "commands": lambda: commands.commands_and_pages(Path(scratch), seed),
            "week": lambda: week.week(released("ps1"), seed),
            "library": library.main,
        }
        for name in filter(args.only.__contains__, parts):
            print()
            parts[name]()


main()
