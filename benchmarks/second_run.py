"""What staff wait for most: the runs that follow a small change."""

import shutil
from pathlib import Path

from benchmarks.scratch import save_outputs, timed, with_class

REGRADED = (100, 300)
# One closed form's test gets another hint, which changes what some students are told.
TEST_FILE = "grader_tests/ps1/test_2_effective_stocks.py"
HINT = 'hint = "'


def second_runs(ps1: Path, weekend1: Path, seed: int) -> None:
    def row(work: str, full: float, short: float) -> None:
        print(f"| {work} | {full:.1f} s | {short:.1f} s | {short / full:.2f} |", flush=True)

    print("| Work | In full | Short | Share |\n|---|---|---|---|")
    for size in REGRADED:
        course, grade = with_class(ps1, "ps1", size, seed), ["psetkit", "grade", "ps1"]
        save_outputs(course, "ps1")
        full, test = timed(course, grade), course / TEST_FILE
        assert HINT in test.read_text()
        test.write_text(test.read_text().replace(HINT, f"{HINT}Try again. ", 1))
        row(f"Regrade {size} of ps1 after a change to one test", full, timed(course, grade))
    release = ["psetkit", "release", "ps1"]
    row(
        "Prove Exercise 1.2 alone", timed(course, release), timed(course, [*release, "--only", 1.2])
    )

    course = with_class(weekend1, "weekend1", 4, seed)
    shutil.rmtree(course / ".psetkit/cache")
    first, second = (
        timed(course, ["psetkit", "grade", "weekend1", "--student", f"synthetic-000{number}"])
        for number in (3, 4)
    )
    row("One late student of weekend1, with no cache and with one", first, second)
