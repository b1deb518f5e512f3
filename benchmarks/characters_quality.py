"""How human are the model's parses and drawings? Model-judged, on alphabets that nothing was learned from.

Needs Omniglot and, for the classifiers that judge, scikit-learn (`pip install scikit-learn`). With no
argument it runs every part; or name some of: parsing, examples, inventions.
"""

import sys
from itertools import groupby

import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.morphology import skeletonize
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from inducta import characters
from inducta.characters import omniglot
from inducta.characters.classification.hausdorff import distances
from inducta.characters.parsing.agreement import agreement, random_strokes
from inducta.characters.pen import pen_data
from inducta.parallel import spread

MODELS = {"whole model": None, **{f"no {lesion}": lesion for lesion in characters.LESIONS}}
RIVALS = ("Greek", "Japanese_(katakana)", "Korean", "Sanskrit", "Tagalog")  # to make ten alphabets
SOURCES = 6  # of each character's 20 drawings; as many others stand for other people


def features(ink: np.ndarray) -> np.ndarray:
    """Size, place, slant and topology, and how often each 3 × 3 pattern occurs at three scales."""
    rows, columns = np.nonzero(ink)
    skeleton = skeletonize(ink)
    branches = ndimage.convolve(skeleton.astype(int), np.ones((3, 3), int))[skeleton] - 1
    whole = [f(axis) for axis in (rows, columns) for f in (np.mean, np.std, np.min, np.max, np.ptp)]
    whole += [np.cov(rows, columns)[0, 1] / (rows.std() * columns.std() + 1), ink.sum(), skeleton.sum()]
    whole += [ink.sum() / skeleton.sum(), (branches == 1).sum(), (branches > 2).sum()]
    whole += [ndimage.label(ink, np.ones((3, 3)))[1], ndimage.label(~ink)[1]]
    patterns = []
    for step in (1, 3, 7):
        shifts = [
            ink[a * step :, b * step :][: 105 - 2 * step, : 105 - 2 * step] for a, b in np.ndindex(3, 3)
        ]
        codes = sum(shift.astype(np.int16) << bit for bit, shift in enumerate(shifts))
        counts = np.bincount(np.ravel(codes), minlength=512)[1:]
        patterns.append(np.sqrt(counts / counts.sum()))
    return np.concatenate([whole, *patterns])


def described(images: np.ndarray | list[np.ndarray]) -> np.ndarray:
    return np.array([features(ink) for ink in images])


def regression():
    return make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=300))


def discriminated(human: np.ndarray, machine: np.ndarray, groups: np.ndarray) -> float:
    """The better of two classifiers' per cent right, on groups that they were not trained on."""
    x, y = np.r_[human, machine], np.repeat([0, 1], len(human))
    x, folds = x[:, (x != 0).mean(axis=0) > 0.05], GroupKFold(4)
    trees = HistGradientBoostingClassifier(
        max_iter=60, max_depth=4, max_bins=31, max_features=0.3, random_state=0
    )
    guesses = (
        cross_val_predict(each, x, y, groups=np.tile(groups, 2), cv=folds) for each in (regression(), trees)
    )
    return 100 * max((each == y).mean() for each in guesses)


def blurred_distance(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.linalg.norm(ndimage.gaussian_filter(a.astype(float) - b, 3)))


def hausdorff(a: np.ndarray, b: np.ndarray) -> float:
    return float(distances(a[None], b[None])[0, 0])


class Study:
    """The test alphabets, with each character's drawings shuffled and dealt into sources and others."""

    def __init__(self, alphabets: tuple[str, ...] = omniglot.TEST) -> None:
        self.rng = np.random.default_rng(0)
        self.images = omniglot.background(alphabets)
        self.strokes = [drawing.strokes for drawing in pen_data(None, alphabets)]
        dealt = self.rng.permuted(np.arange(len(self.images)).reshape(-1, 20), axis=1)
        self.sources, self.others = dealt[:, :SOURCES].ravel(), dealt[:, -SOURCES:].ravel()

    def inked(self, strokes: list[np.ndarray]) -> np.ndarray:
        """The one renderer. Its shift of under a pixel hides where an alphabet's lattice happens to lie."""
        shift = self.rng.random(2) - 0.5
        return characters.render([stroke + shift for stroke in strokes])

    def parsing(self) -> pd.DataFrame:
        """Per cent agreement with the pen of the person who made each image."""
        rows = []
        for i in self.sources:
            ink = self.images.ink[i]
            guesses = {
                "best parse": characters.parse(ink)[0].program.strokes(),
                "random walk": random_strokes(ink, self.rng),
            }
            rows += [{"": name, **agreement(guess, self.strokes[i])} for name, guess in guesses.items()]
        return 100 * pd.DataFrame(rows).groupby("").mean()

    def examples(self) -> pd.DataFrame:
        """Targets: recognised as often as people's, both distances 0.7 to 1.3, and told apart at most 60%."""
        sources = self.images[self.sources]
        drawn = {"other people": [self.inked(self.strokes[i]) for i in self.others]}
        for model, lesion in MODELS.items():
            made = (characters.generate(ink, 1, lesion=lesion, seed=i) for i, ink in enumerate(sources.ink))
            drawn[model] = [self.inked(each.strokes[0]) for each in made]
        human = described(drawn["other people"])
        # One episode in each alphabet for each of the first two sources: 20 characters, by rows of `sources`.
        episodes = [
            self.rng.choice(np.flatnonzero(sources.alphabet == name)[turn::SOURCES], 20, replace=False)
            for name in np.unique(sources.alphabet)
            for turn in range(2)
        ]
        judges = [characters.Classifier({str(i): sources.ink[i] for i in rows}) for rows in episodes]
        table = {}
        for model, images in drawn.items():
            picks = [
                judge.probabilities([images[i] for i in rows]).argmax(axis=1)
                for judge, rows in zip(judges, episodes, strict=True)
            ]
            table[model] = {
                "recognised %": 100 * np.mean(np.array(picks) == np.arange(20)),
                "Hausdorff": np.mean(list(map(hausdorff, images, sources.ink))),
                "blurred": np.mean(list(map(blurred_distance, images, sources.ink))),
            }
            if model in MODELS:
                machine = described(images)
                table[model]["told: new characters %"] = discriminated(human, machine, sources.character)
                table[model]["new alphabets %"] = discriminated(human, machine, sources.alphabet)
        frame = pd.DataFrame(table).T
        frame[["Hausdorff", "blurred"]] /= frame.loc["other people", ["Hausdorff", "blurred"]]
        return frame

    def inventions(self) -> pd.DataFrame:
        """Targets: assigned to their alphabet, of ten, as often as real unseen ones, and not copies.

        The judge learns the alphabets from every drawing of their ten example characters. A copy is nearer to
        an example, by the Hausdorff distance, than three quarters of people's redrawings of one are.
        """
        shown, real, training = {}, {}, {}
        people = pen_data(None, (*np.unique(self.images.alphabet), *RIVALS))
        for name, drawings in groupby(people, lambda drawing: drawing.alphabet):
            ink = np.array([self.inked(drawing.strokes) for drawing in drawings])
            ink = self.rng.permutation(ink.reshape(-1, 20, 105, 105))
            ink = ink[np.arange(len(ink))[:, None], self.rng.random((len(ink), 20)).argsort(axis=1)]
            shown[name], real[name], training[name] = ink[:10, :3], ink[10:, :3], ink[:10]
        labels = np.repeat(list(training), 200)
        judge = regression().fit(
            described(np.concatenate(list(training.values())).reshape(-1, 105, 105)), labels
        )
        tested = np.unique(self.images.alphabet)
        rows = []
        for name, turn in ((name, turn) for name in tested for turn in range(3)):
            examples = shown[name][:, turn]
            near = np.quantile(
                [hausdorff(each[turn], other) for each in training[name] for other in each[3:9]], 0.25
            )
            drawn = {"real unseen characters": real[name][:, turn]}
            for model, lesion in MODELS.items():
                drawn[model] = characters.invent(
                    examples, 6 if lesion else 25, lesion=lesion, seed=turn
                ).images
            for model, images in drawn.items():
                own, nearest = (
                    judge.predict(described(images)) == name,
                    distances(images, examples).min(axis=1),
                )
                rows.append((model, 100 * own.mean(), 100 * np.mean(nearest < near)))
        return pd.DataFrame(rows, columns=["", "own alphabet %", "copies %"]).groupby("", sort=False).mean()


def run(part: str) -> str:
    measure = getattr(Study(), part)
    return f"{part.upper()}. {measure.__doc__.splitlines()[0]}\n{measure().round(2).to_string(na_rep='')}\n"


if __name__ == "__main__":
    for text in spread(run, sys.argv[1:] or ["examples", "parsing", "inventions"], processes=True):
        print(text, flush=True)
