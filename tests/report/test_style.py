import itertools
import logging

import matplotlib
import pytest
from matplotlib.font_manager import FontProperties, findfont

from gengap.experiments.drawing import panels, series
from gengap.report.style import SLIDE_HEIGHT, parameters
from gengap.report.venues import STYLES, Look
from rendering import render

# The text widths in the venues' own style files.
INCHES = {"default": 6.5, "neurips": 5.5, "icml": 6.75, "icml-column": 3.25, "iclr": 5.5, "jmlr": 6, "slides": 5.51}
INCHES |= {"aistats": 6.75, "aistats-column": 3.25, "colt": 6, "tmlr": 6.5}


def drawn(style, rows=1, columns=3, formats=()):
    """A figure with shared axes, a wide legend and long titles, and its files."""
    figures = []

    def plot(results, figure):
        figures.append(figure)
        grid = panels(figure, rows, columns, aspect=1.2, sharex=True, sharey=True)
        for index, axes in enumerate(grid):
            axes.plot([-1, 0, 1], [1e-3, 1, 2], **series(index, label=f"a series with a long name, x_{index} < 1"))
            axes.set(yscale="log", title="a title that is far too long for $a + b$ panels")
        for axes in grid[::columns]:
            axes.set_ylabel("risk")
        for axes in grid[-columns:]:
            axes.set_xlabel("size")
        figure.legend(loc="outside lower center", ncols=6)
        return "A caption."

    _, images = render(plot, None, formats=formats, style=style)
    return figures[0], images


@pytest.mark.parametrize("style", STYLES)
def test_a_style_has_its_venues_width_and_embeds_only_fonts_of_matplotlib(style, caplog):
    with caplog.at_level(logging.WARNING):
        figure, images = drawn(style, formats=["pdf"])
    assert not caplog.records
    assert figure.get_figwidth() == pytest.approx(INCHES[style], abs=0.01)
    assert b"/FontFile2" in images["pdf"]
    assert b"/Type3" not in images["pdf"]
    assert not parameters(Look(style)).get("text.usetex")
    for family in parameters(Look(style))["font.family"]:
        assert findfont(FontProperties(family=family), fallback_to_default=False).startswith(matplotlib.get_data_path())
    assert figure.legends[0].get_window_extent().width <= figure.bbox.width
    titles = [axes.title.get_window_extent() for axes in figure.axes]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(titles, 2))


@pytest.mark.parametrize(
    ("rows", "columns", "places"),
    [
        (1, 3, [(0, 0), (1, 0), (2, 0)]),
        (2, 2, [(0, 0), (1, 0), (2, 0), (3, 0)]),
        (2, 3, [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]),
    ],
)
def test_one_column_stacks_the_panels_and_labels_each(rows, columns, places):
    figure, _ = drawn("icml-column", rows, columns)
    specs = [axes.get_subplotspec() for axes in figure.axes]
    assert [(spec.rowspan.start, spec.colspan.start) for spec in specs] == places
    for axes in figure.axes:
        assert (axes.get_xlabel(), axes.get_ylabel()) == ("size", "risk")
        assert axes.get_xticklabels()
        assert axes.get_yticklabels()
        assert min(axes.bbox.size) / figure.dpi > 0.6


def test_a_tall_figure_fits_on_a_slide():
    assert drawn("slides", 2, 3)[0].get_figheight() == SLIDE_HEIGHT


def test_tick_labels_slant_only_where_they_would_touch():
    rows = []

    def plot(results, figure):
        rows.extend(panels(figure, 1, 2))
        for axes, label in zip(rows, ["a", "a long label"], strict=True):
            axes.set_xticks(range(8), [label] * 8)
        return ""

    render(plot, None)
    assert [axes.get_xticklabels()[0].get_rotation() for axes in rows] == [0, 45]


def test_computer_modern_is_spared_the_characters_that_it_misprints():
    figure, _ = drawn("jmlr")
    assert figure.axes[0].yaxis.label.get_fontname() == "cmr10"
    assert figure.legends[0].get_texts()[0].get_fontname() == "STIXGeneral"


def test_series_differ_without_their_colours():
    assert len({(series(index)["marker"], series(index)["linestyle"]) for index in range(28)}) == 28


def test_a_curve_of_one_point_is_visible():
    def picture(heights):
        def plot(results, figure):
            figure.subplots(subplot_kw={"xlim": (0, 3), "ylim": (0, 3)}).plot([1, 2], heights)
            return ""

        return render(plot, None, formats=["png"])[1]

    assert picture([1, None]) != picture([None, None])
