"""From parsed images to the probability of each class, by each of the three methods.

All three refit an example's programs to the test image, and the reverse. ``generative`` judges a refit by the
model's own likelihood, and ``programs`` by a network. The default adds three more terms, and refits only the
examples whose embeddings are nearest. The networks' terms have weights that were fitted on characters left
out of the rest of learning, which calibrates the probabilities.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from inducta.characters.classification import doubt, generative, maps, residuals
from inducta.characters.classification.alignment import STILL, starting_tokens
from inducta.characters.classification.maps import TURNS, draw, embed, judge_overlay
from inducta.characters.classification.networks import Pass, Weights
from inducta.characters.classification.readings import Reading, abridged, unparsed
from inducta.characters.classification.residuals import Refit, judge, judge_untaught, refit
from inducta.characters.model.library import Library
from inducta.errors import InputError, unknown

METHODS = ("default", "programs", "generative")
SHORTLIST = 8
SHARPNESS = 12  # log odds for each unit of cosine between embeddings
TERMS = {"programs": 2, "default": 5}
_OVERLAY_TURNS = TURNS[[0, 6]]
_BATCH = 32  # examples refitted at once, which bounds the memory
_YARDSTICK = [np.array([(30, 85), (30, 20), (70, 25), (70, 50), (30, 55), (75, 85)])]  # an R


class Verdict(NamedTuple):
    """Each class's probability if the image is of one of them, and the evidence on whether it is."""

    probabilities: np.ndarray
    evidence: np.ndarray


class Matcher(ABC):
    """One parsed example of each class, against which test images are scored one at a time."""

    method: str

    def __init__(self, examples: Sequence[Reading]) -> None:
        self.examples = examples

    def probabilities(self, test: Reading, unknown: float) -> np.ndarray:
        """The probability of each class and, last, of none, which before the image is seen is `unknown`."""
        verdict = self.verdict(test)
        none = doubt.none_of_them(self.method, verdict.evidence, unknown)
        return np.append((1 - none) * verdict.probabilities, none)

    @abstractmethod
    def verdict(self, test: Reading) -> Verdict:
        """Score an image against every example."""


class GenerativeMatcher(Matcher):
    """The paper's score, log P(T | C) + log P(C | T) - log P(C), less the log P(T) that all classes share."""

    method = "generative"
    # Neighbouring cells are far from independent, so the model counts its evidence many times over.
    _TEMPERATURE = 22
    _CLOSE = 80  # examples that score within this of the best are searched again, from more starts
    _STARTS = starting_tokens(16)

    @cached_property
    def _cells(self) -> list[np.ndarray]:
        return [generative.cells(example.image) for example in self.examples]

    def verdict(self, test: Reading) -> Verdict:
        cells = generative.cells(test.image)

        def two_way(i: int, starts: np.ndarray) -> float:
            forwards = generative.log_ratio(self.examples[i], test.image, cells, starts)
            return forwards + generative.log_ratio(test, self.examples[i].image, self._cells[i], starts)

        scores = np.array([two_way(i, self._STARTS[:0]) for i in range(len(self.examples))])
        nearest = np.argsort(-scores, kind="stable")[:SHORTLIST]
        for i in nearest[scores[nearest] > scores.max() - self._CLOSE]:
            scores[i] = two_way(i, self._STARTS)
        best = int(scores.argmax())
        for_each_cell = scores / (cells.sum() + self._cells[best].sum())
        evidence = doubt.evidence(test, self.examples, best, for_each_cell[[best]], for_each_cell, least=0.3)
        return Verdict(softmax(scores / self._TEMPERATURE), evidence)


class ProgramMatcher(Matcher):
    """The paper's two-way score, with each refit judged by a network or, with no weights, by its own cost."""

    method = "programs"
    _STARTS = starting_tokens(0)

    def __init__(self, examples: Sequence[Reading], weights: Weights) -> None:
        super().__init__(examples)
        self.weights = weights

    def verdict(self, test: Reading) -> Verdict:
        batches = [self.examples[i : i + _BATCH] for i in range(0, len(self.examples), _BATCH)]
        terms = np.concatenate([self._two_way(test, batch)[0] for batch in batches])
        scores = terms @ self.weights["programs"] if self.weights else terms[:, 0]
        best, fits = int(scores.argmax()), terms[:, 0] - self._perfect[0]
        return Verdict(
            softmax(scores), doubt.evidence(test, self.examples, best, fits[[best]], fits, least=-14)
        )

    @cached_property
    def _perfect(self) -> np.ndarray:
        """The terms of a perfect match. The networks learn only differences, so their zero is arbitrary."""
        return self._with_itself(unparsed(_YARDSTICK))

    def _with_itself(self, reading: Reading) -> np.ndarray:
        return self._two_way(reading, [reading])[0][0]

    def _two_way(self, test: Reading, examples: Sequence[Reading]) -> tuple[np.ndarray, list[Refit]]:
        """The two terms of the paper's score for each example, and the best parses' refits."""
        pairs = _both_ways(test, examples)
        fits, scores = self._judged([refit(program, b.image) for a, b in pairs for program in a.programs])
        firsts = np.cumsum([0] + [len(a.programs) for a, _ in pairs])[:-1]
        # A search can stop at a poor token, so the best parse is refitted again from other starts.
        for start in self._STARTS:
            again, others = self._judged([refit(a.programs[0], b.image, start) for a, b in pairs])
            for first, fit, score in zip(firsts, again, others, strict=True):
                if score > scores[first]:
                    fits[first], scores[first] = fit, score
        one_way = np.logaddexp.reduceat(scores + np.concatenate([a.log_weights for a, _ in pairs]), firsts)
        complexity = [-example.log_evidence / 100 for example in examples]
        return np.column_stack([one_way[::2] + one_way[1::2], complexity]), [fits[i] for i in firsts]

    def _judged(self, fits: list[Refit]) -> tuple[list[Refit], np.ndarray]:
        return fits, judge(Pass(self.weights), fits) if self.weights else judge_untaught(fits)


class Embedded(NamedTuple):
    """A reading, and its image's embedding under each turn, (turns, 128)."""

    reading: Reading
    signature: np.ndarray


class DefaultMatcher(ProgramMatcher):
    """The two-way score and three learned comparisons, for the examples whose embeddings are nearest."""

    method = "default"
    _CLOSE = 3.5  # examples whose embeddings are further than this behind the nearest are not refitted
    _STARTS = starting_tokens(6)
    _LEFT_OUT = 0.05  # the chance that a writer does without one of an example's minor strokes
    _CAUTION = 0.9  # the weights were fitted within the library's alphabets, and are too sure outside them

    def __init__(self, examples: Sequence[Reading], weights: Weights) -> None:
        super().__init__(examples, weights)
        self._embedded = [self._embed(example) for example in examples]
        self._signatures = np.array([each.signature for each in self._embedded])
        self._abridged: dict[int, list[Embedded]] = {}

    def verdict(self, test: Reading) -> Verdict:
        own = self._embed(test)
        shortlist, terms, nearness = self._shortlisted(own, self._CLOSE)
        weights = self._CAUTION * self.weights["default"]
        # The embedding says how much belief the shortlist gets, and the whole score shares that out.
        scores = 1.6 * nearness + logsumexp(terms @ weights) - logsumexp(1.6 * nearness[shortlist])
        scores[shortlist] = terms @ weights
        best, fits = shortlist[scores[shortlist].argmax()], terms[scores[shortlist].argmax()] - self._perfect
        # A rival may be the right one with a stroke left out. That casts doubt, but never changes the label.
        for i in np.setdiff1d(np.argsort(-nearness, kind="stable")[:3], best):
            if forms := self._nearer_forms(i, own, max(nearness[i], nearness.max() - 1)):
                short = logsumexp(self._terms(own, forms) @ weights) + np.log(self._LEFT_OUT)
                scores[i] = max(scores[i], min(np.logaddexp(scores[i], short), scores[best] - 0.1))
        evidence = doubt.evidence(test, self.examples, best, np.delete(fits, 1), nearness, least=4)
        return Verdict(softmax(scores), evidence)

    def shortlisted(self, test: Reading) -> tuple[np.ndarray, np.ndarray]:
        """A wide shortlist of classes, and their terms, for fitting the terms' weights."""
        return self._shortlisted(self._embed(test), within=5)[:2]

    def _shortlisted(self, test: Embedded, within: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nearest classes, their terms, and every class's nearness."""
        nearness = _nearness(self._signatures, test.signature)
        shortlist = np.argsort(-nearness, kind="stable")[:SHORTLIST]
        shortlist = shortlist[nearness[shortlist] > nearness.max() - within]
        return shortlist, self._terms(test, [self._embedded[i] for i in shortlist]), nearness

    def _nearer_forms(self, i: int, test: Embedded, least: float) -> list[Embedded]:
        """Those forms of an example, each short of a stroke, that come nearer than `least` to the test."""
        if i not in self._abridged:
            self._abridged[i] = [self._embed(form) for form in abridged(self.examples[i])]
        return [form for form in self._abridged[i] if _nearness(form.signature, test.signature) > least]

    def _terms(self, test: Embedded, examples: list[Embedded]) -> np.ndarray:
        """A row for each example: the ``programs`` method's terms, overlay, embedding, refitted embedding."""
        readings, signatures = (
            [each.reading for each in examples],
            np.array([each.signature for each in examples]),
        )
        two_way, best = self._two_way(test.reading, readings)
        pairs = list(zip(_both_ways(test.reading, readings), best, strict=True))
        tokens = [draw(a.programs[0], fit.z, turn) for turn in _OVERLAY_TURNS for (a, _), fit in pairs]
        images = [draw(b.image, STILL, turn) for turn in _OVERLAY_TURNS for (_, b), _ in pairs]
        overlay = judge_overlay(Pass(self.weights), tokens, images).reshape(-1, len(examples), 2)
        targets = np.array([(test.signature[0], each[0]) for each in signatures]).reshape(len(pairs), -1)
        refitted = SHARPNESS * np.sum(embed(Pass(self.weights), tokens[: len(pairs)]) * targets, axis=1)
        more = (
            overlay.mean(axis=(0, 2)),
            _nearness(signatures, test.signature),
            refitted.reshape(-1, 2).mean(1),
        )
        return np.column_stack([two_way, *more])

    def _with_itself(self, reading: Reading) -> np.ndarray:
        own = self._embed(reading)
        return self._terms(own, [own])[0]

    def _embed(self, reading: Reading) -> Embedded:
        return Embedded(
            reading, embed(Pass(self.weights), [draw(reading.image, STILL, turn) for turn in TURNS])
        )


def _nearness(signatures: np.ndarray, signature: np.ndarray) -> np.ndarray:
    return SHARPNESS * np.tensordot(signatures, signature, 2).astype(float) / len(TURNS)


def matcher_for(examples: Sequence[Reading], library: Library, method: str) -> Matcher:
    """The matcher of a method, which `check_method` has allowed."""
    if method == "generative":
        return GenerativeMatcher(examples)
    untaught = library.lesion == "learning-to-learn"
    weights = (
        {} if untaught else {name: array.astype(np.float32) for name, array in library.classifier.items()}
    )
    return (DefaultMatcher if method == "default" else ProgramMatcher)(examples, weights)


def check_method(library: Library, method: str) -> None:
    """Refuse a method that is unknown, or that needs networks which the library lacks."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if library.lesion and method == "default":
        raise InputError("The lesions are of the program model: use the method 'generative' or 'programs'.")
    if method == "generative" or library.lesion == "learning-to-learn":
        return
    layers = residuals.SHAPES | maps.EMBEDDING | maps.OVERLAY
    shapes = {name: (inputs + 1, outputs) for name, (inputs, outputs) in layers.items()}
    if {name: array.shape for name, array in library.classifier.items()} != shapes | {
        name: (count,) for name, count in TERMS.items()
    }:
        raise InputError(
            "This library has no networks to classify with: it was learned from too few characters, or by "
            "another version of Inducta. Use the method 'generative', or make the library again."
        )


def _both_ways(test: Reading, examples: Sequence[Reading]) -> list[tuple[Reading, Reading]]:
    """(Whose programs are refitted, to whose image), for each example in one direction and then the other."""
    return [pair for example in examples for pair in ((example, test), (test, example))]
