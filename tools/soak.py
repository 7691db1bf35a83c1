"""A soak test: random edits and faults on the smoke config, each followed by a plain run.

After each, the outputs must equal those of a build from scratch byte for byte, and no finished cell may have been
computed again. A seed repeats the steps, though not the instant at which a signal lands.
"""

import argparse
import contextlib
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from project import ROOT, Project, assert_same

EXPERIMENTS = ["pac_tables", "grokking_mlp", "assess-table", "mine"]
CONFIG = """\
output: results
only: {only}
datasets:
  table: {{file: table.csv, target: label, models: [linear], folds: 2}}
experiments:
  pac_tables: {{trials: 1000}}
  grokking_mlp: {{steps: 10, sweep: {{}}, operation: "operations.py:shifted"}}
  mine: {{repeats: 3, sweep: {{size: [20, 30]}}}}
"""
# A user's experiment and function, which reach their inputs in every way that no key can foresee.
OWN_FILES = {
    "experiments/mine.py": """\
import glob, importlib, os, subprocess, sys, time
import duckdb
import numpy as np
from gengap.experiments.settings import ExperimentSettings

sys.path.append("lib")
AT_IMPORT = int(open("raw/" + "import.txt").read())

class Settings(ExperimentSettings):
    size: int = 1

def compute(settings, rng):
    time.sleep(0.3)
    np.savetxt("debug.txt", rng.random(3))
    return {
        "draw": rng.random() * settings.size + AT_IMPORT,
        "compiled": duckdb.read_csv("raw/" + "compiled.csv").fetchall()[0][0],
        "child": int(subprocess.check_output("cat raw/chi*", shell=True)),
        "module": importlib.import_module("hel" + "per").VALUE,
        "variable": os.environ.get("SOAK_VARIABLE", "unset"),
        "listed": len(glob.glob("images/*")),
        "optional": os.path.exists("raw/optional"),
    }

def plot(results, figure):
    figure.subplots().plot(results.data.draw, "o")

def numbers(results):
    return {"published": open("raw/" + "published.txt").read()}
""",
    "operations.py": "def shifted(x, y, p):\n    return (x + y + int(open('raw/' + 'shift.txt').read())) % p\n",
    "lib/helper.py": "VALUE = 1\n",
    "raw/compiled.csv": "value\n1\n",
    "images/first": "",
    **{f"raw/{name}.txt": "1" for name in ("import", "child", "published", "shift")},
}
PACKAGE = "workflow/gengap/experiments"
# Each is made, or undone if it stands. There are few, so that earlier states come back and must cost nothing.
EDITS = {
    "setting": [("soak.yaml", "trials: 1000", "trials: 1200"), ("soak.yaml", "steps: 10", "steps: 20")],
    "module": [
        (f"{PACKAGE}/pac_tables/compute.py", "settings.trials", "(settings.trials + 1)"),
        (f"{PACKAGE}/drawing.py", '"os^Dv<>"', '"so^Dv<>"'),
    ],
    "data file": [("table.csv", "0.5,0.5,yes", "0.5,0.5,nay")],
    "file of the user's": [(name, "1", "2") for name in OWN_FILES if name.startswith(("raw/", "lib/"))],
    "plot or sweep": [("experiments/mine.py", '"o")', '"s")'), ("soak.yaml", "[20, 30]", "[10, 20, 30]")],
}


class Soak:
    def __init__(self, folder: Path, seed: int, only: list[str]) -> None:
        self.folder, self.random = folder, random.Random(seed)
        self.project = Project.copied_from(ROOT, folder / "project")
        (self.project.folder / "soak.yaml").write_text(CONFIG.format(only=only))
        points = [(round(self.random.random(), 3), round(self.random.random(), 3)) for _ in range(200)]
        lines = [f"{a},{b},{'yes' if a + b + self.random.gauss(0, 0.2) > 1 else 'nay'}" for a, b in points]
        (self.project.folder / "table.csv").write_text("\n".join(["a,b,label", "0.5,0.5,yes", *lines, ""]))
        for name, text in OWN_FILES.items():
            (self.project.folder / name).parent.mkdir(exist_ok=True)
            (self.project.folder / name).write_text(text)
        self.variables: dict[str, str] = {}
        self.made: set[object] = set()
        self.from_scratch: dict[frozenset, dict[str, bytes]] = {}
        self.truncated: dict[str, int] = {}

    def start(self, project: Project | None = None, *arguments: str) -> subprocess.Popen:
        """Through Snakemake or through `gengap run`, at random, since each must find the other's results current."""
        project = project or self.project
        command = self.random.choice([["snakemake", "--cores=8"], ["gengap", "run", "--verbose"]])
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *command, *arguments, "--configfile", "config/smoke.yaml", "soak.yaml"],
            cwd=project.folder,
            env=os.environ | self.variables | {"PYTHONPATH": "workflow"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def finish(self, project: Project | None = None, *arguments: str) -> str:
        process = self.start(project, *arguments)
        printed, _ = process.communicate()
        assert process.returncode == 0, printed
        return printed

    def recover_and_check(self) -> int:
        """The number of cells that the recovery computed."""
        before = self.cells()
        computed = re.findall(r"computing cell (\w+)", self.finish())
        after = self.cells()
        again = [
            path for path in before if after[path] != before[path] and before[path][1] != self.truncated.get(path.stem)
        ]
        assert not again, f"computed again: {again}"
        if (state := frozenset(self.made)) not in self.from_scratch:
            fresh = Project.copied_from(self.project.folder, self.folder / "fresh")
            for name in ("soak.yaml", "table.csv", "operations.py"):
                shutil.copy(self.project.folder / name, fresh.folder)
            for name in ("experiments", "lib", "raw", "images"):
                shutil.copytree(self.project.folder / name, fresh.folder / name)
            self.finish(fresh)
            self.from_scratch[state] = fresh.outputs()
            shutil.rmtree(fresh.folder)
        assert_same(self.project.outputs(), self.from_scratch[state])
        return len(computed)

    def cells(self) -> dict[Path, tuple[int, int]]:
        files = self.project.results.glob("cells/**/*.csv")
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in files}

    def edit(self, kind: str) -> None:
        name, old, new = edit = self.random.choice(EDITS[kind])
        old, new = (new, old) if edit in self.made else (old, new)
        self.made ^= {edit}
        text = (self.project.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.project.folder / name).write_text(text.replace(old, new), encoding="utf-8")

    def busy_run(self) -> subprocess.Popen:
        """A run with cells to compute, shortly after it has started a job."""
        self.edit(self.random.choice([*EDITS]))
        for path in [*self.project.results.glob("data/*.csv"), self.pick("cells/*/*.csv")]:
            path.unlink()
        process = self.start()
        for line in process.stdout:
            if "computing cell" in line or "Finished" in line:
                break
        time.sleep(self.random.uniform(0.1, 3))
        return process

    def interrupt(self, how: signal.Signals) -> None:
        os.killpg((process := self.busy_run()).pid, how)
        process.communicate()

    def fail_a_job(self) -> None:
        process = self.busy_run()
        with contextlib.suppress(psutil.Error, IndexError):
            self.random.choice(psutil.Process(process.pid).children(recursive=True)).kill()
        process.communicate()

    def run_twice_at_once(self) -> None:
        first, second = self.busy_run(), self.start()
        printed, _ = second.communicate()
        assert second.returncode == 0 or "Another run is writing" in printed, printed
        printed, _ = first.communicate()
        assert first.returncode == 0, printed

    def fill_the_disk(self) -> None:
        """A limit on file sizes makes writes fail part-way, as a full disk does, and needs no privileges."""
        self.pick("figures/*.png").unlink()
        self.edit(self.random.choice([*EDITS]))
        process = self.start()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
        printed, _ = process.communicate()
        assert process.returncode == 0 or "File too large" in printed, printed

    def truncate(self, pattern: str) -> None:
        """Cuts half of the matching files, and makes the run need them: checkpoints serve a missing cell."""
        for path in (path for path in sorted(self.project.results.glob(pattern)) if self.random.random() < 0.5):
            os.truncate(path, self.random.randrange(path.stat().st_size + 1) // 2)
            self.truncated[path.stem] = path.stat().st_size
        lost = self.project.results.glob("cells/grokking*/**/*.csv") if pattern.startswith("checkpoints") else []
        for path in [*self.project.results.glob("data/*.csv"), *lost]:
            path.unlink()

    def toggle_a_file(self) -> None:
        path = self.project.folder / (name := self.random.choice(["images/second", "raw/optional"]))
        path.unlink() if name in self.made else path.touch()
        self.made ^= {name}

    def toggle_a_variable(self) -> None:
        self.variables = {} if self.variables else {"SOAK_VARIABLE": "007"}
        self.made ^= {"variable"}

    def edit_an_output(self) -> None:
        mark = f"edit {self.random.random()}".encode()
        (self.project.results / self.random.choice(sorted(self.project.outputs()))).write_bytes(mark)
        self.finish()
        assert mark in [path.read_bytes() for path in self.project.results.glob("edited/**/*") if path.is_file()]

    def move(self) -> None:
        elsewhere = Path(tempfile.mkdtemp(prefix="a copy ", dir=self.folder))
        # Plain copying gives every file a new time, in no useful order.
        shutil.copytree(self.project.folder, elsewhere, dirs_exist_ok=True, copy_function=shutil.copy)
        shutil.rmtree(self.project.folder)
        self.project = Project(elsewhere)

    def delete_an_output(self) -> None:
        (self.project.results / self.random.choice(sorted(self.project.outputs()))).unlink()

    def pick(self, pattern: str) -> Path:
        return self.random.choice(sorted(self.project.results.glob(pattern)))

    def steps(self) -> dict[str, Callable[[], object]]:
        return {f"edit a {kind}": lambda kind=kind: self.edit(kind) for kind in EDITS} | {
            "SIGINT": lambda: self.interrupt(signal.SIGINT),
            "SIGKILL": lambda: self.interrupt(signal.SIGKILL),
            "fail a job": self.fail_a_job,
            "delete .snakemake": lambda: shutil.rmtree(self.project.folder / ".snakemake", ignore_errors=True),
            "add or remove a file": self.toggle_a_file,
            "set a variable": self.toggle_a_variable,
            "edit an output": self.edit_an_output,
            "delete an output": self.delete_an_output,
            "copy the project": self.move,
            "fill the disk": self.fill_the_disk,
            "truncate cells": lambda: self.truncate("cells/*/*.csv"),
            "truncate checkpoints": lambda: self.truncate("checkpoints/*/*/*"),
            "two runs at once": self.run_twice_at_once,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=52)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=EXPERIMENTS, help="give no name for every experiment")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder), options.seed, options.only)
        soak.recover_and_check()
        steps, order = soak.steps(), []
        # Shuffled rounds, so that every kind of step comes up.
        while len(order) < options.steps:
            order += soak.random.sample(sorted(steps), len(steps))
        for number, name in enumerate(order[: options.steps], start=1):
            print(f"{number:3} {name:28}", end="", flush=True)
            steps[name]()
            print(f"equal to a build from scratch; {soak.recover_and_check()} cells computed", flush=True)


if __name__ == "__main__":
    main()
