"""The reference models of the open task, from the plainest up. Each is a `forecast_returns`."""

import lightgbm
import numpy as np
from keeping import Array
from tools import less_monthly_mean

from mlsynth import fit_ridge, fit_trees

SMALL_TREES = {"num_leaves": 4, "learning_rate": 0.1, "min_child_samples": 300, "max_bin": 31}
REPEATABLE = {"num_threads": 1, "force_row_wise": True, "verbose": -1}


def ridge(features: Array, returns: Array, industry: Array, new_features: Array) -> Array:
    return fit_ridge(features, less_monthly_mean(returns)).predict(new_features)


def bare_trees(features: Array, returns: Array, industry: Array, new_features: Array) -> Array:
    return fit_trees(features, less_monthly_mean(returns)).predict(new_features)


def small_trees(features: Array, returns: Array, industry: Array, new_features: Array) -> Array:
    model = fit_trees(features, less_monthly_mean(returns), n_estimators=80, **SMALL_TREES)
    return model.predict(new_features)


def weighted_trees(features: Array, returns: Array, industry: Array, new_features: Array) -> Array:
    own, weight = own_shocks(returns, industry)
    return predicted(boosted(features, own, weight, rounds=150), new_features)


def own_shocks(returns: Array, industry: Array) -> tuple[Array, Array]:
    """Returns less their industry's mean, and each stock's weight: one over its variance."""
    members = np.eye(industry.max() + 1)[industry]
    own = returns - (returns @ members / members.sum(axis=0)) @ members.T
    weight = 1 / own.var(axis=0)
    return own, weight / weight.mean()


def boosted(
    features: Array, target: Array, weight: Array, rounds: int, **settings: object
) -> lightgbm.Booster:
    rows = features.reshape(target.size, -1)
    data = lightgbm.Dataset(rows, target.ravel(), weight=np.tile(weight, len(target)))
    return lightgbm.train(SMALL_TREES | REPEATABLE | settings, data, rounds)


def predicted(booster: lightgbm.Booster, features: Array) -> Array:
    rows = features.reshape(-1, features.shape[-1])
    return booster.predict(rows, num_threads=1).reshape(features.shape[:2])


LADDER = {
    "Ridge": ridge,
    "fit_trees as it stands": bare_trees,
    "Small trees": small_trees,
    "Small trees, less noise": weighted_trees,
}
