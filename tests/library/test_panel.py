import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlsynth import make_panel, r2_against_zero

SMALL = {"n_stocks": 60, "n_months": 48, "seed": 3}


def test_twenty_seeds_match_the_chapters_moments():
    ceilings, correlations, mean_squares = [], [], []
    for seed in range(20):
        panel = make_panel(seed=seed)
        pairs = np.corrcoef(panel.returns - panel.truth, rowvar=False)[np.triu_indices(500, 1)]
        ceilings.append(r2_against_zero(panel.returns, panel.truth))
        correlations.append(pairs.mean())
        mean_squares.append(np.mean(panel.returns**2))
    assert panel.features.shape == (360, 500, 20)
    assert np.mean(ceilings) == pytest.approx(0.007, abs=0.0005)
    assert np.mean(correlations) == pytest.approx(0.27, abs=0.02)
    assert np.mean(mean_squares) == pytest.approx(0.0093, abs=0.0005)


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.integers(0, 2**128), st.integers(2, 40), st.integers(1, 12))
def test_any_seed_and_size_gives_ranks_and_repeats(seed, n_stocks, n_months):
    panel, again = (make_panel(seed=seed, n_stocks=n_stocks, n_months=n_months) for _ in range(2))
    ranks = np.linspace(-1, 1, n_stocks)[:, None]
    assert (np.sort(panel.features, axis=1) == ranks).all()
    assert panel.returns.shape == panel.truth.shape == (n_months, n_stocks)
    assert np.array_equal(panel.returns, again.returns)


@pytest.mark.parametrize("ceiling", [0, 0.05, 0.6])
def test_the_ceiling_is_as_chosen(ceiling):
    panel = make_panel(ceiling=ceiling, n_months=120, market_vol=0)
    assert r2_against_zero(panel.returns, panel.truth) == pytest.approx(ceiling, rel=0.1)


def test_the_truth_is_exactly_the_documented_terms():
    panel = make_panel(**SMALL)
    x = panel.features.reshape(-1, 20).T
    terms = [x[0], -x[1], x[2], x[0] * x[1], x[3] ** 2, x[4] > 0.5, abs(x[5]), np.ones_like(x[0])]
    weights, residual, *_ = np.linalg.lstsq(np.transpose(terms), panel.truth.ravel())
    assert residual[0] < 1e-20
    assert (weights[:7] > 0).all()


def test_shocks_are_heavy_tailed_and_shared_within_an_industry():
    panel = make_panel(n_stocks=100, vol_dispersion=0, market_vol=0)
    shocks = panel.returns - panel.truth
    correlations = np.corrcoef(shocks, rowvar=False)
    same = panel.industry[:, None] == panel.industry
    assert np.mean(shocks**4) / np.mean(shocks**2) ** 2 > 4.5
    assert correlations[same & ~np.eye(100, dtype=bool)].mean() > 0.1
    assert abs(correlations[~same].mean()) < 0.02


def test_decay_halves_the_effect_of_x0_and_changes_nothing_else():
    plain, aged = make_panel(**SMALL), make_panel(**SMALL, decay_from=10, half_life=6)
    lost = (plain.truth - aged.truth) / plain.features[..., 0]
    assert np.allclose(lost, lost[:, :1])
    assert not lost[:11].any()
    assert lost[16, 0] / lost[22, 0] == pytest.approx(0.5 / 0.75)
    assert np.allclose(plain.returns - plain.truth, aged.returns - aged.truth)


def test_the_flip_reverses_the_interaction_from_its_month():
    plain, flipped = make_panel(**SMALL), make_panel(**SMALL, flip_from=20)
    change = (plain.truth - flipped.truth) / (plain.features[..., 0] * plain.features[..., 1])
    assert not change[:20].any()
    assert change[20, 0] > 0
    assert np.allclose(change[20:], change[20, 0])


def test_decay_lowers_the_ceiling_unless_it_is_held():
    def signal(**ageing):
        return np.mean(make_panel(n_months=60, half_life=0.5, **ageing).truth ** 2)

    assert signal(decay_from=0) / signal() == pytest.approx(0.8, abs=0.04)
    assert signal(decay_from=0, hold_ceiling=True) / signal() == pytest.approx(1, abs=0.04)


def test_window_means_move_only_the_market():
    plain, moved = make_panel(**SMALL), make_panel(**SMALL, market_means={(0, 30): -0.01})
    assert moved.returns[:30].mean() == pytest.approx(-0.01)
    assert np.ptp((moved.returns - plain.returns)[:30]) < 1e-12
    assert np.array_equal(moved.returns[30:], plain.returns[30:])
    assert np.array_equal(moved.truth, plain.truth)


def test_the_frame_of_a_stretch_keeps_its_months():
    panel = make_panel(**SMALL)
    frame = panel[40:].to_frame().set_index(["month", "stock"])
    assert len(frame) == 8 * 60
    row = frame.loc[(43, 17)]
    assert row["returns"] == panel.returns[43, 17]
    assert row["truth"] == panel.truth[43, 17]
    assert row["x19"] == panel.features[43, 17, 19]
    assert row["industry"] == panel.industry[17]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"n_stocks": 1}, "n_stocks must be at least 2"),
        ({"n_months": 12.5}, "n_months must be a whole number"),
        ({"n_stocks": 10**9}, "10,000,000"),
        ({"seed": None}, "seed must be a whole number"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"ceiling": 1}, "ceiling must be a fraction"),
        ({"ceiling": float("nan")}, "ceiling must be finite"),
        ({"market_vol": 4.5}, "write 4.5% as 0.045"),
        ({"specific_vol": "8%"}, "specific_vol must be a number"),
        ({"market_vol": 0, "industry_vol": 0, "specific_vol": 0}, "At least one"),
        ({"decay_from": 360}, "decay_from must be from 0 to 359"),
        ({"flip_from": True}, "flip_from must be a whole number"),
        ({"half_life": 0}, "half_life must be positive"),
        ({"market_means": (-0.0056, 0.0029)}, r"map \(start, stop\)"),
        ({"market_means": {(0, 400): 0}}, "stop in market_means"),
        ({"market_means": {(0, 50): 0, (49, 60): 0}}, "overlap"),
    ],
)
def test_a_bad_argument_is_named(arguments, says):
    with pytest.raises((TypeError, ValueError), match=says):
        make_panel(**arguments)
