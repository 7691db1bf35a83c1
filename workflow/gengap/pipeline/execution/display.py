"""Showing how far a run has come: one bar on a terminal or in a notebook, and a few plain lines elsewhere."""

import shutil
import sys
import threading
import time
from collections import Counter
from datetime import timedelta

from gengap.pipeline.execution.executing import Event
from gengap.pipeline.planning.job import Job

BAR = 20
# A quicker run shows nothing.
SECONDS_BEFORE_BAR = 1
# Plain lines come after this long, and then each time that the run has lasted three times as long.
SECONDS_BEFORE_LINE = 10
# What a piece of work is taken to last, until one like it has been timed.
GUESSED_SECONDS = {"cells": 3.0, "interpret": 1.0, "report": 3.0}


class Display:
    """A listener for `run_jobs`, to be used in a `with`. With `verbose`, it shows the jobs' logs instead."""

    def __init__(self, jobs: list[Job], cores: int, *, verbose: bool = False) -> None:
        self.warnings: list[str] = []
        self.finished: set[str] = set()
        self.cells_computed = 0
        self._verbose, self._cores, self._started = verbose, cores, time.monotonic()
        cells = {(job.experiment, task["key"]) for job in jobs for task in job.arguments.get("tasks", ())}
        # Work is told apart by its kind, and cells also by their experiment.
        self._left = Counter(
            [*(("cells", name) for name, _ in cells), *((job.kind, "") for job in jobs if job.kind != "cells")]
        )
        self._seconds: dict[tuple[str, str], list[float]] = {}
        self._running: dict[Job, tuple[float, float | None]] = {}
        self._failed, self._lock, self._ended = False, threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> "Display":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._thread.join()

    def __call__(self, job: Job, event: Event) -> None:
        is_cells, now = job.kind == "cells", time.monotonic()
        with self._lock:
            match event["event"]:
                case "line" if self._verbose:
                    sys.stderr.write(event["text"])
                case "warning":
                    self.warnings.append(event["message"])
                case "failed":
                    self._failed = True
                    self._running.pop(job, None)
                case "progress" if job in self._running and event["share"]:
                    self._running[job] = self._running[job][0], event["share"]
                case kind if kind == ("cell started" if is_cells else "started"):
                    self._running[job] = now, None
                case kind if kind == ("cell finished" if is_cells else "finished"):
                    self._seconds.setdefault(_kind_of(job), []).append(now - self._running.pop(job)[0])
                    self._left[_kind_of(job)] -= 1
                    self.cells_computed += is_cells
            if event["event"] == "finished":
                self.finished.add(job.name)

    def seconds_left(self) -> float:
        """An estimate, from the work of each kind that has been timed and from what long cells say of themselves."""
        waiting, now, running = self._left - Counter(map(_kind_of, self._running)), time.monotonic(), []
        expected = {kind: self._mean_seconds(kind) for kind in self._left}
        for job, (since, share) in self._running.items():
            # With nothing like it to go by, work is as likely to be in its first half as in its second.
            at_least = (1.2 if _kind_of(job) in self._seconds else 2) * (now - since)
            whole = (now - since) / share if share else max(expected[_kind_of(job)], at_least)
            running.append(whole - (now - since))
            if _kind_of(job) not in self._seconds:
                expected[_kind_of(job)] = whole
        work = sum(running) + sum(count * expected[kind] for kind, count in waiting.items())
        return max([work / self._cores, *running])

    def _mean_seconds(self, kind: tuple[str, str]) -> float:
        alike = [sum(times) / len(times) for other, times in self._seconds.items() if other[0] == kind[0]]
        times = self._seconds.get(kind) or alike or [GUESSED_SECONDS.get(kind[0], 0.05)]
        return sum(times) / len(times)

    def _show(self) -> None:
        is_redrawn = sys.stderr.isatty() or "ipykernel" in sys.modules
        line, done, next_line = "", 0.0, SECONDS_BEFORE_LINE
        while not self._ended.wait(0.2 if line else SECONDS_BEFORE_BAR) and not self._verbose:
            with self._lock:
                spent, left = time.monotonic() - self._started, self.seconds_left()
                names = ", ".join(dict.fromkeys(job.experiment or job.name for job in self._running)) or "starting"
            done = max(done, spent / (spent + left))
            state = (
                "a job failed, others are ending" if self._failed else f"about {timedelta(seconds=round(left))} left"
            )
            if is_redrawn:
                width = max(shutil.get_terminal_size().columns, 20) - 1
                line = f"{done:4.0%} [{'#' * int(BAR * done):{BAR}}] {state}: {names}"[:width].ljust(width)
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            elif spent >= next_line:
                print(f"{done:.0%} done, {state}: {names}", file=sys.stderr)
                next_line *= 3
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def _kind_of(job: Job) -> tuple[str, str]:
    return job.kind, job.experiment if job.kind == "cells" else ""
