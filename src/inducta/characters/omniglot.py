"""Omniglot's images (Lake, Salakhutdinov & Tenenbaum 2015), and how Inducta divides its alphabets.

The models were designed by learning from the other 21 background alphabets and measuring on `DEVELOPMENT`.
Nothing is learned from `TEST` or chosen by it: it gives the reported figures.
"""

import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath

import numpy as np

from inducta import datasets
from inducta.errors import unknown

DEVELOPMENT = ("Arcadian", "Burmese_(Myanmar)", "Gujarati", "Mkhedruli_(Georgian)")
TEST = ("Anglo-Saxon_Futhorc", "Bengali", "Grantha", "Malay_(Jawi_-_Arabic)", "Tifinagh")
LEARNING = (
    "Alphabet_of_the_Magi",
    "Armenian",
    "Asomtavruli_(Georgian)",
    "Balinese",
    "Blackfoot_(Canadian_Aboriginal_Syllabics)",
    "Braille",
    "Cyrillic",
    "Early_Aramaic",
    "Futurama",
    "Greek",
    "Hebrew",
    "Inuktitut_(Canadian_Aboriginal_Syllabics)",
    "Japanese_(hiragana)",
    "Japanese_(katakana)",
    "Korean",
    "Latin",
    "N_Ko",
    "Ojibwe_(Canadian_Aboriginal_Syllabics)",
    "Sanskrit",
    "Syriac_(Estrangelo)",
    "Tagalog",
)
SMALL1 = ("Balinese", "Early_Aramaic", "Greek", "Korean", "Latin")
SMALL2 = ("Greek", "Japanese_(katakana)", "Latin", "Sanskrit", "Tagalog")


@dataclass(frozen=True)
class Images:
    """Labelled images: `ink` is (n, 105, 105) and True where the pen went; the rest have length n.

    `character` numbers the characters across all alphabets, `drawer` numbers a character's drawings from 0,
    and `name` is the file's path without its ending, such as ``Greek/character01/0394_01``.
    """

    ink: np.ndarray
    alphabet: np.ndarray
    character: np.ndarray
    drawer: np.ndarray
    name: np.ndarray

    def __len__(self) -> int:
        return len(self.ink)

    def __getitem__(self, rows: np.ndarray | slice) -> "Images":
        return Images(*(column[rows] for column in vars(self).values()))

    @classmethod
    def named(cls, ink: np.ndarray, names: Collection[str]) -> "Images":
        """Label images by their names, each of the form alphabet/character/drawing."""
        paths = [PurePosixPath(name) for name in names]
        character = np.unique([str(path.parent) for path in paths], return_inverse=True)[1]
        drawer = np.zeros(len(paths), int)
        for number in np.unique(character):
            drawer[character == number] = np.arange(np.sum(character == number))
        alphabet = np.array([path.parent.parent.name for path in paths])
        return cls(np.asarray(ink), alphabet, character, drawer, np.array(list(names)))


@dataclass(frozen=True)
class Episode:
    """One example of each class, some test images, and the example that each of those matches.

    `examples` and `tests` are rows of a stack of images that comes with the episode.
    """

    name: str
    examples: np.ndarray
    tests: np.ndarray
    answers: np.ndarray


def _ink(png: bytes) -> np.ndarray:
    from PIL import Image

    return ~np.asarray(Image.open(BytesIO(png)))


def background(alphabets: Collection[str] = LEARNING) -> Images:
    """The images of some of Omniglot's 30 background alphabets, in the order of their names."""
    known = LEARNING + DEVELOPMENT + TEST
    for alphabet in alphabets:
        if alphabet not in known:
            raise unknown("background alphabet", alphabet, sorted(known))
    pattern = re.compile(r"images_background/(([^/]+)/character\d+/\d+_\d+)\.png")
    with zipfile.ZipFile(datasets.fetch("images_background.zip")) as archive:
        matches = [pattern.fullmatch(name) for name in sorted(archive.namelist())]
        wanted = [match for match in matches if match and match[2] in alphabets]
        ink = np.array([_ink(archive.read(match[0])) for match in wanted])
    return Images.named(ink, [match[1] for match in wanted])


def official_runs() -> tuple[np.ndarray, list[Episode]]:
    """The 800 images and 20 episodes of the paper's one-shot classification test."""
    ink: list[np.ndarray] = []
    episodes = []
    with zipfile.ZipFile(datasets.fetch("all_runs.zip")) as archive:
        for run in (f"run{number:02}" for number in range(1, 21)):
            words = archive.read(f"{run}/class_labels.txt").decode().split()
            tests, matches = words[::2], words[1::2]
            examples = sorted(matches)
            rows = len(ink) + np.arange(len(words))
            ink += [_ink(archive.read(name)) for name in examples + tests]
            answers = np.array([examples.index(match) for match in matches])
            episodes.append(Episode(run, rows[: len(examples)], rows[len(examples) :], answers))
    return np.array(ink), episodes
