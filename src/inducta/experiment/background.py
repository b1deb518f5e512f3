"""The experimenter's questions are answered in other processes, so that no press ever waits for them."""

import asyncio
import logging
import os
import signal
import threading
from collections import defaultdict
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path

from joblib.externals.loky import ProcessPoolExecutor

from inducta.experiment.messages import Refusal
from inducta.experiment.monitor import Monitor


class Background:
    """A process for each kind of question, so that a slow kind does not hold up the others.

    Each starts when first asked, and ends with the server, however that ends.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        lifeline, self._held = Pipe(duplex=False)
        self._workers: dict[str, ProcessPoolExecutor] = defaultdict(
            lambda: ProcessPoolExecutor(1, initializer=_start_worker, initargs=[lifeline])
        )

    async def ask(self, question: str, *arguments: str) -> bytes:
        """What the `Monitor` method of this name returns."""
        if self._held.closed:
            raise Refusal(503, "The server is stopping.")
        try:
            answer = self._workers[question].submit(_answer, self._folder, question, *arguments)
            return await asyncio.wrap_future(answer)
        except Exception:
            if not self._held.closed:
                logging.getLogger(__name__).exception("The experimenter's page could not be answered.")
            self._workers.pop(question, None)
            raise Refusal(503, "That failed; the server's terminal says why.") from None

    def close(self) -> None:
        for worker in self._workers.values():
            worker.shutdown(kill_workers=True)
        self._held.close()


def _start_worker(lifeline: Connection) -> None:
    def end_with_server() -> None:
        wait([lifeline])  # Nothing is ever sent, so this returns when the server's end has closed.
        os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server.
    if hasattr(os, "nice"):
        os.nice(10)


_monitor = cache(Monitor)


def _answer(folder: Path, question: str, *arguments: str) -> bytes:
    return getattr(_monitor(folder), question)(*arguments)
