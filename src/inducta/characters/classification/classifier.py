"""Classifying users' pictures from one example of each class."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from inducta.characters.classification.doubt import UNKNOWN, check_prior
from inducta.characters.classification.matching import check_method, matcher_for
from inducta.characters.classification.readings import read, read_all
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
        ``"generative"`` is the paper's: the model's own probability of one image given the other.
        ``"programs"`` has a trained network judge the same refits, and ``"default"`` adds two more networks.
    library, lesion
        A library or its file, if not the one shipped, and one of the paper's lesions of it.
    seed, jobs
        The seed of the parser, and how many cores to use.

    Examples
    --------
    >>> from inducta.characters import render
    >>> t = render([np.array([[20, 25], [85, 25]]), np.array([[52, 25], [52, 85]])])
    >>> v = render([np.array([[20, 20], [50, 85], [80, 20]])])
    >>> Classifier({"T": t, "V": v}).probabilities(v).round(1)
    array([[0., 1.]])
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
        check_method(self._library, method)
        pictures = examples if isinstance(examples, Mapping) else _labelled(Path(examples))
        if not pictures:
            raise InputError("There are no examples: give one picture for each class.")
        self.labels = list(pictures)
        readings = read_all(self._inks(list(pictures.values())), self._library, seed=seed, jobs=jobs)
        self._matcher = matcher_for(readings, self._library, method)

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.labels)} classes>"

    def probabilities(self, images: Pictures) -> np.ndarray:
        """The probability of each class, (images, labels), given that each image is of one of them."""
        return self._with_none(images, unknown=0)[:, :-1]

    def classify(self, images: Pictures, *, unknown: float = UNKNOWN) -> pd.DataFrame:
        """A row for each image: its likeliest label, the next, and none of them, with their probabilities.

        `unknown` is the share of images that you expect to match no example.
        """
        check_prior(unknown)
        pictures = _listed(images)
        probabilities, none = np.hsplit(self._with_none(pictures, unknown), [-1])
        names = [str(each) if isinstance(each, str | os.PathLike) else i for i, each in enumerate(pictures)]
        table = pd.DataFrame({"image": names})
        ranked = np.argsort(-probabilities, axis=1, kind="stable").T
        columns = ("label", "probability"), ("runner_up", "runner_up_probability")
        for (label, probability), classes in zip(columns, ranked, strict=False):
            table[label] = [self.labels[i] for i in classes]
            table[probability] = probabilities[np.arange(len(table)), classes]
        return table.assign(none_probability=none[:, 0])

    def _with_none(self, images: Pictures, unknown: float) -> np.ndarray:
        inks = self._inks(_listed(images))
        chunks = [inks[i : i + _CHUNK] for i in range(0, len(inks), _CHUNK)]
        work, many = partial(self._score, unknown), len(chunks) >= _WORTH_PROCESSES
        return np.vstack(list(spread(work, chunks, jobs=self._jobs, processes=many, label="Classifying")))

    def _inks(self, pictures: list[Picture]) -> np.ndarray:
        return np.array(list(spread(read_image, pictures, jobs=self._jobs, label="Reading images")))

    def _score(self, unknown: float, inks: np.ndarray) -> list[np.ndarray]:
        return [self._matcher.probabilities(read(ink, self._library, self._seed), unknown) for ink in inks]


def classify(
    images: Pictures,
    examples: PathLike | Mapping[str, Picture],
    *,
    unknown: float = UNKNOWN,
    method: str = "default",
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Classify pictures (paths, folders, arrays or Pillow images) from one example of each class.

    Parameters
    ----------
    images
        One picture, or several.
    unknown
        The share of images that you expect to match no example: 0 if each is sure to match one.
    examples, method, library, lesion, seed, jobs
        As for `Classifier`.

    Returns
    -------
    DataFrame
        `image` (the path, or else the position in `images`), `label`, `probability`, `runner_up`,
        `runner_up_probability`, and `none_probability`, that the image is none of the examples.

    References
    ----------
    Lake, Salakhutdinov & Tenenbaum (2015). Human-level concept learning through probabilistic program
    induction. Science 350, 1332-1338.

    Examples
    --------
    >>> from inducta.characters import render
    >>> t = render([np.array([[20, 25], [85, 25]]), np.array([[52, 25], [52, 85]])])
    >>> v = render([np.array([[20, 20], [50, 85], [80, 20]])])
    >>> classify(v, {"T": t, "V": v})["label"][0]
    'V'
    """
    check_prior(unknown)
    pictures = _listed(images)
    classifier = Classifier(examples, method=method, library=library, lesion=lesion, seed=seed, jobs=jobs)
    return classifier.classify(pictures, unknown=unknown)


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
