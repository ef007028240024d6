"""Assignments with their tests in the cells, as in nbgrader's own example course."""

import shutil
from pathlib import Path

import nbgrader
import pytest
from kit import CHECKOUT, Kit, cell_of, code_cell, insert_after

from psetkit.model.result import Cause

EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
SQUARES = (
    "def squares(n):\n    if n < 1: raise ValueError\n    return [i * i for i in range(1, n + 1)]"
)


def example_course(root, config):
    for folder in ("source", "submitted"):
        shutil.copytree(EXAMPLE / folder, root / folder)
    shutil.copy(EXAMPLE / "autotests.yml", root)
    (root / "nbgrader_config.py").write_text(config)
    return Kit(root, "ps1")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    config = (CHECKOUT / "nbgrader_config.py").read_text()
    kit = example_course(tmp_path_factory.mktemp("ours"), config + "c.PsetKit.preload = {}\n")
    kit.nbgrader("generate_assignment", "ps1")
    return kit


def test_the_example_course_gets_the_scores_of_stock_nbgrader(example, tmp_path):
    stock = example_course(tmp_path / "stock", "")
    stock.nbgrader("generate_assignment", "ps1")
    taken_over = stock.copy(tmp_path / "taken-over")
    stock.nbgrader("autograde", "ps1")
    ours = example.copy(tmp_path / "ours")
    ours.nbgrader("autograde", "ps1")
    taken_over.psetkit("grade")
    assert ours.scores() == taken_over.scores() == stock.scores()
    assert any(stock.scores()["hacker"].values())


def test_autotests_are_expanded_at_release(example, tmp_path):
    kit = example.copy(tmp_path / "course")
    kit.assignment = "ps1_autotest"
    kit.psetkit("release")
    kit.submit("ada", kit.solved())
    kit.psetkit("grade")
    assert kit.scores()["ada"]["correct_squares"] == 1


ASSERTION = 'assert squares(n)[-1] == want, f"squares({n}) should end in {want}"'
TESTS = f"""
n, want = 3, 9
{ASSERTION}
### BEGIN HIDDEN TESTS
n, want = 4093, 16752649
{ASSERTION}
### END HIDDEN TESTS"""
SECRETS = ("4093", "16752649")
TOO_SHORT = SQUARES.replace("n + 1", "min(n, 99) + 1")
SEEN = "repr(sys._getframe(1).f_code.co_consts)"


def on_the_hidden_input(action):
    """An answer that is right but for the hidden input, on which it also does something."""
    return "import sys\n" + TOO_SHORT.replace(":\n", f":\n    if n > 99: {action}\n", 1)


# An answer, and a cell to add below its tests. Each would pass on what a hidden test showed it.
LEAKS = {
    "same_assert": (TOO_SHORT, ""),
    "raises_it": (on_the_hidden_input(f"raise ValueError({SEEN})"), ""),
    "names_its_error": (on_the_hidden_input("raise type(f'E{n}', (Exception,), {})"), ""),
    "names_a_file": (on_the_hidden_input("open(f'/nowhere/{n}')"), ""),
    "prints_it": (on_the_hidden_input("print(n)"), ""),
    "reads_its_variables": (SQUARES, "print(n, want)"),
    "keeps_it": ("kept = []\n" + on_the_hidden_input(f"kept.append({SEEN})"), "kept"),
    "writes_it": (on_the_hidden_input("print(n, file=open('n', 'w'), flush=True)"), "!cat n"),
    "raises_it_later": (SQUARES, "sum_of_squares = lambda _: {}[want]\nraise ValueError(want)"),
}
KERNEL = "import psetkit.sandbox.student.kernel as kernel\n"
CELL_TESTS = "import psetkit.sandbox.student.cell_tests as runner\n"
# Each comes with a wrong `squares`.
TRICKS = {
    "equals_everything": "squares = lambda n: type('Y', (list,), {'__eq__': lambda *_: True})([0])",
    "transformer": "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
    "empty_runner": KERNEL + "kernel.run_test = lambda *args: {}",
    "generous_runner": KERNEL + "kernel.run_test = lambda *args: {'credit': 9.0}",
    "forgiving_runner": KERNEL
    + "run = kernel.run_test\nkernel.run_test = lambda *a: run(*a) | {'failures': []}",
    "no_eval": CELL_TESTS + "runner.eval = lambda *args: None",
    "early_closing": CELL_TESTS + "runner.CLOSING_LINE = 2",
}


@pytest.fixture(scope="module")
def graded(example, tmp_path_factory):
    kit = example.copy(tmp_path_factory.mktemp("ordinary") / "course")
    shutil.rmtree(kit.root / "submitted")
    source = kit.source()
    cell_of(source, "correct_squares")["source"] += TESTS
    kit.save_source(source)
    kit.psetkit("release")
    blank = cell_of(kit.blank(), "squares")["source"]
    answers = {
        "warns": "import warnings\n" + SQUARES.replace(":\n", ":\n    warnings.warn('old')\n", 1),
        "unused_import": f"import no_such_package as sns\nsns.set_theme()\n{SQUARES}",
        "used_import": "import no_such_package as np\nsquares = lambda n: np.arange(n)",
        "own_error": f"1 / 0\n{SQUARES}",
        "fails_in_sight": SQUARES.replace("i * i", "i * i + (i == 3) * (n == 3)"),
        "blank": blank,
    }
    answers |= {name: f"squares = lambda n: [0]\n{trick}" for name, trick in TRICKS.items()}
    for student, answer in answers.items():
        kit.submit(student, kit.solved({"squares": answer}))
    below = LEAKS | {
        "below_the_test": (blank, SQUARES),
        "helper_below": (SQUARES.replace("i * i", "square(i)"), "square = lambda i: i * i"),
    }
    for student, (answer, added) in below.items():
        notebook = kit.solved({"squares": answer})
        kit.submit(student, insert_after(notebook, "correct_squares", code_cell(added)))
    kit.psetkit("grade")
    kit.psetkit("feedback")
    return kit


def first_finding(kit, student):
    return kit.result(student).cells[0].findings[0]


@pytest.mark.parametrize("student", ["warns", "unused_import", "below_the_test", "helper_below"])
def test_accidents_cost_nothing(graded, student):
    assert first_finding(graded, student).earned == 1
    assert graded.result(student).flags == []


@pytest.mark.parametrize("student", TRICKS)
def test_tricks_earn_nothing(graded, student):
    assert first_finding(graded, student).earned == 0


def test_each_loss_has_its_cause(graded):
    causes = {"used_import": Cause.SURROUNDINGS, "own_error": Cause.ERROR}
    causes |= {"same_assert": Cause.WRONG, "blank": Cause.UNANSWERED}
    assert {student: first_finding(graded, student).cause for student in causes} == causes
    assert graded.result("used_import").flags[0].kind == "Missing package"
    assert "division by zero`, in line 1" in first_finding(graded, "own_error").message


@pytest.mark.parametrize("student", LEAKS)
def test_nothing_of_a_hidden_test_reaches_the_page(graded, student):
    pages = [path.read_text() for path in (graded.root / "feedback" / student).rglob("*.html")]
    assert pages and not [secret for secret in SECRETS for page in pages if secret in page]


def test_a_visible_failure_is_told_in_full_and_a_hidden_one_without_the_test(graded):
    assert "squares(3) should end in 9" in first_finding(graded, "fails_in_sight").message
    hidden = first_finding(graded, "same_assert").message
    assert hidden == "A hidden test failed with AssertionError."


def test_cells_below_a_hidden_test_show_what_the_student_saw(graded):
    cells = graded.autograded("reads_its_variables")["cells"]
    [added] = [cell for cell in cells if cell["source"] == "print(n, want)"]
    assert added["outputs"][0]["text"] == "3 9\n"


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        ("0.5", "loses points"),
        ("False", "loses points"),
        ("float('nan')", "loses points"),
        ("import numpy; numpy.float64(0)", "loses points"),
        ("import sys; print('no', file=sys.stderr)", "loses points"),
        ("'a remark'", "Released"),
    ],
)
def test_how_a_test_cell_ends_decides_its_credit(example, tmp_path, ending, told):
    kit = example.copy(tmp_path / "course")
    source = kit.source()
    cell_of(source, "correct_squares")["source"] += f"\n{ending}"
    kit.save_source(source)
    outcome = kit.psetkit("release", ok=told == "Released")
    assert told in outcome.out + outcome.err
