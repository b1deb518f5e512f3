"""Parsed programs as outlines, whose modes are those of the token model P(θ | ψ)."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from inducta.characters.classification.outlines import WEIGHT, Outline, X, Y, outline_of, pliable, with_modes
from inducta.characters.model.ink import render
from inducta.characters.model.library import Library
from inducta.characters.model.program import Program
from inducta.characters.model.splines import CURVE
from inducta.characters.model.tokens import variation
from inducta.characters.parsing.search import parse_ink
from inducta.parallel import spread

_CHUNK = 100
GAIN = 0.8  # a refit picks the best token, and so needs less room than a random one takes
_NEGLIGIBLE = 0.02  # the posterior weight below which a parse is not refitted
_MINOR = 0.3  # of a character's ink
_POSE_SD = 0.12  # how far a token's centre and log size may stray from those of the image that it explains


class Reading(NamedTuple):
    """An image's ink and its likely programs, best first, with their log weights and log P(image).

    `best` is the first of those programs as strokes, where the image was parsed.
    """

    image: Outline
    programs: list[Outline]
    log_weights: np.ndarray
    log_evidence: float
    best: Program | None = None


def read(ink: np.ndarray, library: Library, seed: int, keep: int = 5) -> Reading:
    """Parse an image, ready for refitting."""
    parses = parse_ink(ink, library, keep, seed)
    scores = np.array([parse.score for parse in parses])
    evidence = float(logsumexp(scores))
    likely = int(np.sum(scores - evidence > np.log(_NEGLIGIBLE)))
    programs = [program_outline(parse.program, library) for parse in parses[:likely]]
    return Reading(outline_of(ink), programs, scores[:likely] - evidence, evidence, parses[0].program)


def unparsed(strokes: list[np.ndarray], log_evidence: float = 0.0) -> Reading:
    """Pen paths as a reading, quickly: it bends as any line might, and not as its strokes would."""
    outline = outline_of(render(strokes))
    return Reading(outline, [pliable(outline)], np.zeros(1), log_evidence)


def abridged(reading: Reading) -> list[Reading]:
    """The character without each of its minor strokes in turn, such as the bar of a 7, the shortest first."""
    strokes = reading.best.strokes() if reading.best else []
    amounts = np.array([len(stroke) + 4 for stroke in strokes])  # of ink, with the pen's round ends
    minor = [i for i in np.argsort(amounts)[:4] if amounts[i] < _MINOR * amounts.sum()]
    return [unparsed(strokes[:i] + strokes[i + 1 :], reading.log_evidence) for i in minor]


def read_all(
    inks: np.ndarray, library: Library, *, seed: int, jobs: int | None, keep: int = 5
) -> list[Reading]:
    """Parse many images, in other processes if that is worth the time that they take to start."""
    chunks = [inks[i : i + _CHUNK] for i in range(0, len(inks), _CHUNK)]
    work = partial(_read_chunk, library, seed, keep)
    parts = spread(work, chunks, jobs=jobs, processes=len(chunks) > 5, label="Parsing")
    return [reading for part in parts for reading in part]


def _read_chunk(library: Library, seed: int, keep: int, inks: np.ndarray) -> list[Reading]:
    return [read(ink, library, seed, keep) for ink in inks]


def program_outline(program: Program, library: Library) -> Outline:
    """The program's ink, with each point moving as the pen does from token to token.

    Outlines are centred and scaled, which is the paper's start of a refit, so the tokens are conditioned on
    keeping about that centre and size.
    """
    outline = outline_of(render(program.strokes()))
    places, weights = outline.points[[X, Y]].T.astype(float), outline.points[WEIGHT]
    pen = (CURVE @ program.controls).reshape(-1, 2)
    gaps = (places * outline.frame[2:] + outline.frame[:2])[:, None] - pen
    piece, spot = np.divmod(np.einsum("npa,npa->np", gaps, gaps).argmin(axis=1), len(CURVE))
    loadings = np.einsum("nc,ncaf->anf", CURVE[spot], variation(program, library).loadings[piece])
    covariance = np.zeros((len(places), len(places)))
    for axis, moves in enumerate(GAIN * loadings / outline.frame[2:, None, None]):
        prior = moves @ moves.T
        pose = np.array([weights, weights * places[:, axis]])
        shared = pose @ prior
        covariance += prior - shared.T @ np.linalg.solve(shared @ pose.T + _POSE_SD**2 * np.eye(2), shared)
    return with_modes(outline, covariance / 2)
