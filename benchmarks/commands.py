"""Every command and staff page, on a small and on a large synthetic class of the starter set."""

import csv
import random
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.scratch import timed, timed_with_memory
from benchmarks.serve import page_times, write_different_answers

SIZES = (30, 2000)
NAME = "circles"


def commands_and_pages(scratch: Path, seed: int) -> None:
    commands, pages = [], []
    for size in SIZES:
        course = scratch / f"starter-{size}"
        course.mkdir()
        commands.append(dict(_grading(course, size, seed)))
        pages.append(page_times(Path(shutil.copytree(course, f"{course}-served"))))
        commands[-1] |= dict(_returning(course))
    sizes = " | ".join(f"{size:,} students" for size in SIZES)
    print(f"| Command | {sizes} |\n|---|---|---|")
    for name in commands[0]:
        cells = (f"{each[name][0]:.1f} s, {1000 * each[name][1]:.0f} MB" for each in commands)
        print(f"| `{name}` | {' | '.join(cells)} |")
    print(f"\n| Staff page | {sizes} |\n|---|---|---|")
    for name in pages[0]:
        print(f"| {name} | {' | '.join(f'{each[name]:.0f} ms' for each in pages)} |", flush=True)


def _run(course: Path, label: str, *options: object) -> tuple[str, tuple[float, float]]:
    verb = label.split()[0]
    assignment: Sequence[str] = () if "--term" in options else (NAME,)
    return label, timed_with_memory(course, ["psetkit", verb, *assignment, *options])


def _grading(course: Path, size: int, seed: int) -> Iterator[tuple[str, tuple[float, float]]]:
    timed(course, ["psetkit", "new", NAME])
    yield _run(course, "release")
    yield _run(course, "solutions")
    yield _run(course, "bundle")
    options = ["--students", size, "--seed", seed, "--lms", "canvas"]
    timed(course, ["psetkit", "simulate", NAME, *options])
    download = f"exports/{NAME}/{NAME}-canvas"
    yield _run(course, "collect", f"{download}.zip", "--roster", f"{download}.csv")
    write_different_answers(course, random.Random(seed))
    yield _run(course, "grade")
    yield _run(course, "grade (nothing changed)")


def _returning(course: Path) -> Iterator[tuple[str, tuple[float, float]]]:
    yield _run(course, "mark q5", "q5")
    _fill_in(course / f"exports/{NAME}/marking/q5.csv")
    yield _run(course, "mark --read", "--read")
    why = ("--reason", "A benchmark")
    yield _run(course, "adjust --bonus", "--student", "synthetic-0003", "--bonus", 1, *why)
    yield _run(course, "adjust --full-marks", "--question", "q3", "--full-marks", *why)
    yield _run(course, "similar")
    yield _run(course, "feedback")
    yield _run(course, "report")
    yield _run(course, "export", "--gradebook", f"exports/{NAME}/{NAME}-canvas.csv")
    yield _run(course, "export --term", "--term")


def _fill_in(sheet: Path) -> None:
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.reader(file))
    for line in lines[5:]:
        line[2:4] = "1", "Say why."
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(lines)
