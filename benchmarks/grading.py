"""Grading a synthetic class, beside stock nbgrader and Otter."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.scratch import save_outputs, timed, with_class
from psetkit.course import Course
from psetkit.gradebook.standing import load_standings

# The class's size, and how many of it stock nbgrader and Otter grade.
CLASSES = {
    "ps1": (100, 12, 4),
    "weekend1": (100, 6, 3),
    "project1": (30, 0, 0),
    "light": (200, 24, 6),
}
WITH_PLOTS = ("ps1", "weekend1", "project1")
CORES = len(os.sched_getaffinity(0))


def cells_alone(course: Path, assignment: str) -> float:
    """The CPU time of the students' cells in plain Python, over the number of cores."""
    settings = Course.open(course).settings
    preload = "".join(f"import {name}\n" for name in settings.slow_imports.get(assignment, ()))
    preload += settings.preload.get(assignment, "")
    output = subprocess.check_output(
        [sys.executable, "-P", Path(__file__).with_name("floor.py"), assignment, preload],
        cwd=course,
        env=os.environ | peers.ONE_THREAD | {"MPLBACKEND": "agg"},
        stderr=subprocess.DEVNULL,
    )
    return float(output.split()[-1]) / CORES


def code_and_tests(course: Path, assignment: str) -> float:
    """The CPU time of the students' code and the hidden tests, as the judge clocked it."""
    results = [standing.result for standing in load_standings(Course.open(course), assignment)]
    return sum(result.work_seconds for result in results if result) / CORES


def peers_seconds(course: Path, assignment: str, no_otter: bool) -> list[float]:
    """The class's time in stock nbgrader, as one process and as two, and in Otter."""
    size, for_stock, for_otter = CLASSES[assignment]
    if not for_stock:
        return []
    once = peers.start_up(course)
    stock = partial(peers.stock, course, assignment, peers.sample(course, for_stock))
    otter = partial(peers.otter, course, assignment, peers.sample(course, for_otter))
    seconds = [
        peers.for_class(size, for_stock, once, stock),
        peers.for_class(size, for_stock, once, partial(stock, processes=2)),
    ]
    return seconds if no_otter else [*seconds, peers.for_class(size, for_otter, 0, otter)]


def side_by_side(released: dict[str, Path], seed: int, no_otter: bool) -> None:
    floors = ["| Class | psetkit | Cells alone | Code and tests |", "|---|---|---|---|"]
    print("| Class | psetkit | Stock nbgrader | Stock, two processes | `otter run` |")
    print("|---|---|---|---|---|")
    for assignment, folder in released.items():
        size = CLASSES[assignment][0]
        course = with_class(folder, assignment, size, seed)
        if assignment in WITH_PLOTS:
            save_outputs(course, assignment)
        again = Path(shutil.copytree(course, course.with_name("again")))
        grade = ["psetkit", "grade", assignment]
        # Before and after the peers, so that a drift in the machine's speed favours neither.
        before = timed(course, grade)
        theirs = peers_seconds(course, assignment, no_otter)
        ours = (before + timed(again, grade)) / 2
        start = f"| {assignment}, {size} students | {ours:.1f} s |"
        least = (floor(course, assignment) for floor in (cells_alone, code_and_tests))
        floors.append(start + "".join(f" {s:.1f} s (we take {ours / s:.2f}×) |" for s in least))
        if not theirs:
            continue
        rows = {start: ours}
        if assignment in WITH_PLOTS:
            unrun = with_class(folder, assignment, size, seed)
            slower = timed(unrun, grade)
            rows[f"| The same, with no saved outputs | {slower:.1f} s |"] = slower
        for row, seconds in rows.items():
            print(row + "".join(f" {s:.0f} s ({s / seconds:.1f}×) |" for s in theirs), flush=True)
    print("", *floors, sep="\n", flush=True)
