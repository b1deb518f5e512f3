"""The experimenter's questions are answered in other processes, so that no press ever waits for them."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections import defaultdict
from pathlib import Path

from inducta.experiment.messages import Refusal


class Background:
    """A `monitor` process for each kind of question, so that a slow kind does not hold up the others.

    Each starts when first asked, and ends with the server, however that ends.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._closed = folder, False
        self._processes: dict[str, Process] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def ask(self, question: str, *arguments: str) -> bytes:
        """What the `Monitor` method of this name returns."""
        async with self._turns[question]:
            if self._closed:
                raise Refusal(503, "The server is stopping.")
            if question not in self._processes:
                self._processes[question] = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "inducta.experiment.monitor", self._folder),
                    stdin=PIPE,
                    stdout=PIPE,
                    process_group=0,  # Ctrl-C is for the server.
                )
            questions, answers = self._processes[question].stdin, self._processes[question].stdout
            assert questions and answers
            try:
                questions.write(json.dumps([question, *arguments]).encode() + b"\n")
                return await answers.readexactly(int(await answers.readuntil()))
            except asyncio.IncompleteReadError:
                del self._processes[question]
                raise Refusal(503, "That failed; the server's terminal says why.") from None

    async def close(self) -> None:
        self._closed = True
        for process in list(self._processes.values()):
            if process.returncode is None:
                process.kill()
                await process.wait()
