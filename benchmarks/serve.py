"""The staff pages in Chromium, with a synthetic class of 2,000 on the starter set."""

import json
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from benchmarks.scratch import start, timed

STUDENTS = 2000
MARKED = 200
LOADS = 5
READING_MS = 300  # far less than anyone takes to read an answer
PAGES = {
    "The assignments": "",
    "The week's steps": "sets/circles",
    "Marking, until its first answer shows": "sets/circles/mark/q5",
    "Review": "sets/circles/review/q5",
    "Automatic scores": "sets/circles/automatic",
    "One question's groups": "sets/circles/automatic/q1",
    "Flags": "sets/circles/flags",
    "Students": "sets/circles/students",
    "One student": "sets/circles/students/synthetic-0003",
    "A preview of feedback": "feedback/synthetic-0003/circles/problems.html",
    "The log": "sets/circles/log",
}
WORDS = """
    the a fence pond water area edge radius square ratio grows falls doubles faster slower than with
    as so because each metre length large small less more circle perimeter $r$ $r^2$ $2/r$
"""
# From the key's press to the frame after the one in which the next answer is drawn.
TIME_NEXT_ANSWER = """() => {
    window.waits = [];
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    const drawn = () => setTimeout(() => waits.push(performance.now() - pressed));
    const changed = new MutationObserver(() => requestAnimationFrame(drawn));
    changed.observe(document.querySelector("#marking"), { attributeFilter: ["data-key"] });
}"""


def staff_pages(scratch: Path, seed: int) -> None:
    """Grade the class in a new course under `scratch`, and print the table."""
    course = scratch / "served"
    course.mkdir()
    for command in (["new"], ["release"], ["simulate", "--students", STUDENTS, "--seed", seed]):
        timed(course, ["psetkit", command[0], "circles", *command[1:]])
    _write_different_answers(course, random.Random(seed))
    timed(course, ["psetkit", "grade", "circles"])
    _print_times(course)


def _write_different_answers(course: Path, rng: random.Random) -> None:
    """The synthetic class repeats a few answers, which would leave only those few to mark."""
    for path in sorted(course.glob("submitted/*/circles/*.ipynb")):
        notebook = json.loads(path.read_bytes())
        [cell] = [cell for cell in notebook["cells"] if cell["id"] == "q5"]
        cell["source"] = " ".join(rng.choices(WORDS.split(), k=rng.randint(30, 120)))
        path.write_text(json.dumps(notebook))


def _print_times(course: Path) -> None:
    with _served(course) as link, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script("localStorage.setItem('psetkit marker', 'Benchmark')")
        cold = _load(page, f"{link}sets/circles/mark/q5")
        print(f"| The staff pages, {STUDENTS:,} students | Median | Slowest |\n|---|---|---|")
        waits = _mark(page)
        slowest = f"{max(waits):.0f} ms; 95% within {quantiles(waits, n=20)[-1]:.0f} ms"
        print(f"| The next answer, {MARKED} times | {median(waits):.0f} ms | {slowest} |")
        for name, path in PAGES.items():
            times = [_load(page, link + path) for _ in range(LOADS)]
            print(f"| {name} | {median(times):.2f} s | {max(times):.2f} s |", flush=True)
        print(f"| Marking, opened as the server starts | | {cold:.2f} s |")


@contextmanager
def _served(course: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = start(course, ["psetkit", "serve", "--port", port], subprocess.PIPE)
    try:
        yield next(line for line in server.stdout if b"http" in line).decode().strip()
    finally:
        server.terminate()
        server.communicate()


def _load(page: Page, address: str) -> float:
    page.goto("about:blank")
    started = time.perf_counter()
    if not page.goto(address).ok:
        raise SystemExit(f"{address} failed")
    if "/mark/" in address:
        page.wait_for_function("() => document.querySelector('#marking').dataset.key")
    return time.perf_counter() - started


def _mark(page: Page) -> list[float]:
    page.evaluate(TIME_NEXT_ANSWER)
    for number in range(MARKED):
        page.wait_for_timeout(READING_MS)
        page.keyboard.type(f"{number % 3}\n")
        page.wait_for_function("(number) => waits.length > number", arg=number)
    return page.evaluate("waits")
