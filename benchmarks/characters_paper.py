"""How often a simulated photograph keeps the label of its clean image, and how often a sheet is cut rightly.

The characters are of the test alphabets, and the photographs from `tests/photographs.py`. Needs Omniglot's
`strokes_background.zip`.
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np

from inducta.characters import Classifier, omniglot, render, split
from inducta.characters.pen import pen_data
from inducta.errors import InputError

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import photographs

FIRST_SEED = 10_000  # the reader was designed on lower ones


def label(classifier, picture):
    try:
        return classifier.classify(picture)["label"].item()
    except InputError:
        return None


def keeps_its_label(alphabet, rng):
    """For 20 characters and each paper, whether the photograph is classified as the clean drawing is."""
    drawings = pen_data(None, [alphabet])
    characters = [list(group) for _, group in groupby(drawings, lambda drawing: drawing.character)][:20]
    classifier = Classifier({str(i): render(each[0].strokes) for i, each in enumerate(characters)}, jobs=1)
    for character in characters:
        strokes = character[rng.integers(1, len(character))].strokes
        clean = label(classifier, render(strokes))
        yield [
            label(classifier, photographs.one_character(strokes, paper, FIRST_SEED + rng.integers(10**6)))
            == clean
            for paper in photographs.PAPERS
        ]


def cut_rightly(drawings, paper, rng):
    """Whether each of 18 characters in three rows is found whole, and whether all are, in order."""
    chosen = [drawings[i].strokes for i in rng.integers(len(drawings), size=18)]
    seed, desk = FIRST_SEED + rng.integers(10**6), rng.random() < 0.5
    picture, middles = photographs.sheet(chosen, 6, paper, seed, desk=desk)
    boxes = split(picture).table[["left", "top", "right", "bottom"]].to_numpy().reshape(-1, 2, 2)
    near = np.abs(boxes.mean(axis=1) * picture.size - middles[:, None]).max(axis=2) < 10
    return near.any(axis=1).mean(), np.array_equal(near, np.eye(len(middles)))


if __name__ == "__main__":
    rng, drawings = np.random.default_rng(0), pen_data(None, omniglot.TEST)
    kept = np.mean([row for alphabet in omniglot.TEST for row in keeps_its_label(alphabet, rng)], axis=0)
    for paper, share in zip(photographs.PAPERS, kept, strict=True):
        found, whole = np.mean([cut_rightly(drawings, paper, rng) for _ in range(10)], axis=0)
        print(
            f"{paper}: {share:.0%} keep their label; {found:.0%} are cut out; {whole:.0%} of sheets are right"
        )
