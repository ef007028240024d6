"""Scratch courses with synthetic classes, and a stopwatch for commands run in them."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.light import write_light_assignment

CHECKOUT = Path(__file__).parent.parent
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


def timed(folder: Path, *commands: Sequence[object], **environment: str) -> float:
    """The wall time of these commands, started together. Each must succeed."""
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        processes = [start(folder, command, log, **environment) for command in commands]
        failed = [process.args for process in processes if process.wait()]
        elapsed = time.perf_counter() - started
        if failed:
            log.seek(0)
            raise SystemExit(f"{failed} failed:\n{log.read().decode()[-3000:]}")
    return elapsed


def start(folder: Path, command: Sequence[object], log: object, **environment: str) -> psutil.Popen:
    env = os.environ | {"PATH": PATH} | environment
    return psutil.Popen(list(map(str, command)), cwd=folder, env=env, stdout=log, stderr=log)


def timed_with_memory(folder: Path, command: Sequence[object]) -> tuple[float, float]:
    """Wall time, and the peak in GB of all processes together, shared pages counted once."""
    started, peak = time.perf_counter(), 0
    process, done = start(folder, command, subprocess.DEVNULL), threading.Event()

    def sample() -> None:
        nonlocal peak
        # Often at first, for short commands. Reading a large process's memory slows it down.
        while not done.wait(min(2.0, 0.1 + (time.perf_counter() - started) / 10)):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))

    threading.Thread(target=sample).start()
    failed, seconds = process.wait(), time.perf_counter() - started
    done.set()
    if failed:
        raise SystemExit(f"{command} failed")
    return seconds, peak / 1e9


def released_course(folder: Path, assignment: str) -> Path:
    folder.mkdir(parents=True)
    shutil.copy(CHECKOUT / "nbgrader_config.py", folder)
    if assignment == "light":
        write_light_assignment(folder)
    else:
        for part in ("source", "grader_tests"):
            shutil.copytree(CHECKOUT / part, folder / part)
    timed(folder, ["psetkit", "release", assignment])
    return folder


def with_class(course: Path, assignment: str, students: int, seed: int) -> Path:
    """A copy of a released course, with nothing graded."""
    folder = Path(tempfile.mkdtemp(dir=course.parent)) / "course"
    shutil.copytree(course, folder)
    timed(folder, ["psetkit", "simulate", assignment, "--students", students, "--seed", seed])
    return folder


def save_outputs(course: Path, assignment: str) -> None:
    """Make a class look as if each student had run all cells and saved, as the handout says to.

    A cell that they left alone gets its outputs from the solution, plots included.
    """
    timed(course, ["psetkit", "solutions", assignment])
    [worked] = (course / "exports" / assignment).glob("*-solutions.ipynb")
    solved = json.loads(worked.read_bytes())["cells"]
    outputs = {"".join(cell["source"]): cell.get("outputs") for cell in solved}
    for path in course.glob(f"submitted/*/{assignment}/*.ipynb"):
        notebook = json.loads(path.read_bytes())
        code = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
        for number, cell in enumerate(code, 1):
            saved = outputs.get("".join(cell["source"])) or []
            cell |= {"execution_count": number, "outputs": saved}
        path.write_text(json.dumps(notebook, indent=1))
