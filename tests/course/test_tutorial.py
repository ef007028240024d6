"""The ungraded tutorials. A release runs the first, with its claims."""

import sys

import nbclient
import nbformat
import pytest
from kit import CHECKOUT, Kit, cell_of

REAL_RETURNS = CHECKOUT / "source/tutorial/real-returns.ipynb"
# What the prose says of the real data. As claim cells, they would make a release need the data.
FINDINGS = """
assert excess.shape == (819, 30) and str(excess.index[-1].date()) == "2017-03-01"
assert 30 * training.sum() == 11_160 and testing.sum() == 207
assert round(training.sum() * n_effective, -2) == 500, "the rows are worth about 500"
naive_scores = first_try.loc["LightGBM's defaults"]
assert round(naive_scores["training"], 2) == 0.17 and abs(naive_scores["validation"]) < 0.01
assert first_try.loc["one number", "validation"] > naive_scores["validation"]
assert scores["training"].is_monotonic_increasing and scores["validation"].is_monotonic_decreasing
assert np.allclose(scores.loc["ridge"], 0.02, atol=0.006), "about 2% before the test"
assert months_needed["zero"] < 207 < months_needed["the best trees"]
assert -standard_error < test_r2 < 0 and test_r2 + 3 * standard_error < 0.02
assert min(final.estimator.coef_[:2]) > 2 * max(abs(final.estimator.coef_[2:]))
"""


def test_the_committed_tutorial_is_fresh_and_needs_no_real_data(tmp_path, monkeypatch):
    missing = tmp_path / "missing"
    missing.mkdir()
    (missing / "linearmodels.py").write_text("raise ModuleNotFoundError('linearmodels')")
    monkeypatch.setenv("PYTHONPATH", str(missing))
    kit = Kit.of_this_course(tmp_path / "course", "tutorial")
    kit.psetkit("release")
    ours, committed = (root / "release/tutorial" for root in (kit.root, CHECKOUT))
    assert {p.name: p.read_bytes() for p in ours.glob("*.ipynb")} == {
        p.name: p.read_bytes() for p in committed.glob("*.ipynb")
    }


def test_the_real_returns_bear_out_the_prose():
    notebook = nbformat.read(REAL_RETURNS, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(FINDINGS))
    outputs = [out for cell in nbclient.execute(notebook).cells for out in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 1
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_missing_data_say_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "linearmodels", None)
    set_up = cell_of(nbformat.read(REAL_RETURNS, as_version=4), "set-up")
    with pytest.raises(ModuleNotFoundError, match="%pip install linearmodels"):
        exec(set_up.source, {})
