"""The processes from which jobs are forked, as seen by whoever starts jobs."""

import atexit
import json
import os
import socket
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Any

from gengap.home import PACKAGE
from gengap.pipeline.jobs.environment import FIXED

# What each loads for its first job, which is after that was planned. The user's cells get a server that loads nothing
# more, so that their traces name only the libraries that they use.
MODULES = {
    "cells": ["gengap.pipeline.jobs.cells"],
    "own cells": ["gengap.pipeline.jobs.cells"],
    "figures": ["gengap.pipeline.jobs.data", "gengap.pipeline.jobs.interpret"],
}
# What a server loads at its start.
LIBRARIES = {"figures": ["pandas", *(f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg"))]}
# Left to itself, glibc hands each large array back to the system, and every page of the next one then faults again.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
_START = """
import json, sys
home, sys.path[:], descriptor, modules = json.loads(sys.argv[1])
sys.path.insert(0, home)
import gengap
del sys.path[0]
from gengap.pipeline.jobs.server import serve
serve(descriptor, modules)
import os
os._exit(0)
"""


@dataclass
class _Server:
    process: subprocess.Popen
    requests: socket.socket
    # The code and libraries that it has loaded, known from its first job.
    identity: str | None = None

    def stop(self) -> None:
        self.requests.close()
        self.process.wait()


_servers: dict[str, _Server] = {}
_lock = threading.Lock()


def start(name: str) -> None:
    """Start it ahead of its first job, so that it loads while this process does something else."""
    if name in _servers and _servers[name].process.poll() is None:
        return
    here, there = socket.socketpair()
    # The working folder is left out, since jobs of several projects may come to one server.
    path = [entry for entry in sys.path if entry and entry != os.getcwd()]  # noqa: PTH109
    command = [
        sys.executable,
        "-P",
        "-c",
        _START,
        json.dumps([str(PACKAGE.parent), path, there.fileno(), LIBRARIES.get(name, [])]),
    ]
    with there:
        variables = KEEP_FREED_MEMORY | os.environ | FIXED
        process = subprocess.Popen(command, env=variables, pass_fds=[there.fileno()], stdin=subprocess.DEVNULL)
    _servers[name] = _Server(process, here)


def submit(name: str, identity: str, job: dict[str, Any]) -> socket.socket:
    """The socket from which the job's output can be read. A server that holds other code is replaced first."""
    here, there = socket.socketpair()
    with _lock, there:
        if name in _servers and _servers[name].identity not in (None, identity):
            _servers.pop(name).stop()
        start(name)
        _servers[name].identity = identity
        socket.send_fds(_servers[name].requests, [b"."], [there.fileno()])
    here.sendall(json.dumps(job).encode() + b"\n")
    return here


@atexit.register
def stop() -> None:
    """End the servers, and with them any job that is still running."""
    with _lock:
        servers = [*_servers.values()]
        _servers.clear()
    for server in servers:
        server.requests.close()
        # One that was never used may still be loading.
        if server.identity is None:
            server.process.kill()
    for server in servers:
        server.stop()
