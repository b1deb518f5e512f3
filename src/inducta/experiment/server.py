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
from inducta.experiment.pages import setup_of
from inducta.experiment.pictures import read_copies
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import check_options, remember
from inducta.experiment.shapes import drawings
from inducta.experiment.store import FILE_NAME, record_task, stored_pictures, writing
from inducta.experiment.summary import summary
from inducta.experiment.wording import read_wording
from inducta.files import PathLike
from inducta.learning.taskfile import TaskLike, load_task

STANDARD = "standard"


def serve(
    data: PathLike,
    *,
    task: TaskLike | None = None,
    port: int = 8000,
    host: str = "127.0.0.1",
    consent: PathLike | None = None,
    instructions: PathLike | None = None,
    completion_url: str | None = None,
    visible_cue: bool | None = None,
    pause: float | None = None,
    max_trials: int | None = None,
    seed: int | None = None,
) -> None:
    """Run an experiment until interrupted, after printing the participants' and the experimenter's links.

    Parameters
    ----------
    data
        The folder for the data. Serving it again carries on, with the task, wording, link, cue and pause
        that it last had, unless others are given.
    task
        By default the one recorded in the folder or, for a new folder, that of Braun et al. (2010).
    port, host
        Where to listen. Port 0 picks a free one.
    consent, instructions
        Files of Markdown, plain text or HTML to show in place of the "standard" wording.
    completion_url
        A link given to those who finish, and to nobody else. The empty text takes it away.
    visible_cue
        Show everyone a tick or a cross with each tone, not only those who cannot hear it.
    pause
        Seconds from the feedback to the next stimulus: at first 0.3 after a tone, or 1 after points.
    max_trials
        The cap on a block's trials, in place of the task's.
    seed
        Makes the seed of the n-th run repeatable. By default it is unpredictable. Either way it is recorded.

    Examples
    --------
    In a script, since it does not return until Ctrl-C is pressed::

        serve("study", task="reversal", consent="consent.md")
    """
    wanted = None if task is None else load_task(task)
    options = {
        "consent": _wording(consent, boxes=True),
        "instructions": _wording(instructions, boxes=False),
        "completion_url": completion_url,
        "visible_cue": visible_cue,
        "pause": pause,
    }
    given = {name: value for name, value in options.items() if value is not None}
    check_options(given)
    folder, secret = Path(data).absolute(), secrets.token_urlsafe(24)
    place = str(folder) if (folder / FILE_NAME).exists() else f"{folder}, a new study"
    with _listen(host, port) as listener, writing(folder) as store:
        task = record_task(store, wanted, max_trials)
        pictures = drawings() | read_copies(stored_pictures(store), folder)
        options = remember(store, given)
        setup, background = setup_of(task, options), Background(folder)
        config = uvicorn.Config(
            build_app(task, setup, Sessions(store, task, setup, seed), pictures, background, secret),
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
        _announce(listener, secret, summary(store, place, task, options))
        _run(_Server(config, background), listener)


def _wording(file: PathLike | None, boxes: bool) -> str | None:
    """The file's text, or the empty text for the standard wording."""
    if file is None:
        return None
    return "" if str(file) == STANDARD else read_wording(file, boxes)


class _Server(uvicorn.Server):
    """Stops the background work first, as uvicorn waits for every request in hand."""

    def __init__(self, config: uvicorn.Config, background: Background) -> None:
        super().__init__(config)
        self._background = background

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._background.close()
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


def _announce(listener: socket.socket, secret: str, served: list[str]) -> None:
    host, port = listener.getsockname()[:2]
    address = ip_address(host)
    in_a_link = f"[{host}]" if address.version == 6 else host
    name = socket.gethostname() if address.is_unspecified else in_a_link
    lines = [
        f"Participants:  http://{name}:{port}/?participant=ID",
        f"Experimenter:  http://{name}:{port}/experimenter?secret={secret}",
        "Keep the second link to yourself. Ctrl-C stops the server.",
    ]
    if not address.is_loopback:
        lines.append(
            "Other computers can connect, and plain HTTP can be overheard. The manual shows how to add HTTPS."
        )
    print("\n".join([*lines, "", *served, ""]), end="", flush=True)
