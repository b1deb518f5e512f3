"""Learning to classify from background images: three small networks, and the weights that combine them."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from inducta import progress
from inducta.characters.classification import maps, residuals
from inducta.characters.classification.alignment import STILL, F
from inducta.characters.classification.maps import TURNS, draw, embed, judge_overlay
from inducta.characters.classification.matching import SHARPNESS, TERMS, DefaultMatcher
from inducta.characters.classification.networks import Optimiser, Pass, Weights, initial
from inducta.characters.classification.outlines import MODES, Outline, pliable
from inducta.characters.classification.readings import Reading, read_all
from inducta.characters.classification.residuals import Refit, judge, refit
from inducta.characters.model.library import Library
from inducta.characters.omniglot import Images

FEWEST = 8  # characters with two or more drawings
_MOST_STEPS = 2400
_BLOCK = 12  # neighbouring characters of an alphabet that are kept aside together

Alphabet = list[list[Reading]]  # each character's drawings


class Contest(NamedTuple):
    """One drawing against four others, the first of its own character: each pair in both directions."""

    programs: list[Outline]
    images: list[Outline]
    refits: list[Refit]


def learn_classifier(images: Images, library: Library, *, seed: int = 0, jobs: int | None = None) -> Weights:
    """The arrays for `Library.classifier`; none if there are fewer than `FEWEST` characters to learn from."""
    characters, drawings = np.unique(images.character, return_counts=True)
    if np.sum(drawings > 1) < FEWEST:
        return {}
    images = images[np.isin(images.character, characters[drawings > 1])]
    readings = read_all(images.ink, library, seed=seed, jobs=jobs, keep=1)
    alphabets = []
    for name in np.unique(images.alphabet):
        members = np.unique(images.character[images.alphabet == name])
        rows_of_each = [np.flatnonzero(images.character == character) for character in members]
        alphabets.append([[readings[row] for row in rows] for rows in rows_of_each])
    taught, aside = _set_aside(alphabets)
    steps, rng = min(_MOST_STEPS, len(images) // 3), np.random.default_rng(seed)
    with threadpool_limits(1):  # more threads would change the rounding, and gain little on matrices so small
        weights = _learn_embedding(taught, steps, rng)
        weights |= _learn_judges(taught, weights, steps, rng)
        weights = {name: layer.astype(np.float16) for name, layer in weights.items()}
        return weights | _calibrate(aside, {name: layer.astype(F) for name, layer in weights.items()}, rng)


def _set_aside(alphabets: list[Alphabet]) -> tuple[list[Alphabet], list[Alphabet]]:
    """Take a tenth of the characters, in blocks from the largest alphabets, for calibration."""
    if np.median([len(alphabet) for alphabet in alphabets]) < FEWEST:  # too small to give rivals: pool them
        alphabets = [[character for alphabet in alphabets for character in alphabet]]
    taught, aside = sorted(alphabets, key=len, reverse=True), []
    for i in range(min(len(taught), 1 + sum(map(len, taught)) // (10 * _BLOCK))):
        size = min(_BLOCK, len(taught[i]) // 3)
        aside.append(taught[i][:size])
        taught[i] = taught[i][size:]
    return [alphabet for alphabet in taught if len(alphabet) > 1], [
        block for block in aside if len(block) > 1
    ]


def _pick(alphabets: Sequence[Sequence], rng: np.random.Generator) -> int:
    """An alphabet, in proportion to its characters."""
    sizes = np.array([len(alphabet) for alphabet in alphabets])
    return int(rng.choice(len(sizes), p=sizes / sizes.sum()))


def _turn(rng: np.random.Generator) -> np.ndarray:
    """A rotation and perhaps a reflection, which makes a new alphabet of an old one."""
    angle = (rng.random() < 0.3) * rng.uniform(0, np.pi / 2)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]], F)
    return rotation @ TURNS[rng.integers(len(TURNS))]


def _learn_embedding(alphabets: list[Alphabet], steps: int, rng: np.random.Generator) -> Weights:
    """Teach each drawing to pick out its character's other two from a batch (Khosla et al. 2020)."""
    outlines = [
        [[pliable(each.image) for each in character] for character in alphabet] for alphabet in alphabets
    ]
    optimiser = Optimiser(initial(maps.EMBEDDING, rng), 0.05, steps)
    with progress.bar("Learning the embedding", steps) as advance:
        for _ in range(steps):
            batch = []
            for alphabet, turn in [(outlines[_pick(outlines, rng)], _turn(rng)) for _ in range(3)]:
                for character in (alphabet[i] for i in rng.permutation(len(alphabet))[:16]):
                    style = turn @ (TURNS[0] + 0.06 * rng.standard_normal((2, 2), F))
                    for i in np.resize(rng.permutation(len(character)), 3):
                        batch.append(draw(character[i], 0.6 * rng.standard_normal((2, MODES), F), style))
            net = Pass(optimiser.weights)
            unit, labels, others = embed(net, batch), np.arange(len(batch)) // 3, 1 - np.eye(len(batch))
            odds = np.exp(SHARPNESS * unit @ unit.T) * others
            slope = odds / odds.sum(axis=1, keepdims=True) - (labels[:, None] == labels) * others / 2
            optimiser.step(net.backward((slope + slope.T) @ unit))
            advance(1)
    return optimiser.weights


def _contest(alphabet: Alphabet, vectors: list[np.ndarray], rng: np.random.Generator) -> Contest:
    """A drawing, another of its character, two of the characters most like it, and one of any."""
    character = rng.integers(len(alphabet))
    drawer, other = rng.choice(len(alphabet[character]), 2, replace=False)
    rivals = np.array([each[other % len(each)] for each in vectors])
    nearness = rivals @ vectors[character][drawer] + 0.05 * rng.gumbel(size=len(rivals))
    nearness[character] = -np.inf
    order = np.argsort(-nearness)[:-1]
    test = alphabet[character][drawer]
    examples = [
        alphabet[c][other % len(alphabet[c])] for c in (character, *np.resize(order, 2), rng.choice(order))
    ]
    programs = [reading.programs[0] for example in examples for reading in (example, test)]
    images = [reading.image for example in examples for reading in (test, example)]
    return Contest(programs, images, list(map(refit, programs, images)))


def _first_wins(scores: np.ndarray) -> np.ndarray:
    """The slope of the cross-entropy when the first of each row's scores should be the highest."""
    return softmax(scores, axis=1) - np.eye(scores.shape[1])[0]


def _learn_judges(
    alphabets: list[Alphabet], embedding: Weights, steps: int, rng: np.random.Generator
) -> Weights:
    """Teach the two networks that judge a refit, on a stream of contests that each serve a few times."""
    vectors = [
        [
            embed(Pass(embedding), [draw(each.image, STILL, TURNS[0]) for each in character])
            for character in alphabet
        ]
        for alphabet in alphabets
    ]
    points = Optimiser(initial(residuals.SHAPES, rng), 0.03, steps)
    overlay = Optimiser(initial(maps.OVERLAY, rng), 0.04, steps)
    recent: deque[Contest] = deque(maxlen=2000)
    with progress.bar("Learning to judge refits", steps) as advance:
        for _ in range(steps):
            for a in [_pick(alphabets, rng) for _ in range(16)]:
                recent.append(_contest(alphabets[a], vectors[a], rng))
            contests = [recent[i] for i in rng.integers(len(recent), size=32)]
            net = Pass(points.weights)
            scores = judge(net, [fit for contest in contests for fit in contest.refits])
            points.step(net.backward(_first_wins(scores.reshape(-1, 4, 2).sum(axis=2)).repeat(2)[:, None]))

            tokens, images = [], []
            for contest in contests:
                turn = _turn(rng)
                for i in range(rng.integers(2), 6, 2):  # the three closest calls, in one direction
                    tokens.append(draw(contest.programs[i], contest.refits[i].z, turn))
                    images.append(draw(contest.images[i], STILL, turn))
            net = Pass(overlay.weights)
            scores = judge_overlay(net, tokens, images)
            overlay.step(net.backward(_first_wins(scores.reshape(-1, 3)).reshape(-1, 1)))
            advance(1)
    return points.weights | overlay.weights


def _calibrate(blocks: list[Alphabet], weights: Weights, rng: np.random.Generator) -> Weights:
    """Fit each method's weights on its terms, by softmax regression on episodes of unseen characters."""
    trials = []
    with progress.bar("Calibrating", len(blocks)) as advance:
        for block in blocks:
            for drawer in range(max(map(len, block))):
                matcher = DefaultMatcher([character[drawer % len(character)] for character in block], weights)
                for answer, character in enumerate(block):
                    test = character[(drawer + rng.integers(1, len(character))) % len(character)]
                    shortlist, terms = matcher.shortlisted(test)
                    if answer in shortlist:
                        trials.append(terms - terms[shortlist == answer])
            advance(1)
    # Each network was taught to give log odds, so the weights are drawn towards a plain average.
    starts = {"programs": np.array([1.0, 0]), "default": np.array([0.4, 0, 0.4, 0.4, 0.4])}
    return {method: minimize(partial(_loss, trials, starts[method]), starts[method]).x for method in TERMS}


def _loss(trials: list[np.ndarray], start: np.ndarray, weights: np.ndarray) -> float:
    """Cross-entropy, for terms that are relative to the right answer's, with a pull towards `start`."""
    scores = np.concatenate(trials)[:, : len(weights)] @ weights
    firsts = np.cumsum([0, *map(len, trials)])[:-1]
    return np.logaddexp.reduceat(scores, firsts).sum() + 20 * np.sum((weights - start) ** 2)
