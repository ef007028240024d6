"""Plots as data."""

import matplotlib
import numpy as np
import pandas as pd
import pytest

from psetkit.marking import Wrong

matplotlib.use("agg")
import matplotlib.pyplot as plt

Y = [1.0, 4.0, 2.5]


@pytest.fixture
def drawing(notebook):
    yield lambda code: notebook(f"import matplotlib.pyplot as plt, pandas as pd\n{code}").student
    plt.close("all")


@pytest.mark.parametrize(
    "body",
    [
        "plt.plot(s)",
        "return plt.plot(s.index, s.values, 'o-')",
        "plt.plot(s); plt.close()",
        "return s.plot()",
        "s.plot(x_compat=True)",
        "figure, axes = plt.subplots(2); axes[1].plot(s); return figure, axes",
        "figure = plt.Figure(); figure.add_subplot().plot(s); return figure",
    ],
)
@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2020-01-31", periods=3, freq="ME"),
        pd.date_range("2020-01-02", periods=3, freq="B"),
        pd.date_range("2020-01-02", periods=3, freq="h", tz="Asia/Tokyo"),
        pd.to_datetime(["2020-01-02", "2020-01-09", "2020-03-01"]),
    ],
    ids=["months", "business days", "zoned", "irregular"],
)
def test_a_dated_line_is_found_however_it_is_drawn(drawing, body, dates):
    plot = drawing(f"def draw(s): {body}").plot("draw", pd.Series(Y, dates))
    assert plot.has_line(Y) and plot.has_line(Y, dates)
    assert not plot.has_line(Y[::-1]) and not plot.has_line(Y, dates + pd.Timedelta(days=70))


def test_words_scales_and_reference_lines_are_read(drawing):
    plot = drawing(
        "figure, ax = plt.subplots()\n"
        "ax.semilogy([0, 1, 2, 3], [np.nan, 1, 4, 2.5], label='wealth')\n"
        "ax.axhline(2); ax.axvline(1); ax.hlines(3, 0, 1); ax.legend()\n"
        "ax.set(xlabel='month', ylabel='dollars'); figure.suptitle('Growth'); plt.close()"
    ).plot("figure")
    assert (plot.title, plot.xlabel, plot.ylabel) == ("Growth", "month", "dollars")
    assert (plot.xscale, plot.yscale, plot.legend) == ("linear", "log", ["wealth"])
    assert (list(plot.hlines), list(plot.vlines), len(plot.lines)) == ([2, 3], [1], 1)
    assert plot.has_line(Y, [1, 2, 3]) and plot.lines[0].label == "wealth"


@pytest.mark.parametrize(
    "body",
    [
        "plt.colorbar(plt.scatter(x, y, c=y))",
        "plt.plot(x[::-1], y[::-1], 'o')",
        "[plt.scatter(*point) for point in zip(x, y)]",
    ],
)
def test_points_are_found_in_any_order(drawing, body):
    plot = drawing(f"def draw(x, y): {body}").plot("draw", [3, 1, 2], Y)
    assert plot.has_points([3, 1, 2], Y) and not plot.has_points([1, 2, 3], Y)


@pytest.mark.parametrize("body", ["plt.bar(s.index, s)", "s.plot.barh()", "s[::-1].plot.bar()"])
def test_bars_are_found_by_name(drawing, body):
    heights = pd.Series(Y, list("abc"))
    plot = drawing(f"def draw(s): {body}").plot("draw", heights)
    assert plot.has_bars(heights) and not plot.has_bars(dict(zip("cba", Y, strict=True)))


def test_a_function_can_be_given_the_axes(drawing):
    student = drawing("def draw(values, ax): ax.hist(values, 2)")
    axes = student.make("matplotlib.pyplot.subplot")
    assert student.plot("draw", [1, 1, 5], ax=axes).has_bars([2, 1])
    assert student.plot(axes).has_bars([2, 1])


def test_each_panel_is_read(drawing):
    student = drawing("_, axes = plt.subplots(2)\naxes[0].plot([1])\naxes[1].imshow(np.eye(2))")
    np.testing.assert_array_equal(student.plots("axes")[1].images, [np.eye(2)])
    with pytest.raises(Wrong, match="2 sets of axes"):
        student.plot("axes")


@pytest.mark.parametrize("answer", ["3", "lambda: None", "plt.figure()"])
def test_what_is_no_plot_is_the_students_mistake(drawing, answer):
    with pytest.raises(Wrong, match="no matplotlib plot"):
        drawing(f"picture = {answer}").plot("picture")
