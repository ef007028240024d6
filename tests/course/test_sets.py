"""The course's own problem sets, from release to grades."""

import pytest
from kit import CHECKOUT, Kit

from psetkit.notebook import grading, is_code


@pytest.fixture(params=["ps1", "weekend1"])
def released(request):
    return request.getfixturevalue(f"released_{request.param}")


def test_the_committed_release_is_fresh(released):
    committed = Kit(CHECKOUT, released.assignment).path("release")
    assert committed.read_bytes() == released.path("release").read_bytes(), "Release it again."


def test_the_committed_tutorial_is_fresh(tmp_path):
    kit = Kit.of_this_course(tmp_path, "tutorial")
    kit.psetkit("release")
    ours, committed = (root / "release/tutorial" for root in (kit.root, CHECKOUT))
    assert {p.name: p.read_bytes() for p in ours.glob("*.*")} == {
        p.name: p.read_bytes() for p in committed.glob("*.ipynb")
    }


def test_most_points_are_automatic(released):
    cells = [cell for cell in released.blank()["cells"] if grading(cell).get("grade")]
    automatic = sum(grading(cell)["points"] for cell in cells if is_code(cell))
    least = {"ps1": 0.85, "weekend1": 0.8}[released.assignment]
    assert automatic >= least * sum(grading(cell)["points"] for cell in cells)
    assert sum(not is_code(cell) for cell in cells) <= 5


def test_the_solution_earns_everything_and_the_blank_nothing(released, tmp_path):
    kit = released.copy(tmp_path / "course")
    kit.psetkit("simulate", "--students", 6)
    kit.submit("solution", kit.solved())
    kit.submit("blank", kit.path("release").read_bytes())
    kit.psetkit("grade")
    solution, blank = kit.result("solution"), kit.result("blank")
    assert solution.automatic_score == solution.automatic_points > 0
    assert blank.automatic_score == 0
    assert solution.flags == solution.notebooks[0].repairs == blank.flags == []
    if kit.assignment == "ps1":
        ours = kit.scores()
        kit.nbgrader("autograde", "ps1", "--force")
        assert kit.scores() == ours
