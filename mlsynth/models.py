"""The three reference models. The defaults are the settings for Friedman's task.

Each takes features with one more axis than the target, so rows × features and
months × stocks × features both work, and forecasts come back in the target's layout.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlsynth._arguments import Array, finite_array, positive, whole


@dataclass(frozen=True)
class Model:
    """A fitted model. `estimator` is the scikit-learn, LightGBM or torch object inside."""

    estimator: Any
    n_features: int
    _predict_rows: Callable[[Array], Any] = field(repr=False)

    def predict(self, X: ArrayLike) -> Array:
        """One forecast for each row of features: the shape of `X` without its last axis."""
        X = finite_array("X", X)
        if X.ndim < 2 or X.shape[-1] != self.n_features:
            raise ValueError(
                f"X must be rows × {self.n_features} features, as in training, not {X.shape}."
            )
        forecast = self._predict_rows(X.reshape(-1, self.n_features))
        return np.asarray(forecast, dtype=np.float64).reshape(X.shape[:-1])


def fit_ridge(X: ArrayLike, y: ArrayLike, *, alpha: float = 1.0) -> Model:
    """Fit scikit-learn's ridge regression, with an intercept and the penalty `alpha`."""
    from sklearn.linear_model import Ridge

    X, y = _rows(X, y)
    ridge = Ridge(alpha=positive("alpha", alpha, or_zero=True)).fit(X, y)
    return Model(ridge, X.shape[1], ridge.predict)


def fit_trees(
    X: ArrayLike,
    y: ArrayLike,
    *,
    seed: int = 0,
    n_estimators: int = 120,
    learning_rate: float = 0.05,
    num_leaves: int = 15,
    min_child_samples: int = 500,
    max_bin: int = 63,
) -> Model:
    """Fit LightGBM's boosted trees. The settings have the names of `LGBMRegressor`'s."""
    import lightgbm

    X, y = _rows(X, y)
    if len(y) < 2 * whole("min_child_samples", min_child_samples, 1):
        raise ValueError(
            f"{len(y)} rows cannot be split into leaves of {min_child_samples}; "
            "give more rows or lower min_child_samples."
        )
    settings = {
        "objective": "regression",
        "learning_rate": positive("learning_rate", learning_rate),
        "num_leaves": whole("num_leaves", num_leaves, 2),
        "min_child_samples": min_child_samples,
        "max_bin": whole("max_bin", max_bin, 2),
        "seed": whole("seed", seed, 0) % 2**31,
        # Left alone, LightGBM chooses its layout by timing both, which can change the rounding.
        "force_row_wise": True,
        # OpenMP threads crawl on a shared machine, and on macOS they clash with torch's.
        "num_threads": 1,
        "verbose": -1,
    }
    rounds = whole("n_estimators", n_estimators, 1)
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y), num_boost_round=rounds)
    return Model(booster, X.shape[1], partial(booster.predict, num_threads=1))


def fit_network(
    X: ArrayLike,
    y: ArrayLike,
    *,
    seed: int = 0,
    hidden: Sequence[int] = (32, 16),
    batch_size: int = 128,
    learning_rate: float = 3e-3,
    epochs: int = 5,
) -> Model:
    """Fit a ReLU network in torch: Adam on the mean squared error, reshuffled each epoch.

    Nothing is rescaled, so give it features and a target of order one.
    """
    import torch

    X, y = _rows(X, y)
    batch_size = whole("batch_size", batch_size, 1)
    generator = torch.Generator().manual_seed(whole("seed", seed, 0) % 2**64)
    widths = [X.shape[1], *(whole("each width in hidden", width, 1) for width in hidden), 1]
    layers: list[torch.nn.Module] = []
    for n_in, n_out in pairwise(widths):
        # torch's usual initial weights, drawn without touching its global generator.
        layer = torch.nn.utils.skip_init(torch.nn.Linear, n_in, n_out)
        for parameter in layer.parameters():
            parameter.detach().uniform_(-(n_in**-0.5), n_in**-0.5, generator=generator)
        layers += [layer, torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers[:-1])

    def tensor(values: Array) -> torch.Tensor:
        return torch.from_numpy(values.astype(np.float32))

    inputs, targets = tensor(X), tensor(y[:, None])
    rate = positive("learning_rate", learning_rate)
    # The last torch for Intel Macs is 2.2, and a fused step on the CPU came with 2.4.
    optimiser = torch.optim.Adam(network.parameters(), lr=rate, fused=torch.__version__ >= "2.4")
    with _one_torch_thread():
        for _ in range(whole("epochs", epochs, 1)):
            for batch in torch.randperm(len(y), generator=generator).split(batch_size):
                optimiser.zero_grad()
                forecast = network(inputs.index_select(0, batch))
                torch.nn.functional.mse_loss(forecast, targets.index_select(0, batch)).backward()
                optimiser.step()

    def predict(rows: Array) -> Any:
        with _one_torch_thread(), torch.no_grad():
            return network(tensor(rows)).numpy()

    return Model(network, X.shape[1], predict)


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """Batches this small gain nothing from threads, which would also change the rounding."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _rows(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X, y = finite_array("X", X), finite_array("y", y)
    if X.ndim < 2 or X.shape[:-1] != y.shape:
        raise ValueError(
            f"X needs one row of features for each value of y, but X has shape {X.shape} "
            f"and y has shape {y.shape}."
        )
    return X.reshape(y.size, -1), y.ravel()
