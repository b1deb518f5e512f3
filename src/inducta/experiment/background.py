"""The experimenter's questions are answered in other processes, so that no press ever waits for them."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from pathlib import Path

from inducta.experiment.sessions import Refusal


class Background:
    """A process that runs `monitor`. It starts at the first question and ends with the server."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: Process | None = None
        self._turn = asyncio.Lock()

    async def ask(self, question: str, *arguments: str) -> bytes:
        """What the `Monitor` method of this name returns."""
        async with self._turn:
            if self._process is None:
                self._process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "inducta.experiment.monitor", self._folder),
                    stdin=PIPE,
                    stdout=PIPE,
                    start_new_session=True,  # Ctrl-C is for the server.
                )
            questions, answers = self._process.stdin, self._process.stdout
            assert questions and answers
            try:
                questions.write(json.dumps([question, *arguments]).encode() + b"\n")
                return await answers.readexactly(int(await answers.readuntil()))
            except asyncio.IncompleteReadError:
                await self.stop()
                raise Refusal(503, "That failed; the server's terminal says why.") from None

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.returncode is None:
            process.kill()
            await process.wait()
