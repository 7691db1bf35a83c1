"""From a function that plots to a figure in its style, and on to files that repeat byte for byte."""

import io
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

from matplotlib import rcParams

from gengap.experiments.drawing import in_one_column
from gengap.experiments.results import Results
from gengap.report import panels, shortcuts
from gengap.report.fitting import lay_out
from gengap.report.restacking import height_of_legends, restack
from gengap.report.style import PANEL_WIDTH, SLIDE_HEIGHT, parameters, styled
from gengap.report.styled_figure import StyledFigure
from gengap.report.venues import Look

# Inches that a page has for a figure over its caption.
TALLEST = 7.6
# Characters in one line of a title, for each inch of width and each point of type.
TITLE_WIDTH = 120
# A legend under one panel makes the figure higher once it has more than this share of the height.
LEGEND_SHARE = 0.12


def draw(
    plot: Callable[[Results, Any], Any],
    results: Results,
    look: Look,
    *,
    title: str = "",
    part: str = "",
    panel: str | None = None,
    edit: Callable[[StyledFigure, Results], Any] | None = None,
) -> StyledFigure:
    """The figure, with the caption that `plot` returns. It is still to be laid out."""
    one_panel = part == "lead" or panel is not None
    values = parameters(look, one_panel=one_panel)
    with styled(values), shortcuts.remembering_text():
        # A panel is taken from a figure that is not rearranged for a column, so that its letter stays the same.
        width, height = values["figure.figsize"]
        figure = StyledFigure.in_style(values, part, (PANEL_WIDTH if panel and part != "lead" else width, height))
        caption = plot(results, figure)
        if isinstance(caption, str) and caption:
            figure.caption = f"Panel ({panel}) of this figure: {caption}" if panel else caption
        if title:
            figure.suptitle(textwrap.fill(title, int(TITLE_WIDTH * width / values["font.size"])), parse_math=False)
        if not panel:
            _fit(figure, look, one_panel)
        if edit:
            edit(figure, results)
        if panel:
            panels.keep_only(figure, panel, (width, height))
            _fit(figure, look, one_panel)
    return figure


def sole_projection(plot: Callable[[Results, Any], Any], results: Results, look: Look) -> str | None:
    """The kind of axes that `plot` draws on, such as "polar", or None unless it draws a single panel."""
    with styled(values := parameters(look)), shortcuts.remembering_text():
        plot(results, figure := StyledFigure.in_style(values))
    found = [*figure.panels.values()]
    return found[0].name if len(found) == 1 and not figure.subfigs else None


def images(figure: StyledFigure, formats: Iterable[str]) -> dict[str, bytes]:
    """The figure in each format. It is laid out once for all of them, and is of no further use afterwards."""
    made = {}
    with figure.styled(), shortcuts.remembering_text(), shortcuts.subsetting_quickly():
        with shortcuts.laying_out(figure):
            lay_out(figure)
        for ending in sorted(formats, key="png".__ne__):
            figure.savefig(image := io.BytesIO(), format=ending)
            made[ending] = image.getvalue()
            shortcuts.fix_labels(figure)
    return {ending: made[ending] for ending in formats}


def _fit(figure: StyledFigure, look: Look, one_panel: bool) -> None:
    if one_panel:
        # On a slide, lines that were given a width of their own would be too faint beside the others.
        holders: list[Any] = [*figure.axes, *figure.legends]
        for line in (line for holder in holders for line in holder.get_lines()):
            line.set_linewidth(max(line.get_linewidth(), rcParams["lines.linewidth"] / 2))
        legends = height_of_legends(figure)
        figure.set_figheight(figure.get_figheight() + max(0, legends - LEGEND_SHARE * figure.get_figheight()))
    elif in_one_column(figure):
        restack(figure)
    figure.set_figheight(SLIDE_HEIGHT if look.venue == "slides" else min(figure.get_figheight(), TALLEST))
