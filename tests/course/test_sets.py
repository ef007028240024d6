"""The course's own problem sets, from release to grades."""

import random

import pytest
from kit import CHECKOUT, Kit, code_cell

from psetkit.model.notebook import grade_id, grading, is_code, notes


@pytest.fixture(params=["ps1", "weekend1"])
def released(request):
    return request.getfixturevalue(f"released_{request.param}")


def test_the_committed_release_is_fresh(released):
    committed = Kit(CHECKOUT, released.assignment).path("release")
    assert committed.read_bytes() == released.path("release").read_bytes(), "Release it again."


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


TEXTBOOK_HABITS = """
%matplotlib inline
%pip install --quiet lightgbm
import lightgbm, pandas, sympy, torch
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from tqdm.auto import tqdm

torch.set_num_threads(4)
device = "cuda" if torch.cuda.is_available() else "cpu"
display(pandas.DataFrame({"a": [1]}).style, sympy.Symbol("x") ** 2)

def fit_and_predict(X_train, y_train, X_test):
    cross_val_score(Ridge(), X_train, y_train, cv=2, n_jobs=-1)
    trees = lightgbm.LGBMRegressor(
        n_estimators=120, learning_rate=0.05, num_leaves=15, min_child_samples=500, max_bin=63,
        n_jobs=8,
    )
    net = nn.Sequential(
        nn.Linear(20, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Linear(16, 1)
    ).to(device)
    rows = TensorDataset(torch.Tensor(X_train), torch.Tensor(y_train[:, None]))
    optimiser = torch.optim.Adam(net.parameters(), lr=0.003)
    for _ in tqdm(range(5)):
        for X, y in DataLoader(rows, 128, shuffle=True, num_workers=2, pin_memory=True):
            optimiser.zero_grad()
            nn.MSELoss()(net(X), y).backward()
            optimiser.step()
    torch.save(net.state_dict(), "net.pt")
    plt.plot(y_train[:5])
    return {
        "ridge": Ridge().fit(X_train, y_train).predict(X_test),
        "trees": trees.fit(X_train, y_train).predict(X_test),
        "network": net(torch.Tensor(X_test)),
    }
"""


def test_textbook_habits_work_under_confinement(released_ps1, tmp_path):
    kit = released_ps1.copy(tmp_path / "course")
    kit.submit("ada", kit.solved({"q1-7c-answer": TEXTBOOK_HABITS}))
    kit.psetkit("grade")
    result = kit.result("ada")
    assert [f.message for cell in result.cells for f in cell.findings if f.message] == []
    assert result.automatic_score == result.automatic_points
    outputs = [out for cell in kit.autograded("ada")["cells"] for out in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
    assert not [output for output in outputs if output["output_type"] == "error"]


def mangled(notebook, rng):
    """Several accidents at once, none of which touches an answer's text."""
    strip, delete, double, scribble = (rng.choice([0, 0, rate]) for rate in (1, 0.3, 0.2, 0.2))
    cells = []
    for cell in notebook["cells"]:
        is_answer = grading(cell).get("solution")
        if strip:
            cell["metadata"] = {}
            del cell["id"]
        if is_answer or rng.random() >= delete:
            cells += [cell] * (1 + (rng.random() < double))
        if rng.random() < scribble:
            cells.append(code_cell(f"scratch = {rng.random()}"))
    return notebook | {"cells": cells}


def test_accidents_in_any_mixture_keep_every_point(released_ps1, tmp_path):
    kit = released_ps1.copy(tmp_path / "course")
    written = {grade_id(c): c["source"] for c in kit.solved()["cells"] if is_written(c)}
    students = [f"seed{seed}" for seed in range(8)]
    for student in students:
        kit.submit(student, mangled(kit.solved(), random.Random(student)))
    kit.psetkit("grade")
    for student in students:
        result, cells = kit.result(student), kit.autograded(student)["cells"]
        assert result.automatic_score == result.automatic_points, student
        shown = {grade_id(c): notes(c).get("typed", c["source"]) for c in filter(is_written, cells)}
        assert shown == written, student
        assert result.flags == [], student


def is_written(cell):
    return grading(cell).get("solution") and not is_code(cell)
