"""Publish an experiment's figures, tables and findings."""

import contextlib
import pickle
import tempfile
from collections.abc import Callable
from functools import partial
from typing import IO, Any

from gengap._support.threads import spare_cores
from gengap.pipeline.config.experiment import ExperimentConfig
from gengap.pipeline.identity.journal import Journal
from gengap.pipeline.jobs.context import Context
from gengap.pipeline.jobs.observing import finished_trace, observe
from gengap.pipeline.jobs.running import fork, wait_for
from gengap.pipeline.jobs.stamps import Stamp, finish
from gengap.pipeline.planning import layout
from gengap.pipeline.results import stored
from gengap.pipeline.results.gather import Gathered
from gengap.pipeline.results.interpretation import in_turn, interpret
from gengap.report.venues import Look


def run(job: Context, stamp: Stamp, experiment: str, look: dict[str, Any]) -> None:
    record = stored.record(job.output, experiment)
    tables = {
        table: Gathered(
            (job.output / layout.data(experiment, table)).read_bytes(), record["provenance"]["text"].get(table, {})
        )
        for table in record["provenance"]["tables"]
    }

    def make() -> dict[str, bytes]:
        # One figure of the user's may rely on what another left in memory.
        draw_all = in_turn if job.traced else _in_forks
        return interpret(ExperimentConfig.from_config(record, experiment), tables, Look(**look), draw_all)

    def traced(journal: Journal) -> None:
        files, trace = make(), finished_trace(journal)
        with journal.unobserved():
            finish(job.output, stamp, files, trace)

    if job.traced:
        observe(job, traced)
    else:
        job.import_code()
        job.require_planned_code()
        finish(job.output, stamp, make())


def _in_forks(tasks: list[Callable[[], Any]]) -> list[Any]:
    """Deal the tasks out to the spare cores. Nothing may have been drawn yet, since forks would share open fonts."""
    count = min(spare_cores(), len(tasks))

    def work(turn: int, file: IO[bytes]) -> None:
        pickle.dump([task() for task in tasks[turn::count]], file)
        file.seek(0)

    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(1, count)]
        forks = [fork(partial(work, turn, file)) for turn, file in enumerate(files, start=1)]
        shares = [in_turn(tasks[::count])]
        for process, file in zip(forks, files, strict=True):
            wait_for(process)
            shares.append(pickle.load(file))
    return [shares[position % count][position // count] for position in range(len(tasks))]
