"""`gengap run`: the workflow, in the working folder."""

import argparse
import os
import re
import sys
from pathlib import Path

from gengap._support.threads import processors
from gengap.home import HOME, SNAKEFILE

DESCRIPTION = """\
Run the workflow in this folder. Its config is the defaults, then gengap.yaml if there is one, then each --configfile,
then --config. A TARGET is an experiment, a topic, `slides`, `verify` or `archive`; name it before any option.
config/smoke.yaml, config/paper.yaml and profiles/slurm come with gengap, and can be named in any folder.
With any other option, such as --profile or --dry-run, Snakemake runs the same jobs: see `snakemake --help`."""


def main(arguments: list[str]) -> int:
    arguments = [*map(shipped_if_absent, arguments)]
    options, others = _parser().parse_known_intermixed_args(arguments)
    resources = dict(entry.partition("=")[::2] for entry in options.resources)
    has_profile = "SNAKEMAKE_PROFILE" in os.environ or (Path("profiles/default").is_dir() and Path.cwd() != HOME)
    understood = all(
        name in ("mem_mb", "gpu", "processors") and amount.isdecimal() for name, amount in resources.items()
    )
    if others or has_profile or not understood or any(re.search("[./]", target) for target in options.targets):
        return _hand_over(arguments, options)

    from gengap.pipeline.execution import servers

    # Its libraries take longer to load than a small run takes to plan and compute.
    if processors() > 1:
        servers.start("figures")

    from gengap.commands.running import run_here

    limits = {name: int(amount) for name, amount in resources.items()}
    return run_here(options, limits)


def shipped_if_absent(argument: str) -> str:
    option, equals, path = argument.rpartition("=")
    if path.startswith(("config/", "profiles/")) and not Path(path).exists() and (HOME / path).exists():
        return f"{option}{equals}{HOME / path}"
    return argument


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gengap run",
        usage="gengap run [TARGET ...] [--cores N] [--configfile FILE ...] [--config KEY=VALUE ...] [OPTION ...]",
        description=DESCRIPTION,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    several = {"nargs": "+", "action": "extend", "default": []}
    add("targets", metavar="TARGET", nargs="*", help="by default, the report on all that the config chooses")
    add("--configfile", "--configfiles", metavar="FILE", type=Path, help="your settings", **several)  # type: ignore[arg-type]
    add("--config", "-C", metavar="KEY=VALUE", help="such as seed=1 or experiments.pac_tables.trials=100", **several)  # type: ignore[arg-type]
    add("--cores", "-c", "--jobs", "-j", metavar="N", nargs="?", type=_cores, help="jobs at once (default: all)")
    add("--resources", metavar="NAME=N", help="limits for all jobs together: mem_mb, gpu, processors", **several)  # type: ignore[arg-type]
    add("--keep-going", "-k", action="store_true", help="after a failure, still run what does not depend on it")
    add("--verbose", action="store_true", help="show each job's log as it runs")
    return parser


def _cores(text: str) -> int:
    if text not in ("all", "unlimited") and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"should be a number from 1 up, or all, not {text!r}")
    return int(text) if text.isdecimal() else sys.maxsize


def _hand_over(arguments: list[str], options: argparse.Namespace) -> int:
    """Become Snakemake."""
    from gengap.pipeline.config.reading import command_line_layer, read_layer

    # Snakemake would read these first, and its messages name neither the line nor the cause.
    command_line_layer(options.config)
    for file in options.configfile:
        read_layer(file)
    arguments = [_without_dots(argument) if argument in options.config else argument for argument in arguments]
    is_limited = options.cores or any(argument.startswith(("--profile", "--executor")) for argument in arguments)
    kept = [argument for argument in arguments if argument != "--verbose"]
    # -P keeps a file such as random.py in the folder from replacing a module of Python's.
    command = [
        sys.executable,
        "-P",
        "-m",
        "snakemake",
        f"--snakefile={SNAKEFILE}",
        *["--cores=all"] * (not is_limited),
        *kept,
    ]
    os.execv(sys.executable, command)


def _without_dots(entry: str) -> str:
    """
    >>> _without_dots("experiments.a.sizes=[1, 2]"), _without_dots("seed=1.5")
    ('experiments={a: {sizes: [1, 2]}}', 'seed=1.5')
    """
    key, _, value = entry.partition("=")
    first, *inner = key.split(".")
    if inner and not re.fullmatch(r"""[\[{"'].*|[-+.\w]*""", value, re.DOTALL):
        value = "'{}'".format(value.replace("'", "''"))
    return f"{first}={''.join(f'{{{part}: ' for part in inner)}{value}{'}' * len(inner)}"
