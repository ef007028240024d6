"""The solution is graded first whenever anything differs from what proved the release."""

import shutil

import pytest
from kit import cell_of


@pytest.fixture
def depends_on_a_package(kit, tmp_path, monkeypatch):
    """The starter, whose solution takes π from an installed package. Returns that package."""
    package = tmp_path / "site" / "constants.py"
    package.parent.mkdir()
    package.write_text("PI = 3.141592653589793\n")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.syspath_prepend(package.parent)
    source = kit.source()
    cell_of(source, "set-up")["source"] += "\nimport constants"
    answer = cell_of(source, "q1-answer")
    answer["source"] = answer["source"].replace("math.pi", "constants.PI")
    kit.save_source(source)
    kit.configure("c.PsetKit.edition = 7")
    kit.psetkit("release")
    kit.submit("ada", kit.solved())
    return package


def test_a_changed_package_stops_grading_and_keeps_the_scores(kit, depends_on_a_package):
    kit.psetkit("grade")
    before = kit.scores()
    assert before["ada"]["q1"] == 3
    depends_on_a_package.write_text("PI = 3\n")
    refusal = kit.psetkit("grade", ok=False).err
    assert "solution of circles loses points" in refusal and "Question 1" in refusal
    assert kit.scores() == before


def test_a_broken_key_stops_grading_unless_there_is_no_source(kit):
    kit.submit("ada", kit.solved())
    tests = kit.root / "grader_tests/circles/test_answers.py"
    tests.write_text(tests.read_text().replace('"doubling", "B"', '"doubling", "A"'))
    assert "Question 3" in kit.psetkit("grade", ok=False).err
    assert kit.scores() == {}
    shutil.rmtree(kit.root / "source")
    kit.psetkit("grade")
    assert kit.result("ada").automatic_score == 7


def test_a_course_folder_may_have_any_name(released_starter, tmp_path):
    kit = released_starter.copy(tmp_path / "why ML? [2027] a::b $HOME")
    kit.submit("ada", kit.solved())
    kit.psetkit("grade")
    assert kit.result("ada").automatic_score == 8


def test_editing_known_answers_or_rubrics_regrades_nobody(kit):
    kit.submit("ada", kit.solved())
    kit.psetkit("grade")
    for name, old in {"test_answers.py": "Large ponds", "rubrics.md": "point"}.items():
        path = kit.root / "grader_tests/circles" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, old.upper()))
    assert "1 unchanged" in kit.psetkit("grade").out


def test_the_solution_is_graded_only_when_its_proof_is_lost_or_stale(kit, monkeypatch):
    import psetkit.authoring.solved as solved

    calls, solve = [], solved.solved_release
    monkeypatch.setattr(solved, "solved_release", lambda *args: calls.append(1) or solve(*args))
    kit.submit("ada", kit.solved())
    shutil.rmtree(kit.root / ".psetkit")
    kit.psetkit("grade")
    kit.psetkit("grade", "--force")
    assert len(calls) == 1
    assert list(kit.scores()) == ["ada"]


def test_after_a_change_to_one_test_the_solution_is_run_only_that_far(kit, tmp_path):
    trace, source = tmp_path / "reached the last answer", kit.source()
    cell_of(source, "q4-answer")["source"] = cell_of(source, "q4-answer")["source"].replace(
        "### END", f"open({str(trace)!r}, 'w').close()\n### END"
    )
    kit.submit("ada", kit.solved())
    kit.save_source(source)
    kit.configure("c.PsetKit.unconfined = True")
    kit.psetkit("release")
    kit.psetkit("grade")
    trace.unlink()
    tests = kit.root / "grader_tests/circles/test_answers.py"
    tests.write_text(tests.read_text().replace("no depth", "no thickness"))
    assert "Graded 1" in kit.psetkit("grade").out and not trace.exists()
    tests.write_text(tests.read_text().replace('"doubling", "B"', '"doubling", "A"'))
    assert "Question 3" in kit.psetkit("grade", ok=False).err
    assert kit.scores()["ada"]["q3"] == 1
