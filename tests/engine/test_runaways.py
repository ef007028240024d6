"""A cell that runs away costs only the answers that depend on it."""

import pytest
from kit import code_cell, insert_after

AREA = "def area(radius):\n    return math.pi * radius**2"
CELLS = {
    "loops": ("while True: pass", "seconds"),
    "sleeps": ("import time; time.sleep(3600)", "seconds"),
    "ignores_interrupts": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "seconds",
    ),
    "stops_itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "seconds"),
    "prints_for_ever": ("while True: print('again')", "seconds"),
    "eats_memory": ("kept = []\nwhile True: kept.append(bytes(2**24))", "memory"),
    "kills_its_process": ("import os; os.kill(os.getpid(), 9)", "crashed"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "dies_leaving_a_child": (
        "import os, time\nif os.fork():\n    os._exit(0)\ntime.sleep(60)",
        "crashed",
    ),
    "starts_too_many_processes": (
        "import subprocess\nkept = [subprocess.Popen(['sleep', '9']) for _ in range(40)]",
        "BlockingIOError",
    ),
    "writes_a_huge_file": ("open('big', 'wb').write(bytes(3 * 2**20))", "too large"),
    "fills_the_disk": (
        "import time\nfor n in range(20): open(f'f{n}', 'wb').write(bytes(2**20))\ntime.sleep(9)",
        "wrote more than",
    ),
}


@pytest.fixture(scope="module")
def graded(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("runaways") / "course")
    limits = {"cell_seconds": 1, "call_seconds": 0.5, "notebook_seconds": 5, "memory_mb": 300}
    limits |= {"processes": 10, "file_mb": 2, "disk_mb": 10}
    kit.configure(*(f"c.Limits.{name} = {value}" for name, value in limits.items()))
    for student, (source, _) in CELLS.items():
        kit.submit(student, insert_after(kit.solved(), "q1-answer", code_cell(source)))
    kit.submit("after_the_answer", kit.solved({"q1-answer": f"{AREA}\nwhile True: pass"}))
    kit.submit("before_the_answer", kit.solved({"q1-answer": f"while True: pass\n{AREA}"}))
    hangs = "def area(radius):\n    while radius > 0: pass\n    return 0"
    kit.submit("in_a_call", kit.solved({"q1-answer": hangs, "q2-answer": "pond = 19.6"}))
    loops = [code_cell(f"while {n}: pass") for n in range(1, 9)]
    kit.submit("out_of_time", insert_after(kit.solved(), "q2", *loops))
    kit.psetkit("grade", "--jobs", 4)
    return kit


@pytest.mark.parametrize("student", CELLS)
def test_other_answers_keep_their_points_and_the_cause_is_shown(graded, student):
    cells = graded.autograded(student)["cells"]
    (runaway,) = [cell for cell in cells if cell["source"] == CELLS[student][0]]
    assert graded.result(student).automatic_score == 8
    assert CELLS[student][1] in " ".join(runaway["outputs"][-1]["traceback"])


@pytest.mark.parametrize("student", ["after_the_answer", "before_the_answer"])
def test_the_rest_of_a_cell_that_ran_away_still_counts(graded, student):
    assert graded.result(student).automatic_score == 8


def test_a_function_that_hangs_loses_only_its_own_points(graded):
    assert graded.scores()["in_a_call"] == {"q1": 0, "q2": 2, "q3": 1, "q4": 2, "q5": None}
    assert "was stopped" in graded.result("in_a_call").cells[0].findings[0].message


def test_a_notebook_that_uses_all_its_time_is_flagged(graded):
    result = graded.result("out_of_time")
    assert result.automatic_score == 5
    assert [(f.kind, f.cell) for f in result.flags] == [("Out of time", q) for q in ("q3", "q4")]
    assert "all of its time" in result.flags[0].evidence


def test_waiting_for_a_busy_core_is_not_counted(kit):
    """Eight students share the cores, so each takes far longer than its limit by the clock."""
    kit.configure("c.Limits.cell_seconds = 0.9")
    work = "import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end: pass"
    for number in range(8):
        kit.submit(f"s{number}", kit.solved({"q1-answer": f"{work}\n{AREA}"}))
    kit.psetkit("grade", "--jobs", 8)
    assert [cells["q1"] for cells in kit.scores().values()] == [3] * 8
