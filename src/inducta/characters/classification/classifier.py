"""Classifying users' pictures from one example of each class."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from inducta.characters.classification.programs import read, read_all
from inducta.characters.classification.scoring import Scorer, weights_of
from inducta.characters.images import Picture, pictures_in, read_image
from inducta.characters.model.library import Library, load_library
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.parallel import spread

Pictures = Picture | Iterable[Picture]
_CHUNK = 20  # images in one piece of work
_WORTH_PROCESSES = 15  # pieces


class Classifier:
    """One example of each class, parsed once, for classifying any number of pictures.

    Parameters
    ----------
    examples
        A folder with one image for each class, named by its label, or a mapping from labels to pictures.
    method
        ``"programs"`` is the paper's two-way score. ``"default"`` adds learned comparisons to it.
    library, lesion
        A library or its file, if not the one shipped, and one of the paper's lesions of it.
    """

    def __init__(
        self,
        examples: PathLike | Mapping[str, Picture],
        *,
        method: str = "default",
        library: PathLike | Library | None = None,
        lesion: str | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self._library, self._seed, self._jobs = load_library(library, lesion), seed, jobs
        weights = weights_of(self._library, method)
        pictures = examples if isinstance(examples, Mapping) else _labelled(Path(examples))
        if not pictures:
            raise InputError("There are no examples: give one picture for each class.")
        self.labels = list(pictures)
        readings = read_all(self._inks(list(pictures.values())), self._library, seed=seed, jobs=jobs)
        self._scorer = Scorer(readings, weights, method)

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.labels)} classes>"

    def probabilities(self, images: Pictures) -> np.ndarray:
        """The probability of each class, (images, labels). Each image is classified alone."""
        inks = self._inks(_listed(images))
        chunks = [inks[i : i + _CHUNK] for i in range(0, len(inks), _CHUNK)]
        many = len(chunks) >= _WORTH_PROCESSES
        return np.vstack(
            list(spread(self._score, chunks, jobs=self._jobs, processes=many, label="Classifying"))
        )

    def classify(self, images: Pictures) -> pd.DataFrame:
        """A row for each image: its likeliest label and the next, with their probabilities."""
        pictures = _listed(images)
        probabilities = self.probabilities(pictures)
        names = [str(each) if isinstance(each, str | os.PathLike) else i for i, each in enumerate(pictures)]
        table = pd.DataFrame({"image": names})
        ranked = np.argsort(-probabilities, axis=1, kind="stable").T
        columns = ("label", "probability"), ("runner_up", "runner_up_probability")
        for (label, probability), classes in zip(columns, ranked, strict=False):
            table[label] = [self.labels[i] for i in classes]
            table[probability] = probabilities[np.arange(len(table)), classes]
        return table

    def _inks(self, pictures: list[Picture]) -> np.ndarray:
        return np.array(list(spread(read_image, pictures, jobs=self._jobs, label="Reading images")))

    def _score(self, inks: np.ndarray) -> list[np.ndarray]:
        return [self._scorer.probabilities(read(ink, self._library, self._seed)) for ink in inks]


def classify(
    images: Pictures,
    examples: PathLike | Mapping[str, Picture],
    *,
    method: str = "default",
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Classify pictures (paths, folders, arrays or Pillow images) from one example of each class.

    The other arguments are those of `Classifier`.

    Returns
    -------
    DataFrame
        `image` (the path, or else the position in `images`), `label`, `probability`, `runner_up` and
        `runner_up_probability`. The probabilities assume that the image is of one of the classes.
    """
    pictures = _listed(images)
    classifier = Classifier(examples, method=method, library=library, lesion=lesion, seed=seed, jobs=jobs)
    return classifier.classify(pictures)


def _listed(images: Pictures) -> list[Picture]:
    """The pictures one by one, with each folder opened."""
    one_array = isinstance(images, np.ndarray) and (
        images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
    )
    given: Iterable = [images] if one_array or isinstance(images, str | os.PathLike | Image.Image) else images
    pictures: list[Picture] = []
    for each in given:
        pictures += (
            pictures_in(each) if isinstance(each, str | os.PathLike) and Path(each).is_dir() else [each]
        )
    if not pictures:
        raise InputError("There are no images to classify.")
    return pictures


def _labelled(folder: Path) -> dict[str, Path]:
    examples: dict[str, Path] = {}
    for file in pictures_in(folder):
        if (first := examples.setdefault(file.stem, file)) != file:
            raise InputError(f"{first} and {file.name} are both examples of {file.stem!r}. Keep one of them.")
    return examples
