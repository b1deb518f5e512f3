"""`demo`: serving the page to this computer alone."""

import socket
from contextlib import suppress

import uvicorn

from inducta import progress
from inducta.characters.demonstration.app import build_app
from inducta.characters.model.library import Library, load_library
from inducta.errors import InputError
from inducta.files import PathLike


def demo(port: int = 8105, *, library: PathLike | Library | None = None) -> None:
    """Serve the drawing page to this computer alone, until Ctrl-C. It prints the address to open.

    Parameters
    ----------
    port
        The port to listen on; 0 takes any free one.
    library
        A library or its file, if not the one shipped.

    Examples
    --------
    This returns only when it is interrupted::

        demo(port=0)
    """
    loaded = load_library(library)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}") from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with progress.bar("Starting (the first run also compiles)"):
            app = build_app(loaded)
        print(f"Draw at http://127.0.0.1:{listener.getsockname()[1]}/ and stop with Ctrl-C.", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=64)).run([listener])
