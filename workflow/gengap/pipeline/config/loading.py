"""From config layers to each experiment's validated settings, or a refusal before any job starts."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, field_validator

from gengap.experiments.settings import Count, Integer
from gengap.pipeline import catalog
from gengap.pipeline.catalog import settings_class
from gengap.pipeline.config.experiment import ExperimentConfig
from gengap.pipeline.config.layers import config_keys, key_of, merge
from gengap.pipeline.config.looks import figure_blocks, read_style
from gengap.pipeline.config.reading import DEFAULTS, defaults_file, project_layers, read_layer
from gengap.pipeline.config.validation import as_json, require_known, validate
from gengap.pipeline.descriptions import describe, description_file
from gengap.pipeline.errors import CodeError, ConfigError, locating_mistakes
from gengap.pipeline.identity.own_code import importing_own_code, look_afresh
from gengap.report.venues import Look

MAX_CELLS = 10_000
# Each point of a sweep may get figures of its own.
MAX_SWEEP_POINTS = 200
# Experiments and topics are rules too.
OTHER_RULES = ["all", "archive", "claims", "output_file", "report", "slides", "verify"]
NAME = r"(?a)[A-Za-z]\w*"


class _TopLevel(BaseModel):
    output: Annotated[str, Field(min_length=1)]
    data_dir: Annotated[str, Field(min_length=1)]
    seed: Annotated[Integer, Field(ge=0)]
    only: list[str]
    style: str | list[str]

    @field_validator("only", mode="before")
    @classmethod
    def _one_name_or_none(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else [] if value is None else value

    @field_validator("output")
    @classmethod
    def _usable_folder(cls, value: str) -> str:
        if {"{", "}"} & set(value):
            raise ValueError("should hold no braces, which Snakemake reads as wildcards")
        if Path(value).expanduser().is_file():
            raise ValueError("should be a folder, but is a file")
        return value


class _Repeats(BaseModel):
    repeats: Count


class Config:
    """The defaults, then the project's gengap.yaml, then the given layers.

    Each block that the user wrote is checked at once, chosen or not, unless `checking` names the experiments to check.
    Any other is checked when it is first needed.
    """

    def __init__(self, layers: Iterable[Mapping[str, Any]] = (), checking: Iterable[str] | None = None) -> None:
        look_afresh()
        defaults, project = read_layer(DEFAULTS), project_layers()
        given = [*project, *layers]
        defaults["experiments"] = {
            name: block for name, block in defaults["experiments"].items() if name not in catalog.own()
        }
        files = {name: defaults_file(experiment.path) for name, experiment in catalog.own().items()}
        defaults["experiments"] |= {name: read_layer(file) for name, file in files.items() if file.is_file()}
        keys = [*_TopLevel.model_fields, "experiments", "figures", "provenance"]
        merged, self._standing = merge([defaults, *given], keys), (defaults, project, keys)
        top = validate(_TopLevel, merged, "", also=[*keys[-3:], *(config_keys() if merged.keys() - keys else [])])
        self.output, self.data_dir = Path(top.output).expanduser(), Path(top.data_dir).expanduser()
        self.seed, self._look = top.seed, read_style(top.style)

        self._blocks: dict[str, dict[str, Any]] = merged["experiments"]
        self._found = [name for name in catalog.own() if name not in self._blocks and re.fullmatch(NAME, name)]
        self._checked: dict[str, ExperimentConfig] = {}
        self.names = [*self._blocks, *self._found]
        self.topics = _topics(self.names)
        for name in top.only:
            self.require_experiment(name, "only", also=self.topics)
        self._only, self._figures = set(top.only), figure_blocks(given)
        for name in self._figures:
            self.require_experiment(name, "figures")
        for name in merge(given, keys)["experiments"] if checking is None else checking:
            self.experiment(name)

    @property
    def chosen(self) -> list[str]:
        """What the report covers."""
        wanted = [name for name in self.names if not self._only or {name, describe(name).topic} & self._only]
        return [name for name in wanted if name in self._only or self.can_run(name)]

    def can_run(self, name: str) -> bool:
        """False for an experiment that has neither a block nor a default for every setting."""
        with locating_mistakes():
            fields = settings_class(name).model_fields.values() if name in self._found else ()
        return not any(field.is_required() for field in fields)

    def before_keywords(self) -> list[dict[str, Any]]:
        """The merged config as `gengap.run` finds it before any keyword: in an empty folder, and in this one."""
        (defaults, project, keys), named = self._standing, {"experiments": dict.fromkeys(self.names)}
        return [merge([defaults, *layers, named], keys) for layers in ([], project)]

    def look(self, name: str) -> Look:
        return replace(self._look, **self._figures.get(name, {}))

    def require_experiment(self, name: str, where: str, also: Collection[str] = ()) -> None:
        if name not in [*self.names, *also]:
            _explain_absence(name)
            require_known(name, [*self.names, *also], where, "experiment or topic" if also else "experiment")

    def experiment(self, name: str, needed_by: tuple[str, ...] = ()) -> ExperimentConfig:
        if name not in self._checked:
            with importing_own_code(), locating_mistakes():
                asked = _validated(name, self.seed, self._blocks.get(name, {"sweep": {}}))
            if source := settings_class(name).builds_on:
                others = [other for other in self.names if other not in (name, *needed_by)]
                require_known(source, others, f"{key_of(name)} builds on another", "experiment")
                asked = asked.building_on(self.experiment(source, (name, *needed_by)))
                _check_sweep_size(name, asked.sweep)
            self._checked[name] = asked
        return self._checked[name]


def check_cell_count(experiments: Iterable[ExperimentConfig]) -> None:
    cells = {asked.experiment: asked.repeats * len(asked.points()) for asked in experiments}
    if (total := sum(cells.values())) > MAX_CELLS:
        most = max(cells, key=cells.__getitem__)
        raise ConfigError(
            f"the config asks for {total:,} cells, {cells[most]:,} of them for {key_of(most)} "
            f"(repeats times sweep points): the limit is {MAX_CELLS:,}"
        )


def _explain_absence(name: str) -> None:
    """For a name that is no experiment, although the project has a file or folder of that name."""
    path = Path(catalog.OWN, name)
    if name in catalog.own():
        raise CodeError(catalog.own()[name].path, ": its name should consist of letters, digits and underscores")
    if (file := Path(f"{path}.py")).is_file():
        raise CodeError(file, ": an experiment should define `compute(settings, rng)`")
    if name and path.is_dir():
        raise CodeError(path, ": an experiment needs a compute.py that defines `compute(settings, rng)`")


def names_a_rule(name: str, experiments: list[str]) -> bool:
    """Whether gengap needs this name for a rule of its own, or for one that serves another experiment."""
    return name in OTHER_RULES or (name.endswith(("_cell", "_data")) and name[:-5] in experiments)


def _topics(names: list[str]) -> dict[str, list[str]]:
    """The experiments of each topic, once each is known to exist and to have a name of its own."""
    known = [*catalog.built_in(), *catalog.own()]
    topics: dict[str, list[str]] = {}
    for name in names:
        if catalog.original(name) not in known:
            _explain_absence(name)
            require_known(catalog.original(name), known, "experiments", "experiment")
        if not re.fullmatch(rf"{NAME}(-\w[\w-]*)?", name):
            raise ConfigError(f"{key_of(name)}: a name should consist of letters, digits and underscores")
        if names_a_rule(name, names):
            raise CodeError(catalog.find(name).path, ": gengap has a rule of that name, so rename this experiment")
        topics.setdefault(describe(name).topic, []).append(name)
    for topic in topics.keys() & OTHER_RULES:
        raise CodeError(description_file(topics[topic][0]), f": {topic} cannot be a topic, since it names a rule")
    # As a target, a name means the experiment before the topic.
    return {topic: members for topic, members in topics.items() if topic not in names}


def _validated(name: str, seed: int, block: dict[str, Any]) -> ExperimentConfig:
    model, prefix, sweep = settings_class(name), f"{key_of(name)}.", block["sweep"]
    if reserved := {"repeat", "repeats", "sweep"} & model.model_fields.keys():
        raise CodeError(
            catalog.find(name).file("settings"), f": gengap uses the name {min(reserved)}, so rename that setting"
        )
    repeats = validate(_Repeats, {"repeats": block.get("repeats", 1)}, prefix).repeats
    for setting, values in sweep.items():
        where = f"{prefix}sweep.{setting} = {values!r:.80}"
        require_known(setting, model.model_fields, where, "setting")
        if not isinstance(values, list) or not values:
            raise ConfigError(f"{where}: should be a list of one or more values")
    _check_sweep_size(name, sweep)
    points = [
        as_json(validate(model, point, prefix, also=["repeats", "sweep"]))
        for point in ExperimentConfig(name, seed, repeats, block, sweep).points()
    ]
    # The model's order and validated values, so that two spellings of one sweep give the same files.
    swept: dict[str, list[Any]] = {setting: [] for setting in model.model_fields if setting in sweep}
    for setting, values in swept.items():
        for point in points:
            if point[setting] not in values:
                values.append(point[setting])
        if len(values) < len(sweep[setting]):
            raise ConfigError(f"{prefix}sweep.{setting} = {sweep[setting]!r:.80}: should not repeat a value")
    fixed = {setting: value for setting, value in points[0].items() if setting not in swept}
    return ExperimentConfig(name, int(seed), int(repeats), fixed, swept)


def _check_sweep_size(name: str, sweep: dict[str, list[Any]]) -> None:
    if (count := math.prod(map(len, sweep.values()))) > MAX_SWEEP_POINTS:
        raise ConfigError(f"{key_of(name)}.sweep has {count:,} points: the limit is {MAX_SWEEP_POINTS}")
