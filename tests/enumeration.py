"""The oracle for the Bayesian learners: a weight for every mapping, by brute force."""

from itertools import permutations, product

import numpy as np
from scipy.optimize import brentq


class Enumeration:
    """`flat-bayes` or `hierarchical-bayes`, with the joint weight of each structure and mapping."""

    def __init__(self, task, flat=False, stay=0.99, named=1000 / 362875):
        n, keys = len(task.stimuli), range(len(task.responses))
        self.task, self.flat, self.stay = task, flat, stay
        self.all = np.array(
            list(permutations(keys, n) if task.one_to_one else product(keys, repeat=n)), np.int8
        )
        self.members = np.zeros((len(task.structures) + 1, len(self.all)), bool)
        for row, structure in zip(self.members, task.structures, strict=False):
            for name in structure.mappings:
                row |= (self.all == task.mappings[name]).all(1)
        listed = self.members.any(0)
        self.members[-1] = ~listed
        self.odds = np.array([*(s.odds for s in task.structures), (~listed).any()], float)
        named = max(named, 10 / (~listed).sum()) if (~listed).any() else named  # as the manual says
        self.weights = np.where(listed, named, 1 / max((~listed).sum(), 1))
        self.joint = None

    def start(self):
        if self.joint is None or not self.task.recurring:
            first = self.joint is None
            self._spread(self.weights if self.flat else self.odds, None)
            if not (first and self.task.initial):
                return
            self.joint *= (self.all == self.task.mappings[self.task.initial]).all(1)
        posterior = self.joint.sum(0 if self.flat else 1) / self.joint.sum()
        weights = self.weights if self.flat else self.odds
        if (weights > 0).sum() > 1:
            leaving = posterior / (weights.sum() - weights)
            posterior = self.stay * posterior + (1 - self.stay) * weights * (leaving.sum() - leaving)
        changing = any(structure.changes for structure in self.task.structures)
        self._spread(
            posterior, [self.probabilities(s) for s in range(self.all.shape[1])] if changing else None
        )

    def _spread(self, prior, last):
        if self.flat:
            self.joint = prior * (np.arange(len(self.members))[:, None] == self.members.argmax(0))
            return
        within = self.members.astype(float)
        for row, structure in zip(within, self.task.structures, strict=False):
            if structure.changes:
                factor, row[:] = self._factor(structure.changes), 1
                for stimulus, marginal in enumerate(last or ()):
                    row *= (marginal + factor * (1 - marginal))[self.all[:, stimulus]]
        self.joint = prior[:, None] * within / np.maximum(within.sum(1, keepdims=True), 1e-300)

    def _factor(self, changes):
        differences = (self.all != self.all[0]).sum(1)
        excess = lambda factor: np.average(differences, weights=factor**differences) - changes  # noqa: E731
        return brentq(excess, 0, 1, xtol=1e-15) if excess(1.0) > 0 else 1.0

    def probabilities(self, stimulus, likelihood=1.0):
        weights = np.bincount(self.all[:, stimulus], self.joint.sum(0) * likelihood, len(self.task.responses))
        return weights / weights.sum()

    def structures(self):
        return self.joint.sum(1) / self.joint.sum()

    def update(self, stimulus, response, correct):
        self.joint *= (self.all[:, stimulus] == response) == correct
