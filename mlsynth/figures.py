"""The chapter's four figures. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mlsynth import ml_why
from mlsynth.panel import DEFAULT_SEED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["COLOURS", "ageing", "learning_curve", "monthly_r2", "splits"]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {"truth": "#444444", "ridge": "#0072B2", "trees": "#D55E00", "network": "#009E73"}
VALIDATION_MONTHS = 60


def splits(*, ax: "Axes | None" = None) -> "Axes":
    """Figure 1.1: training, validation and test sets as consecutive stretches of time."""
    ax = _axes(ax, "Three sets, in the order of time", "Year", height=1.5)
    test_start = ml_why.TRAIN_MONTHS / 12
    validation_start = test_start - VALIDATION_MONTHS / 12
    end = test_start + ml_why.TEST_MONTHS / 12
    for name, use, start, stop, colour in [
        ("Training", "fit the parameters", 0, validation_start, "#BFDCEC"),
        ("Validation", "choose\nsettings", validation_start, test_start, "#F8E2B2"),
        ("Test", "score once, at the end", test_start, end, "#BFE7DC"),
    ]:
        ax.axvspan(start, stop, facecolor=colour, edgecolor="white", linewidth=2)
        ax.text((start + stop) / 2, 0.7, name, ha="center", va="center", weight="bold", size=9)
        ax.text((start + stop) / 2, 0.55, use, ha="center", va="top", size=9)
    ax.set(xlim=(0, end), ylim=(0, 1), yticks=[])
    ax.spines["left"].set_visible(False)
    return ax


def monthly_r2(*, seed: int = DEFAULT_SEED, ax: "Axes | None" = None) -> "Axes":
    """Figure 1.2: the R² of the truth and of the trees in each test month."""
    scores = 100 * ml_why.monthly_r2(seed=seed)
    ax = _axes(ax, "Even the truth has losing months", "Month of the panel (test years)")
    ax.plot(scores.index, scores["truth"], color=COLOURS["truth"], linewidth=1, label="truth")
    ax.plot(scores.index, scores["trees"], color=COLOURS["trees"], linewidth=1, label="trees")
    return _finish(ax, "Monthly R² (%)")


def ageing(*, seed: int = DEFAULT_SEED, ax: "Axes | None" = None) -> "Axes":
    """Figure 1.3: R² by test year, through a slow decay and a sudden change of sign."""
    scores = 100 * ml_why.ageing(seed=seed)
    ax = _axes(ax, "The signal ages; the trees are not refitted", "Test year")
    flip = (ml_why.FLIP_MONTH - ml_why.TRAIN_MONTHS) / 12 + 0.5
    ax.axvspan(flip, len(scores) + 0.5, color="0.93", linewidth=0)
    for start, words in [(0.5, "x0 decays"), (flip, "and the interaction has flipped")]:
        ax.text(start + 0.1, 0.97, words, va="top", size=9, transform=ax.get_xaxis_transform())
    ax.plot(scores.index, scores["truth"], "s--", color=COLOURS["truth"], label="ceiling")
    ax.plot(scores.index, scores["trees"], "o-", color=COLOURS["trees"], label="trees")
    ax.set(xticks=scores.index, xlim=(0.5, len(scores) + 0.5))
    ax.margins(y=0.2)
    return _finish(ax, "Out-of-sample R² (%)")


def learning_curve(
    *, seed: int = DEFAULT_SEED, windows: Iterable[int] = ml_why.WINDOWS, ax: "Axes | None" = None
) -> "Axes":
    """Figure 1.4: out-of-sample R² against the length of the training window."""
    scores = 100 * ml_why.learning_curve(seed=seed, windows=windows)
    ceiling = 100 * ml_why.stock_scores(seed=seed)["ceiling_out_of_sample"].iloc[0]
    ax = _axes(ax, "Flexibility is paid for in history", "Months of training")
    ax.axhline(ceiling, color=COLOURS["truth"], linestyle="--", label="ceiling")
    ax.plot(scores.index, scores["ridge"], "s-", color=COLOURS["ridge"], label="ridge")
    ax.plot(scores.index, scores["trees"], "o-", color=COLOURS["trees"], label="trees")
    ax.set_xticks(scores.index)
    return _finish(ax, "Out-of-sample R² (%)")


def _axes(ax: "Axes | None", title: str, xlabel: str, height: float = 3.2) -> "Axes":
    if ax is None:
        import matplotlib.pyplot as plt

        # Fixed margins: a layout engine would double the time that a figure takes to draw.
        margins = {"left": 0.1, "right": 0.86, "bottom": 0.5 / height, "top": 1 - 0.35 / height}
        _, ax = plt.subplots(figsize=(7.5, height), gridspec_kw=margins)
    ax.set_title(title, y=1)
    ax.set_xlabel(xlabel)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _finish(ax: "Axes", ylabel: str) -> "Axes":
    ax.axhline(0, color="0.5", linewidth=0.8, zorder=1)
    ax.set_ylabel(ylabel)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
