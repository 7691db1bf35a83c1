"""Dividing a run's cores and GPUs among the jobs that are running now."""

import contextlib
import os
import socket
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gengap.pipeline.planning.job import Job


@dataclass(eq=False)
class Share:
    """What one job may use. `process` and `channel` are known once it has started."""

    job: Job
    cores: int = 1
    cards: list[str] = field(default_factory=list)
    process: int | None = None
    channel: socket.socket | None = None
    told: int = 0
    confined_to: set[int] = field(default_factory=set)


def _installed_cards() -> list[str]:
    """Where the driver lists none, as under WSL, the run's limit on GPUs is taken at its word."""
    return [*map(str, range(len([*Path("/dev").glob("nvidia[0-9]*")]) or 64))]


class Hardware:
    """`cores` is 0 on a cluster, which hands out cores and GPUs itself."""

    def __init__(self, cores: int, variables: Mapping[str, str]) -> None:
        self._cores, self._shares, self._lock = cores, list[Share](), threading.Lock()
        visible = variables.get("CUDA_VISIBLE_DEVICES")
        self._cards = _installed_cards() if visible is None else [*filter(None, visible.split(","))]

    @contextlib.contextmanager
    def share_for(self, job: Job) -> Iterator[Share]:
        with self._lock:
            # Jobs share a card only if more of them are allowed at once than there are cards.
            ranked = sorted(self._cards, key=lambda card: sum(card in other.cards for other in self._shares))
            self._shares.append(share := Share(job, cards=ranked[: job.gpus if self._cores else 0]))
            self._divide()
        try:
            yield share
        finally:
            with self._lock:
                self._shares.remove(share)
                self._divide()

    def started(self, share: Share, process: int, channel: socket.socket) -> None:
        with self._lock:
            share.process, share.channel = process, channel
            self._divide()

    def _divide(self) -> None:
        """Every job has one core, and those that compute cells or draw share the rest."""
        computing = [share for share in self._shares if share.job.kind in ("cells", "interpret")]
        left_over = max(0, self._cores - len(self._shares))
        for position, share in enumerate(computing):
            share.cores = 1 + (left_over + len(computing) - 1 - position) // len(computing)
        for share in sorted(computing, key=lambda share: share.cores - share.told):
            if share.channel and share.cores != share.told:
                share.told = share.cores
                with contextlib.suppress(OSError):
                    share.channel.send(bytes([min(share.cores, 255)]), socket.MSG_DONTWAIT)
                if self._cores and share.job.has_thread_pool and hasattr(os, "sched_setaffinity"):
                    self._confine(share)

    def _confine(self, share: Share) -> None:
        """JAX's results depend on the size of its thread pool. So that stays fixed, and the cores under it vary."""
        import psutil

        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(share.process)
            taken = {core for other in self._shares if other is not share for core in other.confined_to}
            # It stays where the system has put it, which is away from other programs.
            here = process.cpu_num()
            ranked = sorted(os.sched_getaffinity(0), key=lambda core: (core in taken, core != here))
            share.confined_to = set(ranked[: share.cores])
            for member in [process, *(process.children(recursive=True) if share.job.traced else [])]:
                for thread in member.threads():
                    with contextlib.suppress(ProcessLookupError):
                        os.sched_setaffinity(thread.id, share.confined_to)
