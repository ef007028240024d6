"""The family of markets behind the project's open task."""

import numpy as np
import pytest

from mlsynth import fit_ridge, make_market, make_panel, r2_against_zero

MARKETS = [make_market(seed, n_months=60) for seed in range(6)]


def main_effects(market):
    """The variance of the truth's mean along each feature, as a share of the truth's own."""
    by_rank = np.take_along_axis(market.truth[..., None], market.features.argsort(axis=1), axis=1)
    return by_rank.reshape(60, 20, 15, -1).mean(axis=(0, 2)).var(axis=0) / market.truth.var()


def test_a_seed_gives_one_market():
    again = make_market(0, n_months=60)
    assert np.array_equal(again.returns, MARKETS[0].returns)
    assert np.array_equal(again.truth, MARKETS[0].truth)


def test_the_truth_averages_zero_and_has_the_chapters_ceiling():
    truth, returns = np.array([(market.truth, market.returns) for market in MARKETS]).swapaxes(0, 1)
    assert np.abs(truth.mean(axis=(1, 2))).max() < 1e-12
    assert np.mean(truth**2) / np.mean(returns**2) == pytest.approx(0.007, rel=0.1)
    assert np.sum(truth * returns) / np.sum(truth**2) == pytest.approx(1, abs=0.15)


def test_each_market_uses_a_few_columns_of_its_own():
    used = [frozenset(np.flatnonzero(main_effects(market) > 0.02)) for market in MARKETS]
    assert all(4 <= len(columns) <= 8 for columns in used)
    assert len(set(used)) == len(MARKETS)


def test_the_truth_needs_both_curves_and_pairs():
    for market in MARKETS:
        line = fit_ridge(market.features, market.truth).predict(market.features)
        assert r2_against_zero(market.truth, line) + 0.1 < main_effects(market).sum() < 0.95


def test_one_markets_truth_is_of_no_use_in_another():
    first, *others = MARKETS
    model = fit_ridge(first.features, first.truth)
    assert np.mean([r2_against_zero(m.truth, model.predict(m.features)) for m in others]) < 0


def test_later_features_say_nothing_of_earlier_noise():
    market = MARKETS[0]
    noise = market.returns - market.truth
    changes = np.diff(market.features, axis=0).reshape(-1, 20)
    assert np.abs(np.corrcoef(noise[:-1].ravel(), changes.T)[0, 1:]).max() < 0.03


def test_a_huge_seed_counts_whole_and_shares_nothing_with_make_panel():
    markets = [make_market(seed, n_months=2) for seed in (1, 2**128 + 1)]
    panel = make_panel(seed=1, n_stocks=300, n_months=2)
    assert len({drawn.features.tobytes() for drawn in (*markets, panel)}) == 3


@pytest.mark.parametrize(
    "arguments",
    [{"seed": -1}, {"seed": 1.5}, {"seed": 0, "n_stocks": 5}, {"seed": 0, "n_months": 0}],
)
def test_bad_input_is_named(arguments):
    with pytest.raises((TypeError, ValueError), match=list(arguments)[-1]):
        make_market(**arguments)
