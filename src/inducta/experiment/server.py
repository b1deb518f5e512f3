"""Starting the server."""

import gc
import secrets
import signal
import socket
import threading
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from inducta.errors import InputError
from inducta.experiment.app import build_app
from inducta.experiment.background import Background
from inducta.experiment.pages import wording
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.experiment.store import record_task, writing
from inducta.files import PathLike
from inducta.learning.taskfile import TaskLike, load_task


def serve(
    data: PathLike,
    *,
    task: TaskLike | None = None,
    port: int = 8000,
    host: str = "127.0.0.1",
    consent: PathLike | None = None,
    instructions: PathLike | None = None,
    completion_url: str | None = None,
    visible_cue: bool = False,
    pause: float = 0.3,
    max_trials: int | None = None,
    seed: int | None = None,
) -> None:
    """Run an experiment until interrupted, after printing the participants' and the experimenter's links.

    Parameters
    ----------
    data
        The folder for the data. Serving it again carries on.
    task
        By default the one recorded in the folder or, for a new folder, that of Braun et al. (2010).
    port, host
        Where to listen. Port 0 picks a free one.
    consent, instructions
        Files of Markdown, plain text or HTML to show in place of the standard wording.
    completion_url
        A link given to those who finish, and to nobody else.
    visible_cue
        Show everyone a tick or a cross with each tone, not only those who cannot hear it.
    pause
        Seconds from the feedback to the next stimulus.
    max_trials
        The cap on a block's trials, in place of the task's.
    seed
        Makes the seed of the n-th run repeatable. By default it is unpredictable. Either way it is recorded.
    """
    wanted = None if task is None else load_task(task)
    folder, secret = Path(data).absolute(), secrets.token_urlsafe(24)
    with _listen(host, port) as listener, writing(folder) as store:
        task = record_task(store, wanted, max_trials)
        texts = wording("consent", consent, task), wording("instructions", instructions, task)
        setup = Setup(*texts, visible_cue, pause, completion_url)
        background = Background(folder)
        config = uvicorn.Config(
            build_app(task, setup, Sessions(store, task, setup, seed), background, secret),
            log_level="error",
            access_log=False,  # It would hold IDs, addresses and the secret.
            server_header=False,
            headers=[("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff")],
            http="h11",  # It limits the size of a request's head.
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=3,
        )
        config.load()
        gc.freeze()  # Otherwise a full collection holds up presses while it walks the imported modules.
        _announce(listener, secret)
        _run(_Server(config, background), listener)


class _Server(uvicorn.Server):
    """Stops the background work first, as uvicorn waits for every request in hand."""

    def __init__(self, config: uvicorn.Config, background: Background) -> None:
        super().__init__(config)
        self._background = background

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._background.close()
        await super().shutdown(sockets)


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    # uvicorn raises the signal again once it has stopped; SIGTERM too should leave time to close the store.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply's body waits 40 ms.
    return listener


def _announce(listener: socket.socket, secret: str) -> None:
    host, port = listener.getsockname()[:2]
    address = ip_address(host)
    name = socket.gethostname() if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    print(f"Participants:  http://{name}:{port}/?participant=ID")
    print(f"Experimenter:  http://{name}:{port}/experimenter?secret={secret}")
    if not address.is_loopback:
        print(
            "Other computers can connect, and plain HTTP can be overheard. The manual shows how to add HTTPS."
        )
    print("Keep the second link to yourself. Ctrl-C stops the server.", flush=True)
