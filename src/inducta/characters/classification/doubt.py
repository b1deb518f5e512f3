"""The probability that a drawing is none of the examples.

It is a logistic regression on how well the best example fits, and on what makes a good fit likely by chance:
a close second, many classes, and a simple drawing. `benchmarks/characters_doubt.py fit` gives its
coefficients, from episodes in which half of the drawings are unknown.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from inducta.characters.classification.readings import Reading
from inducta.errors import InputError

UNKNOWN = 0.5  # the prior probability, unless the user gives one

# In the order of `evidence`.
COEFFICIENTS = {
    "default": np.array([-7.691, 0.428, -0.483, -0.502, 0.22, -0.678, 0.181, -0.398, -0.57]),
    "programs": np.array([-5.396, 0.341, -0.063, -0.673, 0.154, -1.0]),
    "generative": np.array([10.309, -0.36, -5.266, 4.007, 10.78, -26.403]),
}


def evidence(
    test: Reading, examples: Sequence[Reading], best: int, fits: np.ndarray, scores: np.ndarray, least: float
) -> np.ndarray:
    """What the regression reads: the best example's `fits`, and the highest of the others' `scores`.

    A rival that scores under `least` is as good as none.
    """
    rival = np.delete(scores, best).max(initial=least)
    ours, theirs = test.image, examples[best].image
    aspects = ours.frame[2] / ours.frame[3], theirs.frame[2] / theirs.frame[3]
    stretch = abs(np.log(aspects[0] / aspects[1]))
    return np.array([1, np.log(len(examples)), np.log(ours.points.shape[1] / 50), stretch, rival, *fits])


def none_of_them(method: str, evidence: np.ndarray, unknown: float) -> float:
    """The probability of none, given the evidence and the prior probability `unknown`."""
    return float(expit(COEFFICIENTS[method] @ evidence + logit(unknown)))


def check_prior(unknown: float) -> None:
    if not 0 <= unknown < 1:
        raise InputError(f"unknown is a probability, from 0 to less than 1; got {unknown}.")
