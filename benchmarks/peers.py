"""Stock nbgrader and Otter, on the same submissions and spared the hidden tests."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.scratch import timed
from psetkit.authoring.roles import read_roles
from psetkit.model.notebook import dump_notebook, parse_notebook

# Two processes on two cores are fastest with a thread each.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
STOCK_CONFIG = "c = get_config()\nc.Execute.timeout = 600\n"
OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT = False
name = "q"
@test_case(points=1)
def test_nothing(env):
    assert True
"""


def sample(course: Path, size: int) -> list[Path]:
    """Students from the third on, since the first two are always the perfect and the blank."""
    return sorted((course / "submitted").iterdir())[2 : 2 + size]


def stock_course(course: Path, assignment: str, students: list[Path]) -> Path:
    """The same source with none of psetkit's steps. Ids end in a or b, to split them by glob."""
    folder = Path(tempfile.mkdtemp(dir=course.parent))
    shutil.copytree(course / "source" / assignment, folder / "source" / assignment)
    for path in (folder / "source" / assignment).glob("*.ipynb"):
        # Stock nbgrader reads a cell's role only from its metadata.
        path.write_bytes(dump_notebook(read_roles(parse_notebook(path.read_bytes()))))
    (folder / "nbgrader_config.py").write_text(STOCK_CONFIG)
    timed(folder, ["nbgrader", "generate_assignment", assignment])
    for number, student in enumerate(students):
        shutil.copytree(student, folder / "submitted" / f"{student.name}{'ab'[number % 2]}")
    return folder


def stock(course: Path, assignment: str, students: list[Path], processes: int = 1) -> float:
    folder = stock_course(course, assignment, students)
    command = ["nbgrader", "autograde", assignment]
    if processes == 1:
        elapsed = timed(folder, command)
    else:
        elapsed = timed(folder, *([*command, f"--student=*{end}"] for end in "ab"), **ONE_THREAD)
    graded = list((folder / "autograded").glob(f"*/{assignment}/*.ipynb"))
    assert len(graded) == len(students), "stock nbgrader skipped a student"
    return elapsed


def otter(course: Path, assignment: str, students: list[Path]) -> float:
    folder = Path(tempfile.mkdtemp(dir=course.parent))
    (folder / "tests").mkdir()
    (folder / "tests/q.py").write_text(OTTER_TEST)
    timed(folder, ["otter", "generate"])
    notebooks = [next((student / assignment).glob("*.ipynb")) for student in students]
    return sum(timed(folder, ["otter", "run", "--no-logo", notebook]) for notebook in notebooks)


def start_up(course: Path) -> float:
    """What stock nbgrader pays once a run, whatever the size of the class."""
    return timed(course, ["nbgrader", "--version"])


def for_class(size: int, sampled: int, once: float, run: Callable[[], float]) -> float:
    """A sample's time scaled to the class, with the start-up counted only once."""
    return once + (run() - once) * size / sampled
