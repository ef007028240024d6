"""Grading a synthetic class, beside stock nbgrader and Otter."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.scratch import timed, timed_with_memory, with_class
from psetkit.course import Course
from psetkit.gradebook.standing import load_standings
from psetkit.judge.pool import core_count

# The class's size, and how many of it stock nbgrader and Otter grade.
CLASSES = {"ps1": (100, 12, 4), "weekend1": (100, 6, 3), "light": (200, 24, 6)}


def floor(course: Path, assignment: str) -> float:
    """The CPU time of the students' code and the tests, over the number of cores."""
    results = [standing.result for standing in load_standings(Course.open(course), assignment)]
    return sum(result.work_seconds for result in results if result) / core_count()


def side_by_side(released: dict[str, Path], seed: int) -> None:
    print("| Class | psetkit | Floor | Stock nbgrader | Stock, two processes | `otter run` |")
    print("|---|---|---|---|---|---|")
    for assignment, (size, for_stock, for_otter) in CLASSES.items():
        if assignment not in released:
            continue
        course = with_class(released[assignment], assignment, size, seed)
        ours, least = timed(course, ["psetkit", "grade", assignment]), floor(course, assignment)
        once = peers.start_up(course)
        stock = partial(peers.stock, course, assignment, peers.sample(course, for_stock))
        otter = partial(peers.otter, course, assignment, peers.sample(course, for_otter))
        theirs = [
            peers.for_class(size, for_stock, once, stock),
            peers.for_class(size, for_stock, once, partial(stock, processes=2)),
            peers.for_class(size, for_otter, 0, otter),
        ]
        cells = [f"{assignment}, {size} students", f"{ours:.1f} s"]
        cells += [f"{least:.1f} s (we take {ours / least:.2f}×)"]
        cells += [f"{seconds:.0f} s ({seconds / ours:.1f}×)" for seconds in theirs]
        print(f"| {' | '.join(cells)} |", flush=True)


def scaling(released: Path, seed: int) -> None:
    print("| ps1 | Time | A student | Peak memory |\n|---|---|---|---|")
    for size in (100, 1000):
        course = with_class(released, "ps1", size, seed)
        seconds, gigabytes = timed_with_memory(course, ["psetkit", "grade", "ps1"])
        each = f"{1000 * seconds / size:.0f} ms"
        print(f"| {size:,} students | {seconds:.1f} s | {each} | {gigabytes:.2f} GB |", flush=True)
        shutil.rmtree(course)
