"""`make bench`: every table of docs/benchmarks.md, as Markdown."""

import argparse
import platform
import tempfile
from pathlib import Path

from benchmarks import grading, library, week
from benchmarks.scratch import released_course
from psetkit.judge.pool import core_count

PARTS = (*grading.CLASSES, "scaling", "week", "library")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=1, help="of the synthetic classes")
    args = parser.parse_args()
    print(f"{core_count()} cores, Python {platform.python_version()}, seed {args.seed}\n")
    with tempfile.TemporaryDirectory() as scratch:
        compared = [name for name in grading.CLASSES if name in args.only]
        needed = {*compared, *["ps1"] * bool({"scaling", "week"} & set(args.only))}
        released = {name: released_course(Path(scratch, name), name) for name in needed}
        if compared:
            grading.side_by_side({name: released[name] for name in compared}, args.seed)
        for name, part in (("scaling", grading.scaling), ("week", week.week)):
            if name in args.only:
                print()
                part(released["ps1"], args.seed)
    if "library" in args.only:
        print()
        library.main()


main()
