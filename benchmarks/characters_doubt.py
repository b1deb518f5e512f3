"""How well `classify` tells unknown characters from known ones, and whether its probabilities are calibrated.

    python benchmarks/characters_doubt.py        measures both, on the test alphabets
    python benchmarks/characters_doubt.py fit    prints the coefficients of doubt.py, from other alphabets

In an episode one person draws the examples. Another draws some of those characters, and as many others of the
same alphabet. Needs Omniglot's `images_background.zip`.
"""

import sys
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.stats import mannwhitneyu

from inducta.characters import load_library, omniglot
from inducta.characters.classification.matching import METHODS, matcher_for
from inducta.characters.classification.readings import read

LIBRARY = load_library()
# The development alphabets have few simple characters, so doubt is fitted on these of the library's too.
SIMPLE = (
    "Blackfoot_(Canadian_Aboriginal_Syllabics)",
    "Early_Aramaic",
    "Hebrew",
    "Latin",
    "N_Ko",
    "Syriac_(Estrangelo)",
)


@cache
def background(alphabets):
    """The images, and a function that parses each once."""
    images = omniglot.background(alphabets)
    return images, cache(lambda row: read(images.ink[row], LIBRARY, 0))


def trials(alphabets, method, sizes, episodes):
    """Each trial's matcher, its test image, and the right class, which is the last if it is none."""
    (images, reading), rng = background(alphabets), np.random.default_rng(0)
    for classes in sizes:
        for alphabet in np.resize(alphabets, episodes):
            rows = rng.permutation(np.flatnonzero(images.alphabet == alphabet).reshape(-1, 20))
            shown, drawn = rows[:, rng.choice(20, 2, replace=False)].T
            matcher = matcher_for([reading(row) for row in shown[:classes]], LIBRARY, method)
            for i in range(min(classes, len(rows) - classes, 5)):
                yield matcher, reading(drawn[i]), i
                yield matcher, reading(drawn[classes + i]), classes


def fit(method):
    episodes = chain(
        trials(omniglot.DEVELOPMENT, method, (1, 2, 3, 5, 10, 20), 100 if method == "default" else 40),
        trials(SIMPLE, method, (2, 3, 5, 10), 48),
    )
    rows = [
        (matcher.verdict(test).evidence, answer == len(matcher.examples))
        for matcher, test, answer in episodes
    ]
    evidence, unknown = map(np.array, zip(*rows, strict=True))
    signs = np.where(unknown, -1, 1)
    return minimize(lambda b: np.logaddexp(0, signs * (evidence @ b)).sum(), np.zeros(evidence.shape[1])).x


def measure(method, classes):
    rows = [
        (matcher.probabilities(test, 0.5), answer)
        for matcher, test, answer in trials(omniglot.TEST, method, [classes], 100)
    ]
    probabilities, answers = map(np.array, zip(*rows, strict=True))
    none, unknown = probabilities[:, -1], answers == classes
    area = mannwhitneyu(none[unknown], none[~unknown]).statistic / unknown.sum() / (~unknown).sum()
    print(f"{method}, {classes} classes, {len(rows)} trials: area under the curve {area:.3f}")
    choices = pd.DataFrame(
        {"stated": probabilities.max(axis=1), "right": probabilities.argmax(axis=1) == answers}
    )
    bands = choices.groupby(pd.cut(choices["stated"], [0, 0.6, 0.8, 0.95, 0.99, 1]))
    print(bands.mean().assign(trials=bands.size()).round(3).to_string(), flush=True)


if __name__ == "__main__":
    for method in METHODS:
        if sys.argv[1:] == ["fit"]:
            print(method, fit(method).round(3).tolist(), flush=True)
        else:
            for classes in (10, 20) if method == "default" else (10,):
                measure(method, classes)
