"""Nothing is lost and nothing is stale, however and however often grading is run."""

import shutil
import sqlite3
import threading
import time

import psutil
import pytest
from kit import cell_of, code_cell, insert_after

from psetkit.gradebook.book import RESULTS

WRONG_CHOICE = {"q3-answer": "doubling = 'A'"}


def mark(kit, student, points, comment=None, cell="q5"):
    with kit.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, "problems", "circles", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            gradebook.find_comment(cell, "problems", "circles", student).manual_comment = comment
        gradebook.db.commit()


def grade_row(kit, student, cell="q5"):
    with kit.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, "problems", "circles", student)
        return grade.manual_score, grade.needs_manual_grade


def edit_tests(kit, old, new):
    path = kit.root / "grader_tests/circles/test_answers.py"
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def reference(released_starter, tmp_path_factory):
    """A class of 40, ungraded, with the scores that one quiet run gives it."""
    folder = tmp_path_factory.mktemp("class")
    ungraded = released_starter.copy(folder / "ungraded")
    ungraded.psetkit("simulate", "--students", 40)
    lucky = "import random, numpy\npond = 19.6 + 9 * (random.random() < numpy.random.default_rng().random())"  # noqa: E501
    for number in range(4):
        ungraded.submit(f"chance{number}", ungraded.solved({"q2-answer": lucky}))
    quiet = ungraded.copy(folder / "graded")
    quiet.psetkit("grade", "--jobs", 1)
    return ungraded, quiet.scores()


@pytest.fixture
def unmarked(reference, tmp_path):
    return reference[0].copy(tmp_path / "course")


def test_every_way_of_running_gives_the_same_scores(unmarked, reference, tmp_path):
    plain = unmarked.copy(tmp_path / "plain")
    plain.nbgrader("autograde", "circles")
    assert plain.scores() == reference[1]
    unmarked.psetkit("grade", "--jobs", 2)
    assert unmarked.scores() == reference[1]
    assert "Graded 44" in unmarked.psetkit("grade", "--force").out
    assert unmarked.scores() == reference[1]
    assert "Graded 0; 44 unchanged" in unmarked.psetkit("grade").out
    assert len({tuple(scores.values()) for scores in reference[1].values()}) > 8


@pytest.mark.parametrize("command", ["psetkit grade", "nbgrader autograde"])
def test_a_killed_run_leaves_no_process_and_the_next_finishes_it(unmarked, reference, command):
    graded = unmarked.root / "autograded"
    for done in (1, 12):
        run = unmarked.start(*command.split(), "circles")
        while len(list(graded.rglob("*.ipynb"))) < done and run.poll() is None:
            time.sleep(0.005)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        run.communicate()
        psutil.wait_procs(children, timeout=5)
        assert all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children)
    unmarked.psetkit("grade")
    assert unmarked.scores() == reference[1]
    assert len(list((unmarked.root / "autograded").rglob("*.ipynb"))) == 44


def test_a_kill_while_a_result_is_recorded_changes_nothing(kit, monkeypatch):
    kit.submit("ada", kit.solved())
    kit.psetkit("grade")
    mark(kit, "ada", 2, "Good.")
    kit.submit("ada", kit.solved({"q5": "Second thoughts."}))

    def killed(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(RESULTS, "save", killed)
        kit.psetkit("grade", ok=False)
    kit.psetkit("grade")
    assert grade_row(kit, "ada") == (None, True)
    with kit.gradebook() as gradebook:
        note = gradebook.find_comment("q5", "problems", "circles", "ada").auto_comment
    assert "It had 2 of 2" in note and "Good." in note


def test_two_runs_beside_a_ta_who_is_marking_lose_nothing(unmarked, reference):
    unmarked.psetkit("grade")
    runs = [
        unmarked.start("psetkit", "grade", "circles", "--force"),
        unmarked.start("nbgrader", "autograde", "circles", "--force"),
    ]
    given = {}
    while any(run.poll() is None for run in runs):
        student = f"synthetic-{len(given) % 40 + 1:04}"
        mark(unmarked, student, 1.5)
        given[student] = (1.5, False)
        time.sleep(0.05)
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert unmarked.scores() == reference[1]
    assert {student: grade_row(unmarked, student) for student in given} == given
    assert len(list((unmarked.root / "autograded").rglob("*.ipynb"))) == 44


def test_grading_waits_for_another_writer(kit):
    kit.submit("ada", kit.solved())
    other = sqlite3.connect(kit.root / "gradebook.db", check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(2, other.close).start()
    kit.psetkit("grade")
    assert kit.scores()["ada"]["q1"] == 3


def test_a_resubmission_never_keeps_the_old_score(kit):
    for student in ("crashes", "deletes", "garbles"):
        kit.submit(student, kit.solved())
    kit.psetkit("grade")
    kit.submit("crashes", kit.solved({"q1-answer": "import os; os._exit(1)"}))
    trimmed = kit.solved(WRONG_CHOICE)
    trimmed["cells"].remove(cell_of(trimmed, "q3"))
    kit.submit("deletes", trimmed)
    kit.submit("garbles", b"{")
    assert "deletes  8 → 7" in kit.psetkit("grade").out
    scores = kit.scores()
    assert (scores["crashes"]["q1"], scores["deletes"]["q3"], scores["garbles"]["q1"]) == (
        0,
        0,
        None,
    )


def test_a_mark_stays_unless_its_answer_changes(kit):
    for student in ("same", "changed"):
        kit.submit(student, kit.solved())
    kit.psetkit("grade")
    for student in ("same", "changed"):
        mark(kit, student, 2, "Good.")
        mark(kit, student, 0.5, cell="q3")
    kit.submit("same", kit.solved({"q4-answer": "path_area = 'w'"}))
    kit.submit("changed", kit.solved({"q5": "I am no longer sure."} | WRONG_CHOICE))
    shutil.rmtree(kit.root / "autograded")
    kit.psetkit("grade")
    assert (grade_row(kit, "same"), grade_row(kit, "same", "q3")) == ((2, False), (0.5, False))
    assert grade_row(kit, "changed") == (None, True)
    assert grade_row(kit, "changed", "q3") == (0.5, True)


def test_a_fixed_test_regrades_by_itself(kit):
    kit.submit("ada", kit.solved(WRONG_CHOICE))
    kit.submit("bo", kit.solved())
    kit.psetkit("grade")
    edit_tests(kit, '"doubling", "B"', '"doubling", "AB"')
    kit.psetkit("export", "--unfinished")
    assert (kit.root / "exports/circles/grades.csv").read_text().count("a test, has changed") == 2
    told = kit.psetkit("grade").out
    assert "ada  7 → 8" in told and "bo   8 →" not in told


def test_a_change_to_a_library_regrades_by_itself(kit, tmp_path, monkeypatch):
    library = tmp_path / "libraries/geometry/__init__.py"
    library.parent.mkdir(parents=True)
    library.write_text("PI = 3.14159265")
    monkeypatch.setenv("PYTHONPATH", str(library.parent.parent))
    monkeypatch.syspath_prepend(library.parent.parent)
    source = kit.source()
    cell_of(source, "set-up")["source"] += "\nimport geometry"
    kit.save_source(source)
    kit.psetkit("release")
    kit.submit("ada", kit.solved({"q1-answer": "area = lambda r: geometry.PI * r * r"}))
    kit.psetkit("grade")
    library.write_text("PI = 3")
    assert "8 → 5" in kit.psetkit("grade").out
    library.write_text("raise ImportError('a broken install')")
    assert "a broken install" in kit.psetkit("grade", ok=False).err
    assert kit.scores()["ada"]["q2"] == 2


def test_a_gradebook_made_anew_is_filled_again(kit):
    kit.submit("ada", kit.solved())
    kit.submit("bo", b"%PDF")
    kit.psetkit("grade")
    (kit.root / "gradebook.db").unlink()
    assert "psetkit release circles" in kit.psetkit("grade", ok=False).err
    kit.psetkit("release")
    kit.psetkit("grade")
    assert kit.scores()["ada"]["q1"] == 3
    with kit.gradebook() as gradebook:
        assert gradebook.find_submission_notebook("problems", "circles", "bo").flagged


def test_a_broken_test_is_the_graders_fault_and_stops_nobody_else(kit):
    edit_tests(
        kit, '    """The path', '    assert 1 / (student.number("pond") - 5)\n    """The path'
    )
    kit.submit("ada", kit.solved({"q2-answer": "pond = 5"}))
    kit.submit("bo", kit.solved())
    failure = kit.psetkit("grade", ok=False).err
    assert "ada: The hidden test" in failure and "ZeroDivisionError" in failure
    assert list(kit.scores()) == ["bo"]
    assert "ZeroDivisionError" in kit.nbgrader("autograde", "circles", ok=False).err


def test_without_its_hidden_tests_a_set_is_not_scored_on_the_visible_checks(kit):
    kit.submit("ada", kit.solved(WRONG_CHOICE))
    shutil.rmtree(kit.root / "grader_tests")
    assert "q1 has no test" in kit.psetkit("grade", ok=False).err
    assert kit.scores() == {}


def test_no_submission_affects_another(kit):
    spoiler = "import math, builtins\nmath.pi = 3\nbuiltins.print = None\nopen('left', 'w')"
    kit.submit("a-first", insert_after(kit.solved(), "summary", code_cell(spoiler)))
    clean = "assert not Path('left').exists()\npond = area(RADIUS)"
    kit.submit("b-second", kit.solved({"q2-answer": clean}))
    kit.psetkit("grade", "--jobs", 1)
    assert kit.result("b-second").automatic_score == 8


def test_mistakes_on_the_command_line_name_their_cause(kit, tmp_path):
    assert "There is no submission" in kit.psetkit("grade", ok=False).err
    kit.assignment = "circle"
    assert "Did you mean circles?" in kit.psetkit("grade", ok=False).err
    kit.configure("c.Limits.cell_seconds = 'long'")
    assert "cell_seconds" in kit.psetkit("grade", ok=False).err
    kit.root = tmp_path
    assert "is not a course" in kit.psetkit("grade", ok=False).err


def test_a_synthetic_class_never_joins_a_real_one(kit):
    kit.submit("ada", kit.solved())
    assert "real work" in kit.psetkit("simulate", ok=False).err
