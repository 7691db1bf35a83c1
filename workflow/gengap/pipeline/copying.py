"""An experiment's files under a new name, with nothing in them that leads back to the original."""

import json
import re
from pathlib import Path

from gengap.home import PACKAGE
from gengap.pipeline import catalog
from gengap.pipeline.config.experiment import ExperimentConfig
from gengap.pipeline.config.reading import defaults_file
from gengap.pipeline.descriptions import DEFAULT_TOPIC, description_file

# What several of gengap's experiments share, such as `_grokking`, holds much of their drawing and is copied too.
_SHARED = re.compile(rb"\bgengap\.experiments\.(_\w+)")
_TOPIC = re.compile(rb"""(?m)^(topic: *|TOPIC *= *["'])\w+""")


def copied_files(asked: ExperimentConfig, new: str) -> dict[Path, bytes]:
    """The copy's defaults are the values in `asked`."""
    experiment = catalog.find(asked.experiment)
    home = Path(catalog.OWN, new)
    target = home.with_suffix(experiment.path.suffix)
    files = files_in(experiment.path, target)
    if experiment.is_ours:
        described = target / description_file(asked.experiment).relative_to(experiment.path)
        files[described] = _TOPIC.sub(rb"\g<1>" + DEFAULT_TOPIC.encode(), files[described], count=1)

    # Beside one file, the shared parts get a folder whose underscore says that it is no experiment.
    parts = home.with_name(f"_{new}") if experiment.is_one_file else home
    waiting, shared = [*files.values()] * experiment.is_ours, set[str]()
    while waiting:
        for name in {found.decode() for found in _SHARED.findall(waiting.pop())} - shared:
            shared.add(name)
            source = next(filter(Path.exists, (PACKAGE / catalog.OWN / f"{name}{end}" for end in (".py", ""))))
            files |= (more := files_in(source, parts / source.name))
            waiting += more.values()

    prefix = "gengap." * experiment.is_ours + catalog.OWN
    modules = {experiment.path.stem: home} | {name: parts / name for name in shared}
    old = re.compile(rf"(?<![\w.]){re.escape(prefix)}\.({'|'.join(modules)})\b".encode())
    for path in [path for path in files if path.suffix == ".py"]:
        files[path] = old.sub(lambda found: ".".join(modules[found[1].decode()].parts).encode(), files[path])
    return files | {defaults_file(target): _defaults(asked)}


def files_in(source: Path, target: Path) -> dict[Path, bytes]:
    paths = [source] if source.is_file() else sorted(filter(Path.is_file, source.rglob("*")))
    kept = (path for path in paths if "__pycache__" not in path.parts and path.name != "__main__.py")
    return {target / path.relative_to(source): path.read_bytes() for path in kept}


def _defaults(asked: ExperimentConfig) -> bytes:
    """Only what the code does not say itself, so that an edit to a default in `Settings` has its effect."""
    fields = catalog.settings_class(asked.experiment).model_fields
    block = asked.as_config()["experiments"][asked.experiment]
    in_code: dict[str, object] = {name: field.default for name, field in fields.items()} | {"sweep": {}}
    differing = {name: value for name, value in block.items() if name not in in_code or value != in_code[name]}
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in differing.items())
    return "".join(["# This experiment's defaults. A block in a config is laid over them.\n", *lines]).encode()
