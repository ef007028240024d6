"""A student's matplotlib figures as plain data."""

from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.dates import num2date
from matplotlib.figure import Figure, SubFigure

_new_figures: list[Figure] = []


def note_figure(figure: Figure) -> None:
    """Pyplot's hook. It keeps a figure that `plt.show()` or `plt.close()` would lose."""
    _new_figures.append(figure)


def axes_of(value: Any, args: list[Any], keywords: dict[str, Any]) -> list[Axes]:
    """The panels that a value holds. A function is called, and may return them or just draw."""
    if not callable(value):
        return list(dict.fromkeys(_panels(value)))
    _new_figures.clear()
    with matplotlib.rc_context({"figure.hooks": [f"{__name__}:note_figure"]}):
        returned = value(*args, **keywords)
    return list(dict.fromkeys(_panels(returned) or _panels([*args, keywords, *_new_figures])))


def _panels(value: Any) -> list[Axes]:
    if isinstance(value, Axes):
        return [value]
    if isinstance(value, Figure | SubFigure):
        return [axes for axes in value.get_axes() if axes.get_label() != "<colorbar>"]
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.flat)
    if isinstance(value, dict):  # from `subplot_mosaic`
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [axes for item in value for axes in _panels(item)]
    # A line or another artist, or one of seaborn's grids.
    holder = getattr(value, "axes", None)
    return _panels(holder) if isinstance(holder, Axes | np.ndarray) else []


def describe_axes(axes: Axes) -> dict[str, Any]:
    """What one panel shows, in the units of its data."""
    curves, hlines, vlines = [], [], []
    for line in axes.lines:
        x, y = np.asarray(line.get_xydata()).T
        if not line.get_visible() or not len(x):
            continue
        if line.get_transform() is axes.get_yaxis_transform():
            hlines.append(y[0])
        elif line.get_transform() is axes.get_xaxis_transform():
            vlines.append(x[0])
        else:
            curves.append((x, y, _label(line), line.get_linestyle() != "None"))
    for collection in filter(lambda artist: artist.get_visible(), axes.collections):
        if isinstance(collection, PathCollection):
            x, y = np.ma.filled(collection.get_offsets(), np.nan).T
            curves.append((x, y, _label(collection), False))
        elif isinstance(collection, LineCollection):
            ends = [ends for ends in collection.get_segments() if len(ends) == 2]
            hlines += [y0 for (_, y0), (_, y1) in ends if y0 == y1]
            vlines += [x0 for (x0, _), (x1, _) in ends if x0 == x1]
    figure = axes.figure
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend]
    titles = [
        axes.get_title(),
        axes.get_title("left"),
        axes.get_title("right"),
        figure.get_suptitle(),
    ]
    return {
        "lines": [[_x(axes, x), y, label] for x, y, label, joined in curves if joined],
        "points": [[_x(axes, x), y, label] for x, y, label, joined in curves if not joined],
        "bars": list(_bars(axes)),
        "hlines": np.array(hlines, float),
        "vlines": _x(axes, np.array(vlines, float)),
        "images": [np.ma.asarray(image.get_array(), float) for image in axes.images],
        "title": next(filter(None, titles), ""),
        "xlabel": axes.get_xlabel() or figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or figure.get_supylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "period": _period(axes),
    }


def _label(artist: Any) -> str:
    label = str(artist.get_label() or "")
    return "" if label.startswith("_") else label


def _period(axes: Axes) -> str:
    """Pandas plots a regular series against the numbers of its periods, such as months."""
    return str(getattr(axes, "freq", None) or "") if _converter(axes) == "PeriodConverter" else ""


def _converter(axes: Axes) -> str:
    axis: Any = axes.xaxis
    # `get_converter` is new in matplotlib 3.10.
    return type(axis.get_converter() if hasattr(axis, "get_converter") else axis.converter).__name__


def _x(axes: Axes, places: Any) -> Any:
    """Places along the x axis, as dates if it shows dates."""
    if period := _period(axes):
        import pandas as pd

        periods = pd.PeriodIndex.from_ordinals(np.asarray(places, int), freq=period)
        return periods.to_timestamp().to_numpy()
    if "Date" in _converter(axes):
        dates = [num2date(x).replace(tzinfo=None) if np.isfinite(x) else None for x in places]
        return np.array(dates, "datetime64[us]")
    return np.asarray(places, float)


def _bars(axes: Axes) -> Iterator[list[Any]]:
    for bars in axes.containers:
        if not isinstance(bars, BarContainer) or not len(bars):
            continue
        across = bars.orientation == "horizontal"
        places = [bar.get_center()[1 if across else 0] for bar in bars]
        heights = np.array([bar.get_width() if across else bar.get_height() for bar in bars], float)
        axis = axes.yaxis if across else axes.xaxis
        ticks = dict(zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False))
        # Grouped bars stand beside their tick.
        names = [ticks[round(at)].get_text() if round(at) in ticks else "" for at in places]
        yield [np.array(places) if across else _x(axes, places), heights, _label(bars), names]
