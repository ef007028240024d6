"""The fits behind the experiments, run once and remembered in memory, and on disk if asked.

What is remembered is read-only and is handed out as views, so no caller can change it.
"""

import sys
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from importlib import import_module
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from mlsynth import disk
from mlsynth._arguments import Array
from mlsynth.friedman import Task, make_friedman
from mlsynth.models import Model, fit_network, fit_ridge, fit_trees
from mlsynth.panel import Panel, make_panel

TRAIN_MONTHS = 240
TEST_MONTHS = 120
FLIP_MONTH = 300
MARKET_MEANS = {(0, TRAIN_MONTHS): -0.0056, (TRAIN_MONTHS, TRAIN_MONTHS + TEST_MONTHS): 0.0029}
MAX_REMEMBERED_BYTES = 100_000_000

Job = Callable[[], Array]


@lru_cache(maxsize=3)
def shared_panel(seed: int, aged: bool) -> Panel:
    """The chapter's panel. Ageing starts with the test, so it changes no fit."""
    panel = make_panel(
        seed=seed,
        market_means=MARKET_MEANS,
        decay_from=TRAIN_MONTHS if aged else None,
        flip_from=FLIP_MONTH if aged else None,
        hold_ceiling=True,
    )
    for array in panel.features, panel.returns, panel.truth, panel.industry:
        array.setflags(write=False)
    return panel


@lru_cache(maxsize=1)
def _other_history(seed: int, history: int) -> Panel:
    other_seed = int(np.random.default_rng([seed, history]).integers(2**63))
    return make_panel(seed=other_seed, n_months=TRAIN_MONTHS)


@lru_cache(maxsize=2)
def shared_task(seed: int, snr: float, n_samples: int) -> Task:
    """Friedman's task: `n_samples` rows to train on, then as many to test on."""
    return make_friedman(2 * n_samples, snr=snr, seed=seed)


class PanelFit(NamedTuple):
    """One model fitted to the panel. A `history` above 0 redraws the training years."""

    model: str
    seed: int
    train_months: int = TRAIN_MONTHS
    demeaned: bool = True
    history: int = 0

    def job(self) -> Job:
        """Forecast the test years; the main fits forecast their training years too."""
        panel = shared_panel(self.seed, False)
        past = _other_history(self.seed, self.history) if self.history else panel[:TRAIN_MONTHS]
        train = past[-self.train_months :]
        y = train.returns - train.returns.mean(axis=1)[:, None] if self.demeaned else train.returns
        is_main = self == PanelFit(self.model, self.seed)
        X = panel.features if is_main else panel.features[TRAIN_MONTHS:]
        fit = _fitter(self.model, self.seed + self.history)
        scale = 1.0
        if self.model == "network":
            fit = partial(fit, hidden=(64, 32), batch_size=512, learning_rate=1e-3, epochs=1)
            # A fresh network's output is far larger than any expected return.
            scale = float(y.std())
        return lambda: scale * fit(train.features, y / scale).predict(X)


class FriedmanFit(NamedTuple):
    """One model fitted to Friedman's task."""

    model: str
    seed: int
    snr: float
    n_samples: int

    def job(self) -> Job:
        """Forecast the training rows and then the test rows."""
        task, n = shared_task(self.seed, self.snr, self.n_samples), self.n_samples
        fit = _fitter(self.model, self.seed)
        return lambda: fit(task.features[:n], task.target[:n]).predict(task.features)


Fit = PanelFit | FriedmanFit


def _fitter(model: str, seed: int) -> Callable[..., Model]:
    if model == "ridge":
        return fit_ridge
    return partial(fit_trees if model == "trees" else fit_network, seed=seed)


class _Progress(tqdm):  # type: ignore[type-arg]
    # No monitor thread: a process that has run the experiments must be safe to fork.
    monitor_interval = 0


_Progress.set_lock(RLock())
_remembered: OrderedDict[Fit, Array] = OrderedDict()
_memory_lock = RLock()


def run(fits: Sequence[Fit], label: str) -> dict[Any, Array]:
    """Each fit's forecasts. Progress is shown for those that are not remembered."""
    with _memory_lock:
        for fit in fits:
            if fit not in _remembered and (kept := disk.load(fit)) is not None:
                _remembered[fit] = frozen(kept)
        if missing := [fit for fit in dict.fromkeys(fits) if fit not in _remembered]:
            for fit, forecasts in _compute(missing, label).items():
                _remembered[fit] = forecasts
                disk.save(fit, forecasts)
        results = {fit: _remembered[fit].view() for fit in fits}
        for fit in fits:
            _remembered.move_to_end(fit)
        while sum(array.nbytes for array in _remembered.values()) > MAX_REMEMBERED_BYTES:
            _remembered.popitem(last=False)
    return results


def _compute(fits: Sequence[Fit], label: str) -> dict[Fit, Array]:
    # Notebooks paint stderr red, and nbgrader fails a cell that writes to it.
    in_notebook = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    stream = sys.stdout if in_notebook else sys.stderr
    results: dict[Fit, Array] = {}
    pending: dict[Fit, Future[Array]] = {}
    # LightGBM releases the GIL, so the trees grow in the background while the rest are fitted.
    pool = ThreadPoolExecutor(max_workers=2)
    try:
        with _Progress(total=len(fits), desc=label, unit="fit", file=stream, leave=False) as bar:
            import_module("lightgbm")  # Two threads must not race to import scikit-learn.
            # Idle BLAS threads spin, on the cores that the trees need.
            with threadpool_limits(1, user_api="blas"):
                for fit in fits:
                    if fit.model == "trees":
                        pending[fit] = pool.submit(fit.job())
                    else:
                        results[fit] = frozen(fit.job()())
                        bar.update()
            for fit, future in pending.items():
                results[fit] = frozen(future.result())
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def frozen(array: Array) -> Array:
    """A read-only copy. It owns its memory, so no view of it can be made writeable again."""
    owner = array.copy()
    owner.setflags(write=False)
    return owner
