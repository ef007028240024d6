import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest

from mlsynth import DEFAULT_SEED, figures, make_panel, ml_why
from mlsynth.monitoring import track_records


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_the_trees_pass_the_ceiling_in_sample_and_win_out_of_sample():
    stocks = ml_why.table()["stocks"]
    trees = stocks.loc["trees"]
    assert trees["in_sample"] > 1.5 * trees["ceiling_in_sample"]
    assert trees["out_of_sample"] < trees["ceiling_out_of_sample"]
    assert stocks["out_of_sample"].idxmax() == stocks["corr_with_truth"].idxmax() == "trees"


def test_the_strong_task_gives_the_chapters_scores():
    scores = ml_why.strong_signal()["out_of_sample"]
    assert scores.to_dict() == pytest.approx(
        {"ridge": 0.72, "trees": 0.92, "network": 0.93}, abs=0.02
    )


def test_a_weak_signal_reverses_the_ranking():
    ridge, trees, network = ml_why.strong_signal(snr=0.0101 / 0.9899)["out_of_sample"]
    assert ridge - 0.002 > trees > network + 0.002


def test_raw_returns_put_every_model_below_zero():
    scores = ml_why.raw_vs_demeaned()
    assert (scores["raw"] < 0).all()
    assert (scores["demeaned"] > 0).all()
    assert ml_why.forecasts(target="raw")["ridge"].mean() == pytest.approx(-0.0056)


def test_the_default_seed_needs_little_help_from_the_set_market_path():
    assert np.abs(make_panel().returns - ml_why.chapter_panel().returns).max() < 0.0015


def test_ridge_leads_at_two_years_and_the_trees_from_eight():
    curve = ml_why.learning_curve()
    assert curve.index[curve["trees"] > curve["ridge"]].tolist() == [96, 120, 240]


def test_the_trees_survive_the_decay_but_not_the_flip():
    yearly = ml_why.ageing()
    assert yearly.loc[1:5, "trees"].mean() > 0.004
    assert abs(yearly.loc[6:10, "trees"].mean()) < 0.001
    assert yearly.loc[6:10, "truth"].mean() > 0.006


def test_ageing_leaves_the_inputs_and_the_training_years_alone():
    plain, aged = ml_why.chapter_panel(), ml_why.chapter_panel(aged=True)
    assert np.array_equal(plain.features, aged.features)
    assert np.array_equal(plain.returns[:240], aged.returns[:240])


def test_the_truth_loses_some_months():
    monthly = ml_why.monthly_r2()
    assert monthly.index.tolist() == list(range(240, 360))
    assert 0.1 < (monthly["truth"] < 0).mean() < 0.25


def test_ridge_pays_in_bias_and_the_trees_in_variance():
    terms = ml_why.bias_variance(train_months=24, n_histories=3)
    ridge, trees = terms.loc["ridge"], terms.loc["trees"]
    assert (terms["noise"] > 0.99).all()
    # Ridge cannot fit the nonlinear terms, which are 47% of a 0.7% signal.
    assert ridge["squared_bias"] == pytest.approx(0.47 * 0.007, rel=0.2)
    assert trees["squared_bias"] < ridge["squared_bias"] < trees["variance"]
    assert trees["expected_r2"] == pytest.approx(ml_why.learning_curve()["trees"][24], abs=0.002)


def test_a_flip_shows_in_the_errors_and_not_in_the_inputs():
    records = track_records()
    quiet = np.mean([record[:3] for record in records if record.flip is None], axis=(0, 2))
    flipped = [(np.array(record[:3]), record.flip) for record in records if record.flip]
    before = np.hstack([series[:, :flip] for series, flip in flipped]).mean(axis=1)
    after = np.hstack([series[:, flip:] for series, flip in flipped]).mean(axis=1)
    assert len(flipped) == 100
    assert before == pytest.approx(quiet, rel=0.08)
    assert (after[:2] < 0.7 * quiet[:2]).all()
    assert after[2] == pytest.approx(quiet[2], rel=0.01)


def test_a_caller_cannot_change_what_is_remembered():
    scores = ml_why.stock_scores()
    expected = scores.copy()
    scores.iloc[:] = 0
    ml_why.forecasts().clear()
    for array in ml_why.forecasts()["trees"], ml_why.chapter_panel().returns, track_records()[0].r2:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.setflags(write=True)
    assert ml_why.stock_scores().equals(expected)


def test_like_calls_share_their_fits_and_show_no_progress(capsys):
    first = ml_why.forecasts()["trees"]
    ml_why.strong_signal(snr=19)
    capsys.readouterr()
    assert np.shares_memory(first, ml_why.forecasts(seed=np.int64(DEFAULT_SEED))["trees"])
    ml_why.strong_signal(snr=0.95 / (1 - 0.95))
    assert capsys.readouterr() == ("", "")


def test_a_notebook_sees_progress_on_stdout_and_no_thread_is_left():
    done = python(
        "import IPython, threading; from mlsynth import ml_why\n"
        "IPython.InteractiveShell.instance(); threads = threading.active_count()\n"
        "ml_why.strong_signal(n_samples=1000); assert threading.active_count() == threads"
    )
    assert "Fitting" in done.stdout
    assert not done.stderr


def test_importing_loads_no_heavy_library():
    loaded = python("import sys; from mlsynth import figures, monitoring; print(*sys.modules)")
    heavy = {"torch", "lightgbm", "sklearn", "pandas", "matplotlib", "psetkit"}
    assert not heavy & set(loaded.stdout.split())


@pytest.mark.parametrize("name", ["monthly_r2", "ageing", "learning_curve"])
def test_a_figure_plots_its_experiment_in_per_cent(name):
    ax = getattr(figures, name)(ax=plt.Figure().subplots())
    (trees,) = (line for line in ax.lines if line.get_label() == "trees")
    assert np.allclose(trees.get_ydata(), 100 * getattr(ml_why, name)()["trees"])


def test_the_three_sets_follow_one_another():
    spans = [patch.get_bbox() for patch in figures.splits(ax=plt.Figure().subplots()).patches]
    assert [(span.x0, span.x1) for span in spans] == [(0, 15), (15, 20), (20, 30)]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: ml_why.forecasts(target="ranked"), '"demeaned" or "raw"'),
        (lambda: ml_why.learning_curve(windows=[300]), "from 2 to 240"),
        (lambda: ml_why.learning_curve(windows=[]), "windows is empty"),
        (lambda: ml_why.bias_variance(n_histories=1), "n_histories"),
        (lambda: ml_why.strong_signal(n_samples=10), "n_samples"),
    ],
)
def test_bad_input_is_named(call, says):
    with pytest.raises(ValueError, match=says):
        call()
