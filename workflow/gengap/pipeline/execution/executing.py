"""Running a job to its end, and keeping its log."""

import contextlib
from collections.abc import Callable, Generator
from typing import Any

from gengap._support.hashing import digest
from gengap.pipeline.errors import GengapError
from gengap.pipeline.execution import servers
from gengap.pipeline.execution.hardware import Hardware
from gengap.pipeline.identity.code import Code
from gengap.pipeline.identity.libraries import installed_releases
from gengap.pipeline.jobs import events
from gengap.pipeline.planning import layout
from gengap.pipeline.planning.job import Job
from gengap.pipeline.planning.plan import Plan

Event = dict[str, Any]
# Told of each event, and of each line for the log as the event "line".
Listener = Callable[[Job, Event], None]


class JobError(GengapError):
    """`cause` is the job's own message, and `place` says which cell or step it was."""

    def __init__(self, job: Job, place: str, cause: str) -> None:
        super().__init__(f"{place}\n{cause}")
        self.job, self.place, self.cause = job, place, cause


class Executor:
    """Runs the jobs of one plan, each from a thread of its own."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._hardware = plan, Hardware(plan.cores, plan.surroundings.variables)
        self._requests: dict[Job, tuple[str, dict[str, Any]]] = {}

    def prepare(self, job: Job) -> Job:
        """This reads files and imports the user's code, so it happens before any thread runs, in `Plan.looking`."""
        around = self._plan.surroundings
        ours = servers.MODULES[job.server]
        loaded = Code(["gengap.pipeline.jobs.server", *ours]).fingerprint
        self._requests[job] = (
            digest([loaded, installed_releases(), around.search_path[:-1]]),
            {
                "kind": job.kind,
                "arguments": job.arguments,
                "code": {"modules": job.code.modules, "computing_only": job.code.computing_only},
                "fingerprint": digest(job.code.fingerprint),
                "surroundings": {
                    "project": around.project,
                    "variables": around.variables,
                    "search_path": around.search_path,
                },
                "output": str(self._plan.output),
                "traced": job.traced,
                "libraries": [*ours, *(job.code.loaded_libraries() if job.server == "cells" else [])],
            },
        )
        return job

    def execute(self, job: Job, listener: Listener) -> None:
        """Raises a JobError unless the job succeeds."""
        log_file = self._plan.surroundings.path(str(self._plan.output / layout.log(job.log)))
        name, place = job.name, f"{job.message} failed."
        listener(job, {"event": "started"})
        try:
            log_file.parent.mkdir(parents=True, exist_ok=True)
            with (
                log_file.open("w", encoding="utf-8", buffering=1) as log,
                contextlib.closing(self._output_of(job)) as output,
            ):
                for printed, event in output:
                    if event["event"] == "cell started":
                        name, place = event["name"], f"{event['name']} failed. {event['settings']}"
                    if text := printed + _as_line(event, name):
                        log.write(text)
                        listener(job, {"event": "line", "text": text})
                    if event["event"] == "failed":
                        log.write(f"{place}\n{event['message']}\n")
                        raise JobError(job, place, event["message"])
                    listener(job, event)
                    if event["event"] == "finished":
                        return
        except ConnectionError:
            pass
        except OSError as error:
            raise JobError(job, place, str(error)) from None
        raise JobError(job, place, "Its process was stopped, perhaps for want of memory.")

    def _output_of(self, job: Job) -> Generator[tuple[str, Event], None, None]:
        identity, request = self._requests[job]
        with self._hardware.share_for(job) as share:
            given = {"cores": share.cores, "cards": share.cards}
            with (
                servers.submit(job.server, identity, request | given) as channel,
                channel.makefile(encoding="utf-8", errors="replace", newline="\n") as lines,
            ):
                for printed, event in map(events.split, lines):
                    if event["event"] == "process":
                        self._hardware.started(share, event["process"], channel)
                    yield printed, event


def _as_line(event: Event, name: str) -> str:
    match event["event"]:
        case "cell started":
            return f"{name.partition(',')[0]}: computing cell {event['key']}\n"
        case "cell finished":
            return f"{name}: {event['usage']}\n"
        case "progress":
            return f"{name}: {event['message']}\n"
        case "warning":
            return f"{event['message']}\n"
    return ""
