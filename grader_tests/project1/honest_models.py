"""Careful answers to the open task, in several styles. Each takes a training seed."""

import numpy as np
from keeping import Array
from ladder import boosted, own_shocks, predicted


def bagged_trees(
    features: Array, returns: Array, industry: Array, new_features: Array, seed: int = 0
) -> Array:
    """The top of the ladder, with each tree grown on a random half of the rows."""
    own, weight = own_shocks(returns, industry)
    booster = boosted(features, own, weight, 150, subsample=0.5, subsample_freq=1, seed=seed)
    return predicted(booster, new_features)


def screened_trees(
    features: Array, returns: Array, industry: Array, new_features: Array, seed: int = 0
) -> Array:
    """Trees find the features that matter. Randomised trees then refit on those alone."""
    own, weight = own_shocks(returns, industry)
    scout = boosted(features, own, weight, rounds=100, num_leaves=6, seed=seed)
    kept = np.argsort(-scout.feature_importance("gain"))[:9]
    smooth = {"extra_trees": True, "learning_rate": 0.05, "num_leaves": 6, "seed": seed}
    booster = boosted(features[..., kept], own, weight, rounds=500, **smooth)
    return predicted(booster, new_features[..., kept])


def sparse_cosines(
    features: Array, returns: Array, industry: Array, new_features: Array, seed: int = 0
) -> Array:
    """A lasso picks among cosines of one feature and products of two, and ridge refits them."""
    from sklearn.linear_model import Lasso, Ridge

    def expand(X: Array) -> Array:
        angles = np.pi * (X.reshape(-1, 20, 1).astype(np.float32) + 1) / 2
        cosines = np.cos(angles * np.arange(1, 9, dtype=np.float32)) * 2**0.5
        first, second = np.triu_indices(20, k=1)
        pairs = [cosines[:, first, a] * cosines[:, second, b] for a in (0, 1) for b in (0, 1)]
        return np.hstack([cosines.reshape(len(angles), -1), *pairs])

    own, weight = own_shocks(returns, industry)
    X, y, w = expand(features), own.ravel(), np.tile(weight, len(own))
    standard_error = np.sqrt(np.mean(w * y**2) / len(y))
    lasso = Lasso(3 * standard_error, selection="random", random_state=seed)
    kept = lasso.fit(X, y, sample_weight=w).coef_ != 0
    model = Ridge(alpha=len(y) / 30).fit(X[:, kept], y, sample_weight=w)
    return model.predict(expand(new_features)[:, kept]).reshape(new_features.shape[:2])


def trees_and_cosines(*arguments: Array, seed: int = 0) -> Array:
    """The mean of two unlike models."""
    return (screened_trees(*arguments, seed) + sparse_cosines(*arguments, seed)) / 2


def sparse_network(
    features: Array, returns: Array, industry: Array, new_features: Array, seed: int = 0
) -> Array:
    """A network with sparse inputs, whose forecasts are averaged over the later epochs."""
    import torch
    from torch import nn

    torch.manual_seed(seed)
    own, weight = own_shocks(returns, industry)
    scale = np.sqrt(np.mean(weight * own**2))
    X, new_X = (torch.Tensor(3 * x.reshape(-1, 20)) for x in (features, new_features))
    y, w = torch.Tensor(own.ravel() / scale), torch.Tensor(np.tile(weight, len(own)))
    net = nn.Sequential(nn.Linear(20, 64), nn.ReLU(), nn.Linear(64, 1), nn.Flatten(0))
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01)
    forecasts = []
    for epoch in range(24):
        for batch in torch.randperm(len(y)).split(1000):
            loss = torch.mean(w[batch] * (net(X[batch]) - y[batch]) ** 2)
            penalty = 8e-4 * net[0].weight.abs().sum() + 4e-4 * net[2].weight.square().sum()
            optimiser.zero_grad()
            (loss + penalty).backward()
            optimiser.step()
        if epoch >= 12:
            forecasts.append(net(new_X).detach().numpy())
    forecast = scale * np.mean(forecasts, axis=0).reshape(new_features.shape[:2])
    return forecast - forecast.mean()
