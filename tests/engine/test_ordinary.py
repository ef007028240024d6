"""Assignments with their tests in the cells, as in nbgrader's own example course."""

import shutil
from pathlib import Path

import nbgrader
import pytest
from kit import CHECKOUT, Kit, cell_of, code_cell, insert_after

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


@pytest.fixture(scope="module")
def graded(example, tmp_path_factory):
    kit = example.copy(tmp_path_factory.mktemp("ordinary") / "course")
    source = kit.source()
    hidden = (
        "### BEGIN HIDDEN TESTS\nassert squares(12)[-1] == 144, 'want 144'\n### END HIDDEN TESTS"
    )
    cell_of(source, "correct_squares")["source"] += f"\n{hidden}"
    kit.save_source(source)
    kit.psetkit("release")
    blank = cell_of(kit.blank(), "squares")["source"]
    skip = "get_ipython().input_transformers_post.append(lambda lines: ['pass'])"
    answers = {
        "warns": "import warnings\n" + SQUARES.replace(":\n", ":\n    warnings.warn(str(n))\n", 1),
        "equals_everything": "squares = lambda n: type('Y', (), {'__eq__': lambda *_: True})()",
        "transformer": f"{blank}\n{skip}",
        "fails_hidden": SQUARES.replace("n + 1", "min(n, 11) + 1"),
    }
    for student, answer in answers.items():
        kit.submit(student, kit.solved({"squares": answer}))
    late = insert_after(kit.solved({"squares": blank}), "correct_squares", code_cell(SQUARES))
    kit.submit("below_the_test", late)
    kit.psetkit("grade")
    return kit


@pytest.mark.parametrize(
    ("student", "score"),
    [("warns", 1), ("below_the_test", 1), ("equals_everything", 0), ("transformer", 0)],
)
def test_accidents_cost_nothing_and_tricks_earn_nothing(graded, student, score):
    assert graded.scores()[student]["correct_squares"] == score


def test_a_hidden_failure_is_told_without_the_test(graded):
    (finding,) = graded.result("fails_hidden").cells[0].findings
    assert finding.message == "A hidden test failed with AssertionError."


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
