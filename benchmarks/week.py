"""The rest of a TA's week, for 300 students of ps1."""

import shutil
from pathlib import Path

from benchmarks import peers
from benchmarks.scratch import timed

STUDENTS = 300
STOCK_SAMPLE = 12


def week(released: Path, seed: int) -> None:
    course = Path(shutil.copytree(released, released.with_name("week")))

    def psetkit(verb: str, *options: object) -> float:
        return timed(course, ["psetkit", verb, "ps1", *options])

    def row(work: str, seconds: float, note: str = "") -> None:
        print(f"| {work} | {seconds:.2f} s{note} |", flush=True)

    psetkit("simulate", "--students", STUDENTS, "--seed", seed, "--lms", "canvas")
    download, roster = (f"exports/ps1/ps1-canvas.{kind}" for kind in ("zip", "csv"))
    print(f"| ps1, {STUDENTS} students | Time |\n|---|---|")
    row("`psetkit --help`", timed(course, ["psetkit", "--help"]))
    row("`psetkit release`", psetkit("release"))
    row("`psetkit collect`", psetkit("collect", download, "--roster", roster))
    row("`psetkit grade`", psetkit("grade"))
    row("`psetkit grade`, with nothing changed", psetkit("grade"))
    plain = ["nbgrader", "autograde", "ps1"]
    row("`nbgrader autograde`, with nothing changed", timed(course, plain))
    ours = psetkit("feedback")
    stock = peers.stock_course(course, "ps1", peers.sample(course, STOCK_SAMPLE))
    timed(stock, plain)
    theirs = peers.for_class(
        STUDENTS,
        STOCK_SAMPLE,
        peers.start_up(course),
        lambda: timed(stock, ["nbgrader", "generate_feedback", "ps1"]),
    )
    row("`psetkit feedback`", ours, f"; stock nbgrader {theirs:.0f} s ({theirs / ours:.1f}×)")
    row("`psetkit export`", psetkit("export", "--gradebook", roster))
    row("`psetkit report`", psetkit("report"))
