"""An experiment's figures, by their part and their point of the sweep."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from types import ModuleType
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from gengap.experiments.results import Results, literal
from gengap.experiments.settings import Function
from gengap.pipeline.config.experiment import ExperimentConfig, as_text, public_name
from gengap.pipeline.descriptions import describe
from gengap.pipeline.errors import CodeError, ConfigError
from gengap.pipeline.planning import layout
from gengap.pipeline.results import naming
from gengap.pipeline.results.gather import Gathered
from gengap.pipeline.results.points import as_column, by_point
from gengap.report import figures
from gengap.report.alt_text import described
from gengap.report.overlay import SweepPoint, draw_lead
from gengap.report.panels import NoSuchPanel
from gengap.report.styled_figure import StyledFigure
from gengap.report.venues import Look

LEAD = "lead"
Point = dict[str, Any]


class Published(NamedTuple):
    """What the report needs to know of a figure, and its files."""

    entry: dict[str, Any]
    files: dict[str, bytes]


class Drawings:
    """Each takes some of the swept settings' values, and shows all the results that have those."""

    def __init__(
        self, asked: ExperimentConfig, tables: Mapping[str, Gathered], module: ModuleType | None, look: Look
    ) -> None:
        self.name, self.look, self.sweep = asked.experiment, look, asked.sweep
        self._title, self._lead = describe(self.name).title, getattr(module, "lead", None)
        plots = {"": getattr(module, "plot", None), **getattr(module, "FURTHER_PLOTS", {})}
        self.plots: dict[str, Callable] = {part: plot for part, plot in plots.items() if plot and part != LEAD}
        if plots.get(LEAD):
            raise CodeError(getattr(module, "__file__", ""), ': "lead" names the lead figure, so rename that part')
        self.compares = _names(getattr(module, "COMPARES", ()))
        # A `plot` that stands in for `lead` tells its compared settings apart as it always does.
        self._lead_compares = _names(getattr(module, "LEAD_COMPARES", ())) if self._lead else self.compares
        self._cases = [*by_point(asked, tables, [*self.compares, *self._lead_compares], split=[*asked.sweep])]
        # Where a compared setting is swept, `plot` gets the rows in the order in which the claims do.
        points = by_point(asked, tables, self.compares) if asked.sweep.keys() & self.compares else self._cases
        self._points = {naming.file_suffix(point): results for point, results in points}
        for part in {panel.rpartition(".")[0] for panel in look.panels} - self.plots.keys():
            raise ConfigError(f"figures.{self.name}.panels: {self.no_such_part(part)}")

    @property
    def has_lead(self) -> bool:
        return bool(self._lead or self._projection)

    def no_such_part(self, part: str) -> str:
        parts = ", ".join(map(repr, [*[LEAD] * self.has_lead, *filter(None, self.plots)]))
        known = f" Its parts are {parts}." if parts else ""
        if part == LEAD and "" in self.plots:
            return f"{self.name} has no lead figure, since it has no `lead` and its `plot` draws several panels.{known}"
        return f"{self.name} has no {f'figure named {part!r}' if part else 'main figure'}.{known}"

    def draw(
        self,
        part: str,
        point: Point,
        panel: str | None = None,
        look: Look | None = None,
        edit: Callable | None = None,
        *,
        titled: bool = True,
    ) -> StyledFigure:
        """The figure before it is laid out."""
        plot = partial(self._draw_lead, point) if part == LEAD else self.plots[part]
        results, title = self._results(point), naming.label(point) * titled
        figure = figures.draw(plot, results, look or self.look, title=title, part=part, panel=panel, edit=edit)
        figure.caption = figure.caption or f"{self._title}."
        parts = results.settings.own_parts() | (results.source.own_parts() if results.source else {})
        named = {setting.rpartition(".")[2] for setting in self.sweep} | {*self.compares * (part != LEAD)}
        for setting, value in parts.items():
            if setting not in named and literal(value) not in figure.caption:
                figure.caption += f" With {setting} = {literal(value)}."
        return figure

    def frame(self, point: Point) -> StyledFigure:
        """The lead figure, or else the first, at one stop of the sweep's sliders. Those name the point."""
        return self.draw(LEAD if self.has_lead else next(iter(self.plots)), point, edit=self._edit, titled=False)

    def one_panel(self, draw: Callable[[Axes], Any], results: Results) -> StyledFigure:
        """In the manner of a lead figure, with its legend below."""

        def plot(results: Results, figure: StyledFigure) -> str:
            return draw_lead(lambda _, axes: draw(axes), [SweepPoint({}, results)], figure, f"{self._title}.")

        return figures.draw(plot, results, self.look, part=LEAD)

    def publish(self, part: str, point: Point) -> list[Published]:
        """A figure, and those of its panels that the config asks for."""
        published = []
        asked = [panel.rpartition(".") for panel in self.look.panels]
        for panel in dict.fromkeys([None, *(letter for of, _, letter in asked if of == part)]):
            try:
                figure = self.draw(part, point, panel, edit=self._edit)
            except NoSuchPanel as error:
                raise ConfigError(f"figures.{self.name}.panels: {error}") from None
            stem = layout.stem(self.name, part, f"panel-{panel}" if panel else "", naming.file_suffix(point))
            images = figures.images(figure, layout.FIGURE_FORMATS)
            files = {layout.figure(stem, ending): image for ending, image in images.items()}
            entry = {"stem": stem, "part": part, "panel": panel, "caption": figure.caption, "alt": described(figure)}
            sizes = {"inches": float(figure.get_figwidth()), "boxes": _boxes(figure)}
            published.append(Published(entry | sizes, files))
        return published

    @cached_property
    def _edit(self) -> Callable | None:
        return Function(self.look.edit).load() if self.look.edit else None

    @cached_property
    def _projection(self) -> str | None:
        """That of the one panel of `plot`, if it has just one."""
        first = {setting: values[0] for setting, values in self.sweep.items() if setting not in self.compares}
        return figures.sole_projection(self.plots[""], self._results(first), self.look) if "" in self.plots else None

    def _draw_lead(self, point: Point, results: Results, figure: StyledFigure) -> str:
        apart = [setting for setting in self.sweep if setting not in self._lead_compares and setting not in point]
        groups: dict[str, list[tuple[Point, Results]]] = {}
        for case in self._cases_at(point):
            groups.setdefault(as_text([case[0][setting] for setting in apart]), []).append(case)
        cases = [
            SweepPoint({spoken(setting): shown(group[0][0][setting]) for setting in apart}, _joined(group))
            for group in groups.values()
        ]

        def through_plot(results: Results, axes: Axes) -> Any:
            with figure.lending(axes):
                return self.plots[""](results, figure)

        projection = None if self._lead else self._projection
        return draw_lead(self._lead or through_plot, cases, figure, f"{self._title}.", projection)

    def _cases_at(self, point: Point) -> list[tuple[Point, Results]]:
        return [case for case in self._cases if point.items() <= case[0].items()]

    def _results(self, point: Point) -> Results:
        return self._points.get(naming.file_suffix(point)) or _joined(self._cases_at(point))


def _boxes(figure: StyledFigure) -> dict[str, list[float]]:
    """The left, bottom, width and height of each panel, as shares of the figure's."""
    boxes = {letter: axes.bbox.transformed(figure.transFigure.inverted()) for letter, axes in figure.panels.items()}
    return {letter: [round(float(share), 3) for share in box.bounds] for letter, box in boxes.items()}


def _joined(cases: list[tuple[Point, Results]]) -> Results:
    """The settings that differ become columns, and `settings` has their first values."""
    (start, first), *others = cases
    if not others:
        return first
    varied = [setting for setting in start if any(point[setting] != start[setting] for point, _ in others)]
    columns = [{setting: as_column(point[setting]) for setting in varied} for point, _ in cases]
    tables = {}
    for table in first.tables:
        frames = [results.tables[table].assign(**own) for (_, results), own in zip(cases, columns, strict=True)]
        tables[table] = pd.concat(frames, ignore_index=True)
    return Results(first.settings, tables, first.source)


def _names(names: Any) -> list[str]:
    return [names] if isinstance(names, str) else [*names]


def spoken(setting: str) -> str:
    return setting.replace("_", " ").replace(".", ": ")


def shown(value: Any) -> str:
    """
    >>> shown({"file": "/home/ada/wine.csv", "target": "quality"}), shown([1, 2.0]), shown(1e-05)
    ('wine.csv, quality', '[1, 2]', '1e-05')
    """
    if isinstance(value, dict):
        return ", ".join(shown(inner) for inner in value.values() if inner not in (None, []))
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    return public_name(value) if isinstance(value, str) else as_text(value).removesuffix(".0")
