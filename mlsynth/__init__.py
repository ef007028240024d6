"""Synthetic learning tasks whose truth is known, and three reference models to fit to them.

The chapter's experiments are in `mlsynth.ml_why` and its figures in `mlsynth.figures`.
Only NumPy is imported here; the heavy libraries load when a function needs them.
"""

from mlsynth.disk import disk_cache
from mlsynth.friedman import Task, make_friedman
from mlsynth.markets import make_market
from mlsynth.models import Model, fit_network, fit_ridge, fit_trees
from mlsynth.panel import DEFAULT_SEED, Panel, make_panel
from mlsynth.scoring import r2_against_zero

__all__ = [
    "DEFAULT_SEED",
    "Model",
    "Panel",
    "Task",
    "disk_cache",
    "fit_network",
    "fit_ridge",
    "fit_trees",
    "make_friedman",
    "make_market",
    "make_panel",
    "r2_against_zero",
]
