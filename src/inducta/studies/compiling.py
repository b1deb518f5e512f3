"""Shortening a first run, in which Numba would compile one model after another on one core."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from numba.core import event

from inducta.parallel import workers


class _Helpers(event.Listener):
    """Processes that start when this one first has to compile something."""

    def __init__(self, scripts: list[str]) -> None:
        self.scripts = scripts
        self.processes: list[subprocess.Popen[bytes]] = []

    def on_start(self, event: object) -> None:
        nowhere = subprocess.DEVNULL
        while self.scripts:
            command = [sys.executable, "-P", "-c", self.scripts.pop()]
            self.processes.append(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))

    def on_end(self, event: object) -> None:
        pass


@contextmanager
def compiling_ahead(calls: Sequence[str], jobs: int | None) -> Iterator[None]:
    """Fill Numba's cache from spare cores while the block runs. With a full cache nothing is started.

    `calls` are small Python calls that compile what the block needs, in the order that it needs it. The
    helpers work from the last backwards. No result depends on them: what they miss, the block compiles.
    """
    count = min(workers(jobs), len(calls)) - 1
    shares = [calls[:0:-1][first::count] for first in range(count)]
    helpers = _Helpers(["; ".join(["import inducta", *share]) for share in shares])
    try:
        with event.install_listener("numba:compile", helpers):
            yield
    finally:
        for process in helpers.processes:
            process.kill()
            process.wait()
