import numpy as np
import pytest
import torch
from lightgbm import LGBMRegressor

from mlsynth import fit_network, fit_ridge, fit_trees, make_friedman, r2_against_zero

FITS = [fit_ridge, fit_trees, fit_network]
TASK = make_friedman(2000, seed=2**127)
X, Y = TASK.features, TASK.target


@pytest.mark.parametrize(("snr", "ceiling"), [(0, 0), (0.25, 0.2), (19, 0.95)])
def test_friedmans_task_is_standardised_and_has_the_asked_signal(snr, ceiling):
    task = make_friedman(100_000, snr=snr)
    for values in task.features, task.target:
        assert np.allclose(values.mean(axis=0), 0, atol=0.015)
        assert np.allclose(values.std(axis=0), 1, atol=0.015)
    assert r2_against_zero(task.target, task.truth) == pytest.approx(ceiling, abs=0.006)


def test_the_benchmark_is_zero_not_the_mean():
    assert r2_against_zero([1, 3], [2, 2]) == pytest.approx(0.8)
    assert r2_against_zero([1, 3], 0) == 0
    assert r2_against_zero([[1, 3], [1, 1]], [[2, 2], [3, 3]], axis=1) == pytest.approx([0.8, -3])


@pytest.mark.parametrize("fit", FITS)
def test_a_fit_repeats_silently_in_either_layout(fit, capfd):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    flat = fit(X, Y).predict(X)
    stacked = fit(X.reshape(40, 50, 20), Y.reshape(40, 50)).predict(X.reshape(40, 50, 20))
    assert np.array_equal(flat.reshape(40, 50), stacked)
    assert r2_against_zero(Y, flat) > 0.5
    assert capfd.readouterr() == ("", "")
    assert torch.equal(state, torch.get_rng_state())
    assert threads == torch.get_num_threads()


def test_the_seed_changes_the_network():
    first, second = (fit_network(X, Y, seed=seed).predict(X) for seed in (0, 2**100 + 1))
    assert not np.allclose(first, second)


def test_the_trees_are_lightgbms_at_the_listed_settings():
    settings = {"learning_rate": 0.05, "num_leaves": 15, "min_child_samples": 500, "max_bin": 63}
    by_hand = LGBMRegressor(n_estimators=120, n_jobs=1, verbose=-1, **settings).fit(X, Y)
    assert np.allclose(fit_trees(X, Y).predict(X), by_hand.booster_.predict(X, num_threads=1))


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: r2_against_zero(Y, Y[:, None]), r"shape \(2000, 1\)"),
        (lambda: r2_against_zero([0, 0], [1, 1]), "all zeros"),
        (lambda: r2_against_zero([], []), "y is empty"),
        (lambda: fit_ridge(X, Y[1:]), "one row of features for each"),
        (lambda: fit_ridge(X, Y).predict(X[:, :5]), "20 features"),
        (lambda: fit_network(X, np.where(Y > 2, np.nan, Y)), "y holds NaN"),
        (lambda: fit_network(X, Y, epochs=0), "epochs must be at least 1"),
        (lambda: fit_trees(X[:900], Y[:900]), "lower min_child_samples"),
        (lambda: make_friedman(snr=-1), "snr must be zero or positive"),
    ],
)
def test_bad_input_is_named(call, says):
    with pytest.raises(ValueError, match=says):
        call()
