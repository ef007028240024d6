"""Right answers to ps1, dressed in harmless habits that are mixed at random, keep every point.

`PSETKIT_HABIT_NOTEBOOKS=300 pytest tests/judge/test_habits.py` runs the test at its full size.
"""

import os
import random

import pytest
from judge.habits import HABITS, needs_a_missing_package
from kit import cell_of

from psetkit.authoring.solved import solved_release
from psetkit.course import Course
from psetkit.model.result import Cause

NOTEBOOKS = int(os.environ.get("PSETKIT_HABIT_NOTEBOOKS", "80"))
HABITS_EACH = 6


@pytest.fixture(scope="module")
def graded(released_ps1, tmp_path_factory):
    kit = released_ps1.copy(tmp_path_factory.mktemp("habits") / "course")

    def solved(answers=None):
        [notebook] = solved_release(Course.open(kit.root), "ps1")[0].values()
        for cell_id, (old, new) in (answers or {}).items():
            cell = cell_of(notebook, cell_id)
            assert old in cell["source"]
            cell["source"] = cell["source"].replace(old, new, 1)
        return notebook

    solution, names, kit.habits = solved(), sorted(HABITS), {}
    for seed in range(NOTEBOOKS):
        rng = random.Random(seed)
        cells = [dict(cell) for cell in solution["cells"]]
        # Each habit has its turn, however small the class.
        chosen = [names[seed % len(names)], *rng.sample(names, HABITS_EACH - 1)]
        if seed % 60 == 7:
            needs_a_missing_package(cells, rng)
        for name in chosen:
            HABITS[name](cells, rng)
        kit.submit(f"seed{seed}", solution | {"cells": cells})
        kit.habits[f"seed{seed}"] = chosen
    kit.submit("sqrt", solved({"q1-5a-answer": ("math.sqrt", "sqrt")}))
    kit.submit("layer", solved({"q1-7c-answer": ("nn.Linear(32, 16)", "nn.Linear(30, 16)")}))
    kit.psetkit("grade")
    return kit


def test_no_point_is_lost_unflagged_and_flags_are_rare(graded):
    assert len(HABITS) >= 30
    unflagged, flagged = [], []
    for student, habits in graded.habits.items():
        result = graded.result(student)
        doubted = {flag.cell for flag in result.flags}
        unflagged += [
            (student, habits, cell.id, finding.message)
            for cell in result.cells
            for finding in cell.findings
            if finding.cause and cell.id not in doubted
        ]
        flagged += [(student, habits, result.flags)] if result.flags else []
    print(f"{len(flagged)} of {NOTEBOOKS} notebooks are flagged:", *flagged, sep="\n")
    assert unflagged == []
    assert 0 < len(flagged) < 0.05 * NOTEBOOKS


def test_a_missing_name_is_traced_to_the_first_error(graded):
    [question] = [cell for cell in graded.result("sqrt").cells if cell.id == "q1-5c"]
    lost = [finding for finding in question.findings if finding.cause]
    assert lost and not question.blank
    for finding in lost:
        assert finding.cause == Cause.ERROR
        assert "'sqrt' is not defined" in finding.message
        assert "of your answer to 1.5 (a): `return vol / sqrt(months)`" in finding.message


def test_an_error_deep_in_a_library_has_the_students_line(graded):
    [question] = [cell for cell in graded.result("layer").cells if cell.id == "q1-7c"]
    for finding in question.findings:
        assert "of your answer to 1.7 (c): `" in finding.message and "network(" in finding.message
