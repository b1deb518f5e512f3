"""The magnet's formulas in one dimension (Feldman, Griffiths & Morgan 2009).

A target T comes from category c as Normal(μ_c, σ²_c) and is heard as S ~ Normal(T, σ²_S). Results have a row
for each category and a column for each stimulus.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Line:
    """Categories on a line. Arrays have a row for each category, and one column or one for each stimulus."""

    means: np.ndarray
    variances: np.ndarray
    noise: np.ndarray
    log_priors: np.ndarray

    @cached_property
    def total(self) -> np.ndarray:
        """V_c = σ²_c + σ²_S, the variance of the sounds of a category."""
        return self.variances + self.noise

    @cached_property
    def quadratics(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(a, b, c) of each category's log odds against the first: a x² + b x + c at x = S - μ_1.

        With equal variances a is exactly 0, so the odds stay right however far out the stimulus lies.
        """
        apart, precision = self.means - self.means[:1], 1 / self.total
        level = self.log_priors + 0.5 * np.log(precision) - 0.5 * apart**2 * precision
        return 0.5 * (precision[:1] - precision), apart * precision, level - level[:1]

    def log_odds(self, stimuli: np.ndarray, categories: slice = slice(None)) -> np.ndarray:
        a, b, c = (term[categories] for term in self.quadratics)
        x = stimuli - self.means[0]
        return (a * x + b) * x + c if a.any() else b * x + c

    def identify(self, stimuli: np.ndarray) -> np.ndarray:
        """w_c ∝ π_c Normal(S; μ_c, V_c)."""
        weights = self.log_odds(stimuli)
        weights -= weights.max(axis=0)
        np.exp(weights, out=weights)
        weights /= weights.sum(axis=0)
        return weights

    def targets(self, stimuli: np.ndarray) -> np.ndarray:
        """m_c = E[T | S, c] = (σ²_c S + σ²_S μ_c) / V_c."""
        kept, pull = self._lines
        return kept * stimuli + pull

    def percept(self, stimuli: np.ndarray) -> np.ndarray:
        """E[T | S] = Σ w_c m_c."""
        if len(self.means) != 2:
            return np.einsum("cs,cs->s", self.identify(stimuli), self.targets(stimuli))
        kept, pull = self._lines
        gap = pull[0] - pull[1]  # m_1 - m_2
        if not np.array_equal(*kept):
            gap = (kept[0] - kept[1]) * stimuli + gap
        return gap * self._first(stimuli) + (kept[1] * stimuli + pull[1])

    def warping(self, stimuli: np.ndarray) -> np.ndarray:
        """dE[T | S]/dS = Var(T | S) / σ²_S = Σ w_c σ²_c / V_c + σ²_S Var_w((S - μ_c) / V_c)."""
        kept, _ = self._lines
        a, b, _ = self.quadratics
        if len(self.means) == 2:
            first = self._first(stimuli)
            slope = 2 * a[1] * (stimuli - self.means[0]) + b[1] if a.any() else b[1]
            return first * (self.noise * slope**2 * (1 - first) + (kept[0] - kept[1])) + kept[1]
        weights = self.identify(stimuli)
        slopes = 2 * a * (stimuli - self.means[0]) + b
        slopes -= np.einsum("cs,cs->s", weights, slopes)
        slopes *= slopes * self.noise
        slopes += kept
        return np.einsum("cs,cs->s", weights, slopes)

    def same(self, first: np.ndarray, second: np.ndarray, threshold: np.ndarray | float) -> np.ndarray:
        """The probability that targets drawn from the two posteriors differ by at most `threshold`."""
        from scipy.special import ndtr

        unsure = self.variances * self.noise / self.total
        spread = np.sqrt(np.maximum(unsure[:, None] + unsure, 1e-300))
        apart = np.abs(self.targets(first)[:, None] - self.targets(second))
        near = ndtr((threshold - apart) / spread) - ndtr((-threshold - apart) / spread)
        return np.einsum("cs,ds,cds->s", self.identify(first), self.identify(second), near)

    def boundaries(self) -> np.ndarray:
        """The stimuli at which the likeliest category changes, in ascending order."""
        terms = np.hstack(self.quadratics)
        found = []
        for one in range(len(terms)):
            for other in range(one):
                roots = np.roots(terms[one] - terms[other])
                crossings = roots[np.isreal(roots)].real + self.means[0]
                odds = self.log_odds(crossings)
                found += crossings[np.isclose(odds[one], odds.max(axis=0), rtol=1e-9, atol=1e-9)].tolist()
        return np.unique(found)

    @cached_property
    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        return self.variances / self.total, self.noise * self.means / self.total

    def _first(self, stimuli: np.ndarray) -> np.ndarray:
        """w_1 of two categories, which takes one exponential."""
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(self.log_odds(stimuli, slice(1, 2))[0]))
