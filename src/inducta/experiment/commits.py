"""Group commit: no reply leaves before its change is on disk, and one flush serves all who are waiting."""

import asyncio
import logging
from collections.abc import Callable

from inducta.experiment.messages import Refusal, Reply
from inducta.experiment.sessions import Sessions

Action = Callable[[], Reply]


class Committer:
    """Carries out actions in the event loop's own thread, so they never interleave.

    Requests that arrive during a flush wait in their sockets and share the next one. A slow disk thus
    makes the batches larger, not the queue longer.
    """

    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._waiting: list[tuple[Action, asyncio.Future[Reply | Refusal]]] = []

    async def commit(self, action: Action) -> Reply:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        future = loop.create_future()
        self._waiting.append((action, future))
        result = await future
        if isinstance(result, Refusal):
            raise result
        return result

    def _flush(self) -> None:
        batch, self._waiting = self._waiting, []
        results: list[Reply | Refusal] = [Refusal(503, "The server could not save that.")] * len(batch)
        try:
            done = [_attempt(action) for action, _ in batch]
            self._sessions.commit()
            results = done
        except Exception as error:
            logging.getLogger(__name__).error("Could not save (%r). The pages will keep trying.", error)
            self._sessions.roll_back()
        finally:
            for (_, future), result in zip(batch, results, strict=True):
                if not future.cancelled():
                    future.set_result(result)


def _attempt(action: Action) -> Reply | Refusal:
    try:
        return action()
    except Refusal as refusal:
        return refusal
