"""An estimator, a splitter, a torch module, a frame and a plot, released and graded for real."""

import json

import pytest
from kit import Kit, code_cell

from psetkit.model.result import Cause

SET_UP = """\
import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.base import BaseEstimator"""
SOLUTIONS = {
    "estimator": """\
class Shrunk(BaseEstimator):
    def __init__(self, alpha=1.0):
        self.alpha = alpha
    def fit(self, X, y):
        self.coef_ = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ y)
        return self
    def predict(self, X):
        return X @ self.coef_""",
    "splitter": """\
class Purged:
    def __init__(self, gap):
        self.gap = gap
    def split(self, X):
        for start in (4, 6):
            yield np.arange(start - self.gap), np.arange(start, start + 2)""",
    "module": """\
class Residual(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer = torch.nn.Linear(width, width)
    def forward(self, x):
        return x + self.layer(x)""",
    "frame": "def tidy(prices):\n    return prices.sort_index().dropna()",
    "plot": "def draw(prices):\n    prices['close'].plot(logy=True)\n    plt.show()",
}
TESTS = """
import numpy as np
import pandas as pd
import pytest

X = np.random.default_rng(0).normal(size=(8, 2))
Y = X @ [1, -2]
DATES = pd.date_range("2020-01-31", periods=3, freq="ME", tz="Europe/Paris")
PRICES = pd.DataFrame({"name": ["a", None, "c"], "close": [3.1, 4.7, 2.9]}, DATES)

@pytest.mark.cell("estimator")
def test_estimator(student):
    model = student.make("sklearn.base.clone", student.make("Shrunk", alpha=3))
    assert student.is_a(model, "sklearn.base.BaseEstimator") and not hasattr(model, "coef_")
    key = np.linalg.solve(X.T @ X + 3 * np.eye(2), X.T @ Y)
    student.check_data("coef_", key, got=model.fit(X, Y).coef_)
    student.check_data("predict", X @ key, got=model.predict(X))

@pytest.mark.cell("splitter")
def test_splitter(student):
    with student.expecting("`split` must yield pairs of arrays."):
        gaps = [int(test[0] - train[-1]) for train, test in student.make("Purged", 2).split(X)]
    assert gaps == [3, 3], "Leave the gap out."

@pytest.mark.cell("module")
def test_module(student):
    net = student.make("Residual", 2)
    weight, bias = net.parameters()
    output = net(student.make("torch.as_tensor", X.astype("float32")))
    student.check_data("forward", X + X @ weight.T + bias, got=output)

@pytest.mark.cell("frame")
def test_frame(student):
    student.check_data("tidy", lambda prices: prices.sort_index().dropna(), [(PRICES[::-1],)])

@pytest.mark.cell("plot")
def test_plot(student):
    plot = student.plot("draw", PRICES)
    assert plot.has_line(PRICES["close"], DATES) and plot.yscale == "log", "Use a log scale."
"""
SLIPS = {
    "estimator": ("self.alpha * np", "np", "The first is at [0]"),
    "splitter": (" - self.gap", "", "Leave the gap out."),
    "module": ("x + ", "", "`forward` is not right in 16 of its 16 entries"),
    "frame": (".sort_index()", "", "in the wrong order"),
    "plot": ("logy=True", "", "Use a log scale."),
}


def graded_cell(source, grade_id, **flags):
    flags = {"grade": False, "solution": False, "locked": False, "task": False} | flags
    metadata = {"nbgrader": {"grade_id": grade_id, "schema_version": 3, **flags}}
    return code_cell(source) | {"id": grade_id, "metadata": metadata}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("objects"), "objects")
    kit.psetkit("new")
    notebook, path = kit.source(), kit.path("source")
    notebook["cells"] = [graded_cell(SET_UP, "set-up", locked=True)]
    for name, solution in SOLUTIONS.items():
        answer = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
        notebook["cells"].append(graded_cell(answer, f"{name}-answer", solution=True))
        check = f"assert {solution.split()[1].partition('(')[0].rstrip(':')}"
        notebook["cells"].append(graded_cell(check, name, grade=True, locked=True, points=1))
    path.write_text(json.dumps(notebook))
    tests = kit.root / "grader_tests/objects"
    for file in tests.glob("*.*"):
        file.unlink()
    (tests / "test_objects.py").write_text(TESTS)
    kit.psetkit("release")
    kit.submit("right", kit.solved())
    slipped = {f"{name}-answer": SOLUTIONS[name].replace(*SLIPS[name][:2]) for name in SLIPS}
    kit.submit("slipped", kit.solved(slipped))
    odd = {"frame-answer": "tidy = lambda prices: np.zeros(10**7)", "plot-answer": "draw = len"}
    kit.submit("odd", kit.solved(odd))
    kit.psetkit("grade")
    return kit


def findings(kit, student):
    return {cell.id: cell.findings[0] for cell in kit.result(student).cells}


def test_right_work_earns_every_point(graded):
    assert graded.result("right").automatic_score == len(SOLUTIONS)


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_explained(graded, name):
    finding = findings(graded, "slipped")[name]
    assert finding.earned == 0 and SLIPS[name][2] in finding.message


def test_a_value_that_cannot_cross_is_flagged_and_a_wrong_type_is_not(graded):
    causes = {name: finding.cause for name, finding in findings(graded, "odd").items()}
    assert (causes["frame"], causes["plot"]) == (Cause.SURROUNDINGS, Cause.WRONG)
    assert [flag.cell for flag in graded.result("odd").flags] == ["frame"]
