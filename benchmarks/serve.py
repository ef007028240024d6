"""The staff pages in Chromium, on a synthetic class of the starter set."""

import json
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.scratch import start

MOST_MARKED = 200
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


def write_different_answers(course: Path, rng: random.Random) -> None:
    """The synthetic class repeats a few answers, which would leave only those few to mark."""
    for path in sorted(course.glob("submitted/*/circles/*.ipynb")):
        notebook = json.loads(path.read_bytes())
        [cell] = [cell for cell in notebook["cells"] if cell["id"] == "q5"]
        cell["source"] = " ".join(rng.choices(WORDS.split(), k=rng.randint(30, 120)))
        path.write_text(json.dumps(notebook))


def page_times(course: Path) -> dict[str, float]:
    """Milliseconds by page, for a graded course whose answers to q5 differ. It marks some."""
    marked = min(MOST_MARKED, len(list(course.glob("submitted/*"))) - 2)
    with _served(course) as link, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script("localStorage.setItem('psetkit marker', 'Benchmark')")
        cold = _load(page, f"{link}sets/circles/mark/q5")
        waits = _mark(page, marked)
        times = {"The next answer": median(waits), "The next answer, at its slowest": max(waits)}
        for name, path in PAGES.items():
            times[name] = median(_load(page, link + path) for _ in range(LOADS))
    return times | {"Marking, opened as the server starts": cold}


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
    return 1000 * (time.perf_counter() - started)


def _mark(page: Page, answers: int) -> list[float]:
    page.evaluate(TIME_NEXT_ANSWER)
    for number in range(answers):
        page.wait_for_timeout(READING_MS)
        page.keyboard.type(f"{number % 3}\n")
        page.wait_for_function("(number) => waits.length > number", arg=number)
    page.locator("#saving", has_text="All saved").wait_for()
    return page.evaluate("waits")
