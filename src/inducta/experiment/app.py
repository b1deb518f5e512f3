"""The web application: its routes, and who may use each."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from inducta.experiment.background import Background
from inducta.experiment.commits import Committer
from inducta.experiment.messages import About, Answers, Cue, Join, Press, Refusal, Reply, Visit
from inducta.experiment.pages import experimenter_page, participant_page, refusal_page
from inducta.experiment.pictures import MEDIA_TYPES
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.learning.task import Task

MAX_REQUEST_BYTES = 8_192

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
# An SVG runs no script even if it is opened by itself.
_PICTURE_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
}
_OLD_LINK = "This link no longer works. Use the one that the server printed when it last started."

Endpoint = Callable[[Request], Awaitable[Response]]
Message = TypeVar("Message", bound=About)


def build_app(
    task: Task,
    setup: Setup,
    sessions: Sessions,
    pictures: Mapping[str, bytes],
    background: Background,
    secret: str,
) -> Starlette:
    committer = Committer(sessions)

    def acting(kind: type[Message], action: Callable[[Message, str], Reply]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            message = kind.model_validate_json(await _body(request))
            return JSONResponse(await committer.commit(lambda: action(message, _bearer(request))))

        return endpoint

    def asking(question: str) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            answer = await background.ask(question, request.query_params.get("find", ""))
            return Response(answer, media_type="application/json")

        return endpoint

    async def download(request: Request) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="trials.csv"'}
        return Response(await background.ask("download"), media_type="text/csv", headers=headers)

    async def picture(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in pictures:
            raise Refusal(404, "There is no such picture.")
        return Response(pictures[name], 200, _PICTURE_HEADERS, MEDIA_TYPES[Path(name).suffix or ".svg"])

    def private(method: str, path: str, endpoint: Endpoint) -> Route:
        async def guarded(request: Request) -> Response:
            given = request.query_params.get("secret") or _bearer(request)
            if secrets.compare_digest(given.encode(), secret.encode()):
                return await endpoint(request)
            if "text/html" in request.headers.get("accept", ""):
                return HTMLResponse(refusal_page(_OLD_LINK), 403, _PAGE_HEADERS)
            raise Refusal(403, _OLD_LINK)

        return Route(f"/experimenter{path}", guarded, methods=[method])

    routes = [
        Route("/api/press", acting(Press, sessions.press), methods=["POST"]),
        Route("/api/state", acting(Visit, sessions.state), methods=["POST"]),
        Route("/api/join", acting(Join, sessions.join), methods=["POST"]),
        Route("/api/leave", acting(About, sessions.leave), methods=["POST"]),
        Route("/api/check", acting(Answers, sessions.check), methods=["POST"]),
        Route("/api/cue", acting(Cue, sessions.choose_cue), methods=["POST"]),
        Route("/", _fixed(participant_page(task, setup, sessions.edition), "text/html")),
        Route("/pictures/{name}", picture),
        *(
            Route(f"/static/{file.name}", _fixed(file.read_text("utf-8"), media_type))
            for file in (files("inducta.experiment") / "static").iterdir()
            if (media_type := _MEDIA_TYPES.get(Path(file.name).suffix))
        ),
        private("GET", "", _fixed(experimenter_page(task), "text/html")),
        private("GET", "/overview", asking("overview")),
        private("GET", "/observer", asking("observer")),
        private("GET", "/trials.csv", download),
        private("POST", "/abandon", acting(About, lambda about, _: sessions.abandon(about))),
        private("POST", "/readmit", acting(About, lambda about, _: sessions.readmit(about))),
    ]
    return Starlette(
        routes=routes,
        exception_handlers=dict.fromkeys((Refusal, ValidationError, ClientDisconnect), _refuse),
    )


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise Refusal(413, "The request is too large.")
    return body


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _fixed(text: str, media_type: str) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(text, media_type=media_type, headers=_PAGE_HEADERS)

    return endpoint


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        error = Refusal(
            422, f"The {' '.join(map(str, first['loc'])) or 'request'} is not valid. {first['msg']}."
        )
    refusal = error if isinstance(error, Refusal) else Refusal(400, "The request broke off.")
    return JSONResponse({"error": str(refusal), "kind": refusal.kind}, refusal.status)
