"""From parsed images to the probability of each class.

The ``programs`` method is the paper's two-way score. For a test image T and an example C it adds up log P(T
| C) + log P(C | T) and -log P(C), where P(B | A) sums over A's parses, each refitted to B. The default
method adds three more terms, and refits only the examples whose embeddings are nearest. Each term has a
weight that was fitted on characters left out of the rest of learning, which calibrates the probabilities.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from inducta.characters.classification import maps, residuals
from inducta.characters.classification.alignment import STILL
from inducta.characters.classification.maps import TURNS, draw, embed, judge_overlay
from inducta.characters.classification.networks import Pass, Weights
from inducta.characters.classification.programs import Reading
from inducta.characters.classification.residuals import Refit, judge, judge_untaught, refit
from inducta.characters.model.library import Library
from inducta.errors import InputError, unknown

METHODS = ("default", "programs")
SHORTLIST = 8
SHARPNESS = 12  # log odds for each unit of cosine between embeddings
TERMS = {"programs": 2, "default": 5}
_OVERLAY_TURNS = TURNS[[0, 6]]
_BATCH = 32  # examples refitted at once, which bounds the memory


def weights_of(library: Library, method: str) -> Weights | None:
    """The library's weights, checked, or None if its lesion takes away all that was learned."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if library.lesion and method != "programs":
        raise InputError("The lesions are of the program model: use them with the method 'programs'.")
    if library.lesion == "learning-to-learn":
        return None
    layers = residuals.SHAPES | maps.EMBEDDING | maps.OVERLAY
    shapes = {name: (inputs + 1, outputs) for name, (inputs, outputs) in layers.items()}
    if {name: array.shape for name, array in library.classifier.items()} != shapes | {
        name: (count,) for name, count in TERMS.items()
    }:
        raise InputError(
            "This library cannot classify: it was learned from too few characters, or by another version "
            "of Inducta. Make it again with `inducta characters learn`."
        )
    return {name: array.astype(np.float32) for name, array in library.classifier.items()}


def signature(reading: Reading, weights: Weights) -> np.ndarray:
    """An image's embedding under each turn, (turns, 128)."""
    return embed(Pass(weights), [draw(reading.image, STILL, turn) for turn in TURNS])


class Scorer:
    """One parsed example of each class, against which test images are scored one at a time."""

    def __init__(self, examples: Sequence[Reading], weights: Weights | None, method: str) -> None:
        self.examples, self.weights = examples, weights
        self.signatures = None
        if weights and method == "default":
            self.signatures = np.array([signature(example, weights) for example in examples])

    def probabilities(self, test: Reading) -> np.ndarray:
        """The probability of each class, given that the image is of one of them, all equally likely."""
        if self.weights is None or self.signatures is None:
            batches = [self.examples[i : i + _BATCH] for i in range(0, len(self.examples), _BATCH)]
            terms = np.concatenate([self._two_way(test, batch)[0] for batch in batches])
            return softmax(terms @ self.weights["programs"] if self.weights else terms[:, 0])
        shortlist, terms, probabilities = self.shortlisted(test)
        # The embedding says how much belief the shortlist gets, and the whole score shares that out.
        probabilities[shortlist] = probabilities[shortlist].sum() * softmax(terms @ self.weights["default"])
        return probabilities

    def shortlisted(self, test: Reading) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nearest classes, their terms (the ``programs`` method's first), and the embedding's belief."""
        assert self.weights is not None and self.signatures is not None
        own = signature(test, self.weights)
        nearness = SHARPNESS * np.tensordot(self.signatures, own, 2).astype(float) / len(TURNS)
        shortlist = np.argsort(-nearness, kind="stable")[:SHORTLIST]
        examples = [self.examples[i] for i in shortlist]
        two_way, best = self._two_way(test, examples)
        pairs = list(zip(_both_ways(test, examples), best, strict=True))
        tokens = [draw(a.programs[0], fit.z, turn) for turn in _OVERLAY_TURNS for (a, _), fit in pairs]
        images = [draw(b.image, STILL, turn) for turn in _OVERLAY_TURNS for (_, b), _ in pairs]
        overlay = judge_overlay(Pass(self.weights), tokens, images).reshape(-1, len(examples), 2)
        targets = np.array([(own[0], self.signatures[i, 0]) for i in shortlist]).reshape(len(pairs), -1)
        refitted = SHARPNESS * np.sum(embed(Pass(self.weights), tokens[: len(pairs)]) * targets, axis=1)
        more = overlay.mean(axis=(0, 2)), nearness[shortlist], refitted.reshape(-1, 2).mean(axis=1)
        return shortlist, np.column_stack([two_way, *more]), softmax(2 * nearness)

    def _two_way(self, test: Reading, examples: Sequence[Reading]) -> tuple[np.ndarray, list[Refit]]:
        """The two terms of the paper's score for each example, and the best parses' refits."""
        pairs = _both_ways(test, examples)
        fits = [refit(program, b.image) for a, b in pairs for program in a.programs]
        scores = judge(Pass(self.weights), fits) if self.weights else judge_untaught(fits)
        firsts = np.cumsum([0] + [len(a.programs) for a, _ in pairs])[:-1]
        one_way = np.logaddexp.reduceat(scores + np.concatenate([a.log_weights for a, _ in pairs]), firsts)
        complexity = [-example.log_evidence / 100 for example in examples]
        return np.column_stack([one_way[::2] + one_way[1::2], complexity]), [fits[i] for i in firsts]


def _both_ways(test: Reading, examples: Sequence[Reading]) -> list[tuple[Reading, Reading]]:
    """(Whose programs are refitted, to whose image), for each example in one direction and then the other."""
    return [pair for example in examples for pair in ((example, test), (test, example))]
