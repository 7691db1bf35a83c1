import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from gengap.report import figures, pictures
from gengap.report.frames import as_one_picture
from gengap.report.venues import Look
from rendering import render


def frame(slope, label="a line"):
    def plot(results, figure):
        figure.subplots().plot([0, 1], [0, slope], color="#123456", label=label)
        figure.legend(loc="outside lower center")

    return figures.draw(plot, None, Look(), part="lead")


def in_frame(picture, index):
    """The shapes that the page shows at one stop."""
    shown = ""
    for shape in picture["shapes"]:
        if not (own := re.fullmatch(r'<g style="display: var\(--frame-(\d+), none\)">(.*)</g>', shape)):
            shown += shape
        elif int(own[1]) == index:
            shown += own[2]
    return shown


def test_frames_share_their_axes_which_are_there_once():
    picture = as_one_picture([frame(1), frame(4, "a label of\ntwo lines"), frame(2)])
    lines = [re.search(r'd="M ([\d. ]+)"[^>]*#123456', in_frame(picture, index))[1] for index in range(3)]
    x0, y0, x1, y1 = np.array([line.split() for line in lines], dtype=float).T
    assert len({*x0}) == len({*y0}) == len({*x1}) == 1
    assert (y0 - y1) / (y0 - y1)[0] == pytest.approx([1, 4, 2], rel=0.01)
    assert "".join(picture["shapes"]).count(">0.4</text>") == 1


def test_frames_share_their_scale_of_colours():
    def heat_map(top):
        return figures.draw(lambda _, figure: figure.colorbar(figure.subplots().imshow([[0, top]])), None, Look())

    as_one_picture(frames := [heat_map(1), heat_map(5)])
    assert [frame.axes[0].images[0].get_clim() for frame in frames] == [(0, 5), (0, 5)]


def test_merging_keeps_each_frame_in_its_order():
    rng, blank = np.random.default_rng(0), {"width": 1, "height": 1, "least_type": None, "definitions": {}}
    for _ in range(200):
        frames = [[*rng.choice([*"abcd"], rng.integers(8))] for _ in range(3)]
        picture = pictures.merged([blank | {"shapes": shapes} for shapes in frames])
        assert [in_frame(picture, index) for index in range(3)] == [*map("".join, frames)]


def test_a_label_stays_text_and_an_exponent_is_no_label():
    label = '<script> style="a" href="#b" url(#c) &'

    def plot(results, figure: Figure):
        figure.subplots().set(xlabel=label, yscale="log", ylim=(1, 1000))

    picture = pictures.read(render(plot, None, formats=["svg"])[1]["svg"])
    placed = pictures.Gallery().place(picture)
    assert "&lt;script&gt; style=&quot;a&quot; href=&quot;#b&quot; url(#c) &amp;" in placed
    assert picture["least_type"] == 8
