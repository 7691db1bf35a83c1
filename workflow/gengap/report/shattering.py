"""A picture of every labeling of a user's points."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from gengap.capacity.labelings import binary_rows
from gengap.experiments._labelings import draw_tiles, tile_centres
from gengap.report.style import PANEL_WIDTH, parameters, styled
from gengap.report.styled_figure import StyledFigure
from gengap.report.venues import Look

if TYPE_CHECKING:
    from gengap.capacity import Shattering

MOST_POINTS = 7


def draw(result: "Shattering", axes: Axes | None) -> StyledFigure | Axes:
    size, dimension = result.points.shape
    if not (1 <= size <= MOST_POINTS and dimension <= 2):
        raise ValueError(
            f"a picture has room for 1 to {MOST_POINTS} points on a line or in the plane, not {size} in dimension "
            f"{dimension}. `failures()` lists the labelings that no member gives."
        )
    columns = 2 ** -(-size // 2)
    if axes is not None:
        _tiles(result, axes, columns)
        return axes
    width = max(PANEL_WIDTH, 0.7 * columns)
    with styled(values := parameters(Look(), one_panel=True)):
        figure = StyledFigure.in_style(values, inches=(width, width * 2**size / columns**2 + 0.4))
        _tiles(result, figure.subplots(), columns)
        figure.legend(loc="outside lower center", ncols=3)
    figure.caption = f"{result.summary} Each tile is one labeling."
    return figure.for_user()


def _tiles(result: "Shattering", axes: Axes, columns: int) -> None:
    size, dimension = result.points.shape
    points = np.pad(result.points.astype(float), [(0, 0), (0, 2 - dimension)])
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    signs = binary_rows(np.arange(2**size), size)
    realized = (signs[:, None] == result.labelings).all(axis=2).any(axis=1)
    centres = tile_centres(2**size, columns)
    draw_tiles(axes, 1.1 * points / (abs(points).max() or 1), signs, realized, centres, "impossible")
