"""The page's web application. It keeps no drawings: the browser sends its earlier ones each time."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from inducta.characters.classification.doubt import UNKNOWN
from inducta.characters.classification.matching import check_method, matcher_for
from inducta.characters.classification.readings import Reading, read
from inducta.characters.generation.examples import generate
from inducta.characters.images import read_image
from inducta.characters.model.ink import SIZE, render
from inducta.characters.model.library import Library
from inducta.characters.parsing.parses import Parses
from inducta.characters.parsing.search import parse_ink
from inducta.errors import InputError

MOST_BYTES = 1_000_000
MOST_EARLIER = 20

Coordinate = Annotated[float, Field(ge=0, le=SIZE)]
Stroke = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1, max_length=2000)]
Strokes = Annotated[list[Stroke], Field(min_length=1, max_length=50)]


class Question(BaseModel):
    """A drawing, and those made before it."""

    strokes: Strokes
    earlier: Annotated[list[Strokes], Field(max_length=MOST_EARLIER)] = []
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class Answerer:
    """Answers questions with one library. It is given only the ink, never the order of the user's strokes."""

    def __init__(self, library: Library) -> None:
        check_method(library, "default")
        self._library = library
        self._reading = lru_cache(4 * MOST_EARLIER)(self._read)

    def _read(self, pixels: bytes) -> Reading | None:
        """A drawing may be kept before the model has refused it, and must not spoil those that follow."""
        try:
            return read(read_image(np.frombuffer(pixels, bool).reshape(SIZE, SIZE)), self._library, 0)
        except InputError:
            return None

    def __call__(self, question: Question) -> dict[str, Any]:
        drawn = _inked(question.strokes)
        ink = read_image(drawn)
        parses = Parses(ink, parse_ink(ink, self._library), self._library)
        examples = generate(parses, 9, seed=question.seed).strokes
        likeness, none = self._compare(drawn, [_inked(each) for each in question.earlier])
        return {
            "parses": parses.to_dict()["parses"],
            "examples": [[stroke.round(1).tolist() for stroke in strokes] for strokes in examples],
            "likeness": likeness,
            "none": none,
        }

    def _compare(
        self, drawn: np.ndarray, earlier: list[np.ndarray]
    ) -> tuple[list[float | None], float | None]:
        """The probability of each earlier drawing, or None if it cannot be read; and that of none of them."""
        readings = [self._reading(each.tobytes()) for each in earlier]
        readable = [reading for reading in readings if reading is not None]
        if not readable or (own := self._reading(drawn.tobytes())) is None:
            return [None] * len(earlier), None
        matcher = matcher_for(readable, self._library, "default")
        probabilities = iter(matcher.probabilities(own, UNKNOWN).tolist())
        likeness = [None if reading is None else next(probabilities) for reading in readings]
        return likeness, next(probabilities)


def _inked(strokes: Strokes) -> np.ndarray:
    return render([np.array(stroke) for stroke in strokes])


def build_app(library: Library) -> Starlette:
    """The application, with its compiled code loaded, so that the first drawing is answered at once."""
    answer = Answerer(library)
    cross = [[(20.0, 50.0), (80.0, 50.0)], [(50.0, 20.0), (50.0, 80.0)]]
    answer(Question(strokes=cross, earlier=[cross]))

    async def drawing(request: Request) -> JSONResponse:
        # Another site's page cannot send this type without the browser first asking, and being refused.
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return JSONResponse({"error": "Send the drawing as application/json."}, 415)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                return JSONResponse({"error": f"The drawings are over {MOST_BYTES:,} bytes."}, 413)
        try:
            return JSONResponse(await run_in_threadpool(answer, Question.model_validate_json(body)))
        except ValidationError as error:
            return JSONResponse({"error": f"That is not one character: {error.errors()[0]['msg']}."}, 422)
        except InputError as error:
            return JSONResponse({"error": str(error)}, 422)

    return Starlette(
        routes=[
            Route("/drawing", drawing, methods=["POST"]),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
    )
