"""A student's plot as a hidden test reads it."""

from dataclasses import dataclass
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# The share of the range of the data by which a drawn value may be off.
INVISIBLE = 1e-3


@dataclass(frozen=True)
class Curve:
    """A line, a scatter or a set of bars. `x` holds dates if the axis shows dates.

    For bars, `y` holds their lengths whichever way they point, and `names` their tick labels.
    """

    x: Array
    y: Array
    label: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plot:
    """One panel of a figure. `period` is set where pandas drew a series by month or the like."""

    lines: list[Curve]
    points: list[Curve]
    bars: list[Curve]
    hlines: Array
    vlines: Array
    images: list[Array]
    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    legend: list[str]
    period: str

    @classmethod
    def of(cls, sent: Any) -> Self:
        """The panel that the student's process described. Anything malformed raises."""
        words = ("title", "xlabel", "ylabel", "xscale", "yscale", "period")
        return cls(
            lines=[_curve(*parts) for parts in sent["lines"]],
            points=[_curve(*parts) for parts in sent["points"]],
            bars=[_curve(*parts) for parts in sent["bars"]],
            hlines=_flat(sent["hlines"], "f"),
            vlines=_flat(sent["vlines"], "fM"),
            images=[np.asarray(image, float) for image in sent["images"]],
            legend=msgspec.convert(sent["legend"], list[str]),
            **{word: msgspec.convert(sent[word], str) for word in words},
        )

    @property
    def is_empty(self) -> bool:
        """Whether no data are drawn."""
        return not (self.lines or self.points or self.bars or self.images)

    def has_line(self, y: ArrayLike, x: ArrayLike | None = None, tolerance: float = 0.0) -> bool:
        """Whether a line has these values in order, at these places if `x` is given."""
        return any(self._shows(line, x, y, tolerance) for line in self.lines)

    def has_points(self, x: ArrayLike, y: ArrayLike, tolerance: float = 0.0) -> bool:
        """Whether these points, in any order, make up one scatter or all of them together."""
        scatters = list(self.points)
        if len({scatter.x.dtype for scatter in scatters}) == 1:
            xs, ys = zip(*((scatter.x, scatter.y) for scatter in scatters), strict=True)
            scatters.append(Curve(np.concatenate(xs), np.concatenate(ys), ""))
        return any(self._shows(each, x, y, tolerance, any_order=True) for each in scatters)

    def has_bars(self, heights: Any, tolerance: float = 0.0) -> bool:
        """Whether a set of bars has these heights: in order, or by name for a dict or a series."""
        if not hasattr(heights, "items"):
            return any(self._shows(bars, None, heights, tolerance) for bars in self.bars)
        wanted = {str(name): height for name, height in heights.items()}
        return any(
            sorted(bars.names) == sorted(wanted)
            and self._shows(bars, None, [wanted[name] for name in bars.names], tolerance)
            for bars in self.bars
        )

    def _shows(
        self, curve: Curve, x: Any, y: Any, tolerance: float, any_order: bool = False
    ) -> bool:
        # A gap is not drawn, so it may have been kept or dropped.
        values = np.asarray(y, float).ravel()
        drawn, wanted = np.flatnonzero(~np.isnan(curve.y)), np.flatnonzero(~np.isnan(values))
        if len(drawn) != len(wanted):
            return False
        if x is not None:
            places = self._places(x)
            if places.dtype.kind != curve.x.dtype.kind:
                return False
            if any_order:
                drawn = drawn[np.lexsort((curve.y[drawn], curve.x[drawn]))]
                wanted = wanted[np.lexsort((values[wanted], places[wanted]))]
            if not _close(curve.x[drawn], places[wanted], 0):
                return False
        return _close(curve.y[drawn], values[wanted], tolerance)

    def _places(self, x: Any) -> Array:
        """The key's places in the form that the plot's have."""
        if np.asarray(x).dtype.kind in "biuf":
            return np.asarray(x, float).ravel()
        import pandas as pd

        dates: Any = pd.Index(x)
        dates = dates.to_timestamp() if hasattr(dates, "to_timestamp") else pd.DatetimeIndex(dates)
        if self.period:
            dates = dates.tz_localize(None).to_period(self.period).to_timestamp()
        return np.asarray(dates.tz_convert(None) if dates.tz else dates)


def _close(drawn: Array, key: Array, tolerance: float) -> bool:
    if key.dtype.kind == "M":
        return bool((abs(drawn - key) < np.timedelta64(1, "ms")).all())
    spread = np.ptp(key) if len(key) else 0
    return np.allclose(drawn, key, rtol=1e-6, atol=tolerance + INVISIBLE * spread)


def _flat(values: Any, kinds: str) -> Array:
    if not isinstance(values, np.ndarray) or values.ndim != 1 or values.dtype.kind not in kinds:
        raise ValueError("not a row of numbers")
    return values


def _curve(x: Any, y: Any, label: Any, names: Any = ()) -> Curve:
    if len(x) != len(y) or len(names) not in (0, len(y)):
        raise ValueError("the parts of a curve differ in length")
    return Curve(_flat(x, "fM"), _flat(y, "f"), str(label), tuple(map(str, names)))
