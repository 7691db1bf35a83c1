"""Make a project and its results with release 0.2.1, then go on with them in place with this checkout.

The project follows that release's tutorial, and also runs its smoke config and assesses a table.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from sklearn.datasets import load_wine

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from release import CHECKOUT, unpack

RUNS = [
    "run all archive --configfile smoke.yaml --config only=[]",
    "run verify --configfile sweep.yaml",
    "run --configfile grok.yaml --config output=grok",
    "assess wine.csv --target target --output wine",
]
OWN_TABLES = ["results/data/nearest_neighbour.csv", "results/data/maximum.csv"]


def gengap(source: Path, command: str) -> str:
    arguments, variables = (
        [sys.executable, "-P", "-m", "gengap", *command.split()],
        {"PYTHONPATH": f"{source}/workflow"},
    )
    done = subprocess.run(arguments, env=os.environ | variables, capture_output=True, text=True)
    require(not done.returncode, f"gengap {command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def require(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(problem)


def start_project(release: Path) -> None:
    gengap(release, "init .")
    tutorial = (release / "docs/own-experiments.md").read_text()
    for name, text in re.findall(r"(?ms)^```\w+\n# ([\w/]+\.\w+)\n(.*?)^```", tutorial):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    shutil.copy(release / "config/smoke.yaml", ".")
    load_wine(as_frame=True).frame.to_csv("wine.csv", index=False)
    Path("results").mkdir()
    Path("results/notes.txt").write_text("Mine.")


def follow_the_changelog() -> None:
    step = r"In `(\S+)`,\s+replace `(allowance=.*?)` by `(.*?)`"
    [(name, old, new)] = re.findall(step, (CHECKOUT / "CHANGELOG.md").read_text())
    Path(name).write_text(Path(name).read_text().replace(old, new))


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        release = unpack(Path(work, "release"))
        Path(work, "lab").mkdir()
        os.chdir(Path(work, "lab"))
        start_project(release)
        own_files = [path for path in Path().rglob("*") if path.is_file()]
        for command in RUNS:
            gengap(release, command)
        follow_the_changelog()
        kept = {path: path.read_bytes() for path in [*own_files, *map(Path, OWN_TABLES)]}
        summary = json.loads(Path("wine/summary.json").read_text())
        records = sorted(shutil.copytree("results/smoke/data", Path(work, "records")).glob("*.json"))

        for command in RUNS:
            gengap(CHECKOUT, command)
        changed = [str(path) for path, content in kept.items() if path.read_bytes() != content]
        require(not changed, f"These changed: {changed}")
        documented = {*re.findall(r"`(\w+)`", (release / "docs/own-data.md").read_text())}
        lost = (summary.keys() & documented) - json.loads(Path("wine/summary.json").read_text()).keys()
        require(not lost, f"summary.json lost {lost}")
        gengap(CHECKOUT, "prune --delete --configfile sweep.yaml")
        require(not re.search("Computed [1-9]", gengap(CHECKOUT, RUNS[1])), "Pruning took a cell that is in use.")
        for record in records:
            gengap(CHECKOUT, f"run {record.stem}_data --configfile {record} --config output=results/smoke")
        print(f"{len(RUNS)} commands went on in place, {len(kept)} files stayed, and {len(records)} records reran.")


if __name__ == "__main__":
    main()
