"""From ink to its best few programs: propose walks, rank them by the prior, and fit the best to the ink."""

import numpy as np

from inducta.characters.model.ink import score_image
from inducta.characters.model.library import Library
from inducta.characters.model.prior import explain, score_counts, score_program, score_strokes
from inducta.characters.model.program import Parse
from inducta.characters.model.splines import resample, segment
from inducta.characters.parsing.ordering import arrange
from inducta.characters.parsing.refining import outline_of, refine
from inducta.characters.parsing.skeleton import Skeleton, skeleton_of
from inducta.characters.parsing.walks import distinct, path_of, random_walks, unbroken_path

BLUR, NOISE = 0.8, 0.002  # of the image model, when a parse is scored
_WALKS = 96
_ARRANGED = 8  # walks whose stroke order is searched
_PLACING = -6.0  # about what it costs to place a stroke, until the order is known


def parse_ink(ink: np.ndarray, library: Library, keep: int = 5, seed: int = 0) -> list[Parse]:
    """The best parses of a 105 × 105 boolean image, best first: at least one, and at most `keep`."""
    skeleton = skeleton_of(ink)
    if library.lesion == "compositionality":
        candidates = [[segment(resample(unbroken_path(skeleton)))[0]]]
    else:
        candidates = _shortlist(skeleton, library, keep, np.random.default_rng(seed))
    outline = outline_of(ink)
    parses = []
    for strokes in candidates:
        counts = np.array([len(stroke) for stroke in strokes])
        program = explain(refine(np.concatenate(strokes), counts, outline), counts, library)
        fit = score_image(program.controls, ink, BLUR, NOISE)
        parses.append(Parse(program, score_program(program, library), fit))
    return sorted(parses, key=lambda parse: -parse.score)


def _shortlist(
    skeleton: Skeleton, library: Library, keep: int, rng: np.random.Generator
) -> list[list[np.ndarray]]:
    """The most probable walks, each as its strokes' control points in their best order and direction."""
    walks = distinct(random_walks(skeleton, min(_WALKS, 6 * len(skeleton.paths)), rng))
    numbers = {stroke: i for i, stroke in enumerate(dict.fromkeys(s for walk in walks for s in walk))}
    strokes, misfits = zip(*(segment(path_of(stroke, skeleton)) for stroke in numbers), strict=True)
    controls, counts = np.concatenate(strokes), np.array([len(stroke) for stroke in strokes])
    forwards = score_strokes(controls, counts, library)[0]
    backwards = score_strokes(controls[::-1, ::-1], counts[::-1], library)[0][::-1]
    scores = np.stack([forwards, backwards], axis=1) - np.array(misfits)[:, None]

    members = [[numbers[stroke] for stroke in walk] for walk in walks]
    alone = (scores.max(axis=1) + _PLACING).tolist()
    members.sort(key=lambda rows: -sum([alone[row] for row in rows]))
    ranked = []
    for rows in members[: max(_ARRANGED, keep)]:
        arranged, score = arrange([strokes[row] for row in rows], scores[rows], library)
        ranked.append((score + score_counts(counts[rows], library), arranged))
    return [arranged for _, arranged in sorted(ranked, key=lambda pair: -pair[0])[:keep]]
