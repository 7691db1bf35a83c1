"""Running the interpreting part of an experiment: its figures, tables, claims and headline numbers."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from pandas import DataFrame

from gengap._support.progress import progress
from gengap.experiments.claims import Claim
from gengap.experiments.evidence import number
from gengap.experiments.results import Results, Table, literal
from gengap.experiments.teaching import Exercise, Slider
from gengap.pipeline.catalog import find
from gengap.pipeline.config.experiment import ExperimentConfig
from gengap.pipeline.descriptions import describe
from gengap.pipeline.errors import CodeError
from gengap.pipeline.planning import layout
from gengap.pipeline.results import naming, sliders
from gengap.pipeline.results.drawings import LEAD, Drawings, Published
from gengap.pipeline.results.gather import Gathered
from gengap.pipeline.results.points import by_point
from gengap.report.markup import latex_table
from gengap.report.venues import Look

# An experiment that neither draws nor tabulates shows this many rows of its data.
ROWS_SHOWN = 12


class Drawn(NamedTuple):
    """A finished figure, for an experiment's own page."""

    svg: bytes
    caption: str


@dataclass(frozen=True)
class Interpretation:
    """What an experiment makes of the results at one point of its sweep. Each of its parts is optional."""

    name: str
    title: str
    module: ModuleType | None
    point: dict[str, Any]
    results: Results
    repeats: int

    @property
    def where(self) -> str:
        return f" At {literal(naming.label(self.point))}." if self.point else ""

    def stem(self, part: str = "") -> str:
        return layout.stem(self.name, part, naming.file_suffix(self.point))

    def tables(self) -> list[Table]:
        if not any(map(self._member, ["tables", "plot", "lead", "FURTHER_PLOTS"])):
            data = self.results.data
            return [
                Table("The first measurements." if len(data) > ROWS_SHOWN else "The measurements.", data[:ROWS_SHOWN])
            ]
        made = self._made("tables", (Table, DataFrame), "Tables or DataFrames")
        tables = [table if isinstance(table, Table) else _as_table(table) for table in made]
        if len({table.part for table in tables}) < len(tables):
            raise self._mistake("two tables would have one file name. Give each further Table a `part` of its own.")
        return tables

    def claims(self) -> list[dict[str, str]]:
        return [
            {
                "claim": claim.sentence + self.where,
                "kind": claim.kind,
                "expected": claim.expected,
                **claim.evidence.in_words(self.repeats),
                "correction": claim.correction,
                "shown_in": claim.shown_in,
            }
            for claim in self._made("claims", (Claim,), "Claims")
            if claim.applies_despite(self.own_parts())
        ]

    def own_parts(self) -> dict[str, Any]:
        """Where the user has replaced the set-up, except in settings whose values the experiment tells apart itself."""
        parts = self.results.settings.own_parts() | (self.results.source.own_parts() if self.results.source else {})
        return {name: part for name, part in parts.items() if name not in self._member("COMPARES", ())}

    def numbers(self) -> dict[str, Any]:
        numbers = self._member("numbers", lambda results: {})(self.results)
        if not hasattr(numbers, "items"):
            raise self._mistake(f"`numbers` should return a dict, but returned {numbers!r:.80}")
        return {str(key): value for key, value in numbers.items()}

    def publish(self, figures: list[dict[str, Any]], files: dict[str, bytes]) -> dict[str, Any]:
        """Add the tables and pages to `files`, which holds the figures, and return all that the report needs."""
        tables, label = [], naming.label(self.point)
        drawn = {
            figure["part"]: Drawn(files[layout.figure(figure["stem"], "svg")], figure["caption"])
            for figure in figures
            if not figure["panel"]
        }
        figures = [figure | {"caption": figure["caption"] + self.where} for figure in figures]
        made = self._member("page", lambda results, figures: {})(self.results, drawn)
        pages = {layout.page(self.stem(), file): content for file, content in made.items()}
        files |= pages
        for table in self.tables():
            header = [str(column) for column in table.frame.columns]
            rows = [[_as_shown(value) for value in row] for row in table.frame.itertuples(index=False)]
            tables.append({"caption": table.caption + self.where, "header": header, "rows": rows})
            files[layout.table(self.stem(table.part))] = latex_table(table.caption + self.where, header, rows).encode()
        suffix = naming.macro_suffix(self.point)
        return {
            "label": literal(label),
            "figures": figures,
            "pages": [file for file in pages if file.endswith(".html")],
            "tables": tables,
            "claims": self.claims(),
            "numbers": {f"{self.name}_{key}{suffix}": _as_shown(value) for key, value in self.numbers().items()},
        }

    def to_try(self, drawings: Drawings) -> dict[str, Any]:
        """The sliders and exercises of the experiment's section."""
        teaching = replace(self, module=(module := find(self.name).module("teaching")))
        # In an experiment of one file, a table or a list may happen to have one of these names.
        declared, exercises = (
            teaching._made(name, (kind,), f"{kind.__name__}s") if callable(getattr(module, name, None)) else []
            for name, kind in {"sliders": Slider, "exercises": Exercise}.items()
        )
        declared = [slider for slider in declared if len(slider.values) > 1]
        return {
            "sliders": [
                *sliders.of_sweep(drawings),
                *(sliders.declared(slider, drawings, self.results, self.where) for slider in declared),
            ],
            "exercises": [{"question": one.question + self.where, "answer": one.answer} for one in exercises],
        }

    def _member(self, name: str, default: Any = None) -> Any:
        return getattr(self.module, name, default)

    def _made(self, function: str, kinds: tuple[type, ...], wording: str) -> list[Any]:
        """What the function returns or yields, whether that is one thing or several."""
        made = self._member(function, lambda results: [])(self.results)
        listed = (
            [] if made is None else [*made] if isinstance(made, Iterable) and not isinstance(made, kinds) else [made]
        )
        if wrong := [thing for thing in listed if not isinstance(thing, kinds)]:
            raise self._mistake(f"`{function}` should yield {wording}, but gave {wrong[0]!r:.80}")
        return listed

    def _mistake(self, problem: str) -> CodeError:
        return CodeError(self._member("__file__"), f": {problem}")


def interpretations(asked: ExperimentConfig, tables: Mapping[str, Gathered]) -> list[Interpretation]:
    name = asked.experiment
    compares = getattr(module := find(name).module("interpret"), "COMPARES", ())
    points = by_point(asked, tables, [compares] if isinstance(compares, str) else compares)
    title = describe(name).title
    return [Interpretation(name, title, module, point, results, asked.repeats) for point, results in points]


def in_turn(tasks: list[Callable[[], Any]]) -> list[Any]:
    return [task() for task in progress(tasks, "figures")]


def interpret(
    asked: ExperimentConfig, tables: Mapping[str, Gathered], look: Look | None = None, draw_all: Callable = in_turn
) -> dict[str, bytes]:
    """The files made from an experiment's tables. One of them, its findings, is what the report reads.

    The lead figure belongs to all points of a sweep. It is listed first among the figures of the first point,
    which also has the sliders and exercises.
    """
    first, *_ = points = interpretations(asked, tables)
    drawings = Drawings(asked, tables, first.module, look or Look())

    def draw_lead() -> list[Published]:
        # An overlay changes whenever the sweep gains a value. Only a `lead` asks for such a file, and no `plot` does.
        is_wanted = drawings.has_lead and (hasattr(first.module, LEAD) or not first.point)
        return drawings.publish(LEAD, {}) if is_wanted else []

    tasks = [partial(drawings.publish, part, point.point) for point in points for part in drawings.plots]
    *drawn, lead, to_try = draw_all([*tasks, draw_lead, partial(first.to_try, drawings)])
    files = {name: image for figures in [*drawn, lead] for figure in figures for name, image in figure.files.items()}
    by_part = iter(drawn)
    findings = [
        point.publish([figure.entry for _ in drawings.plots for figure in next(by_part)], files) for point in points
    ]
    findings[0]["figures"][:0] = [figure.entry for figure in lead]
    findings[0] |= to_try
    return files | {layout.findings(asked.experiment): json.dumps(findings, indent=1).encode()}


def _as_table(frame: DataFrame) -> Table:
    return Table("", frame.reset_index() if any(frame.index.names) else frame)


def _as_shown(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        return "n/a" if value is None or value != value else number(value)
    except (TypeError, ValueError):
        return literal(value)
