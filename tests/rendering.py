from gengap.report.figures import draw, images
from gengap.report.venues import Look


def render(plot, results, *, formats=(), style="default"):
    """The caption, and the figure in each format."""
    figure = draw(plot, results, Look(style))
    return figure.caption, images(figure, formats)
