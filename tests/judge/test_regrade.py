"""A regrade does only the work that a change can reach, and gives what `grade --force` gives."""

import os
import random
from textwrap import dedent

import msgspec
import pytest
from kit import cell_of, code_cell, insert_after

from psetkit.judge.reach import Reach
from psetkit.model.notebook import grading

ROUNDS = int(os.environ.get("PSETKIT_REGRADE_ROUNDS", "4"))
BURNT = 0.1
BURN = f"import time\nend = time.thread_time() + {BURNT}\nwhile time.thread_time() < end: pass"
COUNTS = "calls = []\ndef area(r):\n    calls.append(r)\n    return math.pi * r * r"
GROWS = "n = 0\ndef area(r):\n    global n\n    n += 1\n    return math.pi * r * r"
# Each student's answers. Several depend on how often a hidden test has called `area`.
CLASS = {
    "right": {},
    "slip": {"q1-answer": "area = lambda r: math.tau * r"},
    "nearly": {"q1-answer": "area = lambda r: 3.1416 * r * r", "q3-answer": "doubling = 'A'"},
    "small_only": {"q1-answer": "area = lambda r: math.pi * min(r, 150) ** 2"},
    "blank": {"q1-answer": "area = ...", "q2-answer": "pond = ..."},
    "counts": {"q1-answer": COUNTS, "q3-answer": "doubling = 'ABC'[len(calls) % 3]"},
    "grows": {"q1-answer": GROWS, "q3-answer": "doubling = 'ABC'[n % 3]"},
    "draws": {
        "q1-answer": "import shaky\narea = lambda r: shaky.area(r)",
        "q2-answer": "import random\npond = random.random()",
    },
    "seeds": {
        "q1-answer": "import random\ndef area(r):\n    random.seed(r)\n    return math.pi * r * r",
        "q2-answer": "pond = random.random()",
    },
    "later": {"q1-answer": "area = lambda r: PI * r * r", "q4-answer": "PI = math.pi"},
    "missing": {"q2-answer": "import no_such_package as x\npond = x.pond"},
}
# It draws a random number, and only a full run has to show it.
DEMONSTRATION = "with selfcheck.once_answered('1'):\n    print(statistics.NormalDist().samples(1))"
SHAKY = "import random\ndef area(r):\n    return {pi} * r * r + 0 * random.random()\n"


def edit_tests(kit, old, new):
    path = kit.root / "grader_tests/circles/test_answers.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def one_more_call(kit, rng):
    radius = rng.choice([2, 200, 300])
    slips = "mistakes={CIRCUMFERENCE: lambda r: math.tau * r}"
    line = f'student.check_function("area", area, [({radius},)], {slips}, hint="{rng.random()}")'
    edit_tests(kit, '"""The area of any circle"""', f'"""The area of any circle"""\n    {line}')


def new_advice(kit, rng):
    name = rng.choice(["Circumference for area", "Area scaled like a length"])
    edit_tests(kit, f'"{name}", "', f'"{name}", "See page {rng.randrange(99)}. ')


def new_test(kit, rng):
    cell, name = rng.choice(["q2", "q3", "q4"]), rng.choice(["area", "pond", "doubling"])
    # A release refuses a test that the blank or nonsense passes.
    checks = {
        "area": 'check_function("area", area, [(2,)])',
        "pond": 'check_number("pond", area(givens["RADIUS"]))',
        "doubling": 'check_choice("doubling", "B", {})',
    }
    check = checks["area" if cell == "q2" else name]
    test = f"def test_{rng.randrange(10**6)}(student, givens):\n    student.{check}\n"
    edit_tests(kit, "def area(", f'@pytest.mark.cell("{cell}")\n{test}\n\ndef area(')


def new_points(kit, rng):
    source = kit.source()
    for cell in source["cells"]:
        cell["source"] = cell["source"].replace(" (10 points)", "").replace(" (1 point)", "")
    grading(cell_of(source, "q3"))["points"] = rng.randint(2, 9)
    kit.save_source(source)
    kit.psetkit("release")


def new_submission(kit, rng):
    kit.submit(rng.choice(list(CLASS)), kit.solved(rng.choice(list(CLASS.values()))))


def new_package(kit, rng):
    (kit.site / "shaky.py").write_text(SHAKY.format(pi=rng.choice(["3", "3.14159265358979"])))


@pytest.fixture
def graded(kit, tmp_path, monkeypatch):
    kit.site = tmp_path / "site"
    kit.site.mkdir()
    (kit.site / "shaky.py").write_text(SHAKY.format(pi=3.141592653589793))
    monkeypatch.setenv("PYTHONPATH", str(kit.site))
    monkeypatch.syspath_prepend(kit.site)
    kit.configure("c.PsetKit.slow_imports = {'circles': ['shaky']}")
    source = kit.source()
    cell_of(source, "set-up")["source"] += "\nimport statistics"
    kit.save_source(insert_after(source, "q1", code_cell(DEMONSTRATION) | {"id": "shown"}))
    kit.psetkit("release")
    for student, answers in CLASS.items():
        kit.submit(student, kit.solved(answers))
    kit.submit("slow", insert_after(kit.solved(), "q4", code_cell(BURN)))
    kit.psetkit("grade")
    return kit


def outcome(kit):
    return {
        student: (msgspec.structs.replace(kit.result(student), work_seconds=0), scores)
        for student, scores in kit.scores().items()
    }, {student: kit.autograded(student) for student in CLASS}


def test_a_regrade_equals_a_forced_one_after_any_edits(graded):
    rng = random.Random(0)
    one_more_call(graded, rng)
    for turn in range(ROUNDS):
        graded.psetkit("grade")
        short = outcome(graded)
        if turn == 0:
            assert graded.result("slow").work_seconds < BURNT, "Its last cell was run again."
        graded.psetkit("grade", "--force")
        assert short == outcome(graded), turn
        assert graded.result("slow").work_seconds >= BURNT
        edits = [one_more_call, new_advice, new_test, new_submission] * 3
        for edit in rng.sample([*edits, new_points, new_package], rng.randint(1, 3)):
            edit(graded, rng)


TESTS = """
import keys
import numpy as np
import pytest
from keys import second as other

rng = np.random.default_rng(0)
A = rng.normal(size=1)
B = rng.normal(size=2)
LIMIT = 3

@pytest.fixture(name="given_name")
def make():
    return 4

def test_a(student):
    assert student.call("f", A) == keys.first(LIMIT)

def test_b(student, given_name):
    assert student.call("g", B) == other(5)

def test_c(student):
    assert student.value("h") == 6
"""
KEYS = """
def first(x):
    return x + 7

def second(x):
    return helper(x)

def helper(x):
    return x + 8
"""


@pytest.mark.parametrize(
    ("old", "new", "reached"),
    [
        ("== 6", "== 6  # A comment.", ""),
        ("== 6", "== 60", "c"),
        ("LIMIT = 3", "LIMIT = 30", "a"),
        ("x + 7", "x + 70", "a"),
        ("x + 8", "x + 80", "b"),
        ("return 4", "return 40", "b"),
        ("size=1", "size=10", "ab"),
        ("LIMIT = 3", "LIMIT = 3\nnp.seterr(all='raise')", "abc"),
        ('name="given_name"', "autouse=True", "abc"),
        ("some data", "other data", "abc"),
    ],
)
def test_an_edit_reaches_just_the_tests_that_rest_on_it(tmp_path, old, new, reached):
    def digests(old, new):
        files = {"test_x.py": TESTS, "keys.py": KEYS, "data.csv": "some data"}
        for name, text in files.items():
            (tmp_path / name).write_text(dedent(text).replace(old, new))
        reach = Reach({name: tmp_path / name for name in files})
        return {name: reach.digest([f"test_{name}"]) for name in "abc"}

    before, after = digests(old, old), digests(old, new)
    assert "".join(name for name in before if before[name] != after[name]) == reached
