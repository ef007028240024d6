"""Right answers to 1.7 (c) in several styles, for the calibration and the known answers.

Each is pasted into notebooks as it stands, so it makes its own imports.
"""

import numpy as np


def with_mlsynth(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, seed: int = 0
) -> dict[str, np.ndarray]:
    """Calls the course's own three models."""
    from mlsynth import fit_network, fit_ridge, fit_trees

    return {
        "ridge": fit_ridge(X_train, y_train).predict(X_test),
        "trees": fit_trees(X_train, y_train, seed=seed).predict(X_test),
        "network": fit_network(X_train, y_train, seed=seed).predict(X_test),
    }


def by_hand(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, seed: int = 0
) -> dict[str, object]:
    """The network's predictions stay a column of float32 in a tensor."""
    import lightgbm as lgb
    import torch
    from sklearn.linear_model import Ridge
    from torch import nn

    settings = {"learning_rate": 0.05, "num_leaves": 15, "min_data_in_leaf": 500, "max_bin": 63}
    settings |= {"seed": seed, "num_threads": 1, "verbose": -1}
    trees = lgb.train(settings, lgb.Dataset(X_train, y_train), num_boost_round=120)

    torch.manual_seed(seed)
    X, y = torch.tensor(X_train).float(), torch.tensor(y_train).float().unsqueeze(1)
    net = nn.Sequential(nn.Linear(20, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU())
    net.append(nn.Linear(16, 1))
    optimiser = torch.optim.Adam(net.parameters(), lr=0.003)
    for _ in range(5):
        for rows in torch.randperm(len(X)).split(128):
            optimiser.zero_grad()
            nn.functional.mse_loss(net(X[rows]), y[rows]).backward()
            optimiser.step()
    return {
        "ridge": Ridge(alpha=1).fit(X_train, y_train).predict(X_test),
        "trees": trees.predict(X_test, num_threads=1),
        "network": net(torch.tensor(X_test).float()),
    }


def rescaled(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, seed: int = 0
) -> dict[str, object]:
    """Standardises again, trains in float64 on whole batches only, and returns pandas series."""
    import pandas as pd
    import torch
    from lightgbm import LGBMRegressor
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import StandardScaler
    from torch import nn

    scaler = StandardScaler().fit(X_train)
    X, X_new = scaler.transform(X_train), scaler.transform(X_test)
    y = (y_train - y_train.mean()) / y_train.std()
    trees = LGBMRegressor(n_estimators=120, learning_rate=0.05, num_leaves=15, max_bin=63)
    trees.set_params(min_child_samples=500, random_state=seed, n_jobs=1, verbose=-1)

    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    layers = [nn.Linear(20, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Linear(16, 1)]
    net = nn.Sequential(*layers, nn.Flatten(0)).double()
    optimiser = torch.optim.Adam(net.parameters(), lr=3e-3, fused=True)
    for _ in range(5):
        for rows in rng.permutation(len(y))[: len(y) // 128 * 128].reshape(-1, 128):
            optimiser.zero_grad()
            ((net(torch.tensor(X[rows])) - torch.tensor(y[rows])) ** 2).mean().backward()
            optimiser.step()
    predictions = {
        "ridge": Ridge().fit(X, y).predict(X_new),
        "trees": trees.fit(X, y).predict(X_new, num_threads=1),
        "network": net(torch.tensor(X_new)).detach().numpy(),
    }
    return dict(pd.DataFrame(predictions) * y_train.std() + y_train.mean())


STYLES = (with_mlsynth, by_hand, rescaled)
