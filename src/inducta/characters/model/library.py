"""The library: everything that is learned from other characters, and the file that holds it."""

import zipfile
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from inducta.errors import InputError, unknown
from inducta.files import PathLike, replacing

FORMAT = 1
SHIPPED = Path(__file__).with_name("omniglot.npz")
LESIONS = ("learning-to-learn", "compositionality")
MOST_PARTS = 64  # strokes in a character and sub-strokes in a stroke; more score as this many
GRID = 25  # cells along each side of the map of starting points
STYLES = 6  # of writers: three degrees of roughness at two speeds
_MOST_BYTES = 200_000_000  # of a library, unpacked

# Each array's shape, in which a letter is any one size, and what its values must be.
_ARRAYS: dict[str, tuple[tuple[int | str, ...], str]] = {
    "stroke_counts": ((MOST_PARTS,), "probabilities"),
    "substroke_counts": ((5, MOST_PARTS), "probabilities"),
    "means": (("K", 8), "numbers"),
    "covariances": (("K", 8, 8), "covariances"),
    "frequencies": (("K",), "probabilities"),
    "first": (("K",), "probabilities"),
    "transitions": (("K", "K"), "probabilities"),
    "relations": ((4,), "probabilities"),
    "positions": ((3, GRID * GRID), "probabilities"),
    "gap_sd": ((), "positive numbers"),
    "drift_sd": ((), "positive numbers"),
    "start_sd": ((), "positive numbers"),
    "spot_sd": ((), "positive numbers"),
    "scale_sd": ((), "positive numbers"),
    "turn_sd": ((), "positive numbers"),
    "shape_sd": ((), "positive numbers"),
    "joint_sd": ((), "positive numbers"),
    "shape_pull": ((), "numbers"),
    "warp_mean": ((5, 20), "numbers"),
    "warp_covariance": ((20, 20), "covariances"),
    "frame_mean": ((5, 4), "numbers"),
    "frame_covariance": ((4, 4), "covariances"),
    "layouts": (("L", 8), "numbers"),
    "step_codes": (("S",), "rising whole numbers"),
    "step_counts": (("S",), "whole numbers"),
    "writers": (("W", 2), "styles and spacings"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """What the model knows of handwriting before it sees a new character.

    Attributes
    ----------
    stroke_counts, substroke_counts
        P(κ) and P(n | κ), from 1 upwards. The last row of the second serves every κ of 5 or more.
    means, covariances, frequencies
        The primitives: a mixture of Gaussians over a sub-stroke's shape.
    first, transitions
        The Markov chain of primitives within a stroke.
    relations, gap_sd
        The probability of each relation, and how far, in pixels, an attached stroke begins from its anchor.
    positions
        Where an independent first, second or later stroke begins: a grid over the canvas, row by row.
    drift_sd, start_sd, spot_sd, scale_sd, turn_sd, shape_sd, joint_sd, shape_pull, warp_mean, warp_covariance
        How a token differs from its type. See `inducta.characters.model.tokens`.
    frame_mean, frame_covariance, layouts
        The regression of one person's frame on another's for the same character, and a sample of real
        characters' layouts. See `inducta.characters.model.layout`.
    step_codes, step_counts, writers
        How the hand follows a curve. See `inducta.characters.model.hand`.
    classifier
        The weights that classification learned.
    """

    stroke_counts: np.ndarray
    substroke_counts: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    frequencies: np.ndarray
    first: np.ndarray
    transitions: np.ndarray
    relations: np.ndarray
    positions: np.ndarray
    gap_sd: float
    drift_sd: float
    start_sd: float
    spot_sd: float
    scale_sd: float
    turn_sd: float
    shape_sd: float
    joint_sd: float
    shape_pull: float
    warp_mean: np.ndarray
    warp_covariance: np.ndarray
    frame_mean: np.ndarray
    frame_covariance: np.ndarray
    layouts: np.ndarray
    step_codes: np.ndarray
    step_counts: np.ndarray
    writers: np.ndarray
    alphabets: tuple[str, ...] = ()
    notice: str = ""
    classifier: dict[str, np.ndarray] = field(default_factory=dict)
    lesion: str | None = None

    def __repr__(self) -> str:
        lesion = f", without {self.lesion}" if self.lesion else ""
        return f"<Library of {len(self.means)} primitives from {len(self.alphabets)} alphabets{lesion}>"

    @cached_property
    def quadratics(self) -> np.ndarray:
        """The primitives' log densities, as weights on `quadratic_terms` of a shape."""
        return gaussian_weights(self.means, self.covariances)

    @classmethod
    def untaught(cls) -> "Library":
        """A library that has seen no handwriting: one broad primitive, flat priors and generic noise."""
        halving, steps = 0.5 ** np.arange(1, MOST_PARTS + 1), np.arange(1, 5)
        return cls(
            stroke_counts=halving,
            substroke_counts=np.tile(halving, (5, 1)),
            means=np.zeros((1, 8)),
            covariances=12.0**2 * np.kron(np.minimum.outer(steps, steps), np.eye(2))[None],  # a random walk
            frequencies=np.ones(1),
            first=np.ones(1),
            transitions=np.ones((1, 1)),
            relations=np.full(4, 0.25),
            positions=np.full((3, GRID * GRID), GRID**-2.0),
            gap_sd=5.0,  # the width of the pen
            drift_sd=5.0,
            start_sd=5.0,
            spot_sd=0.15,
            scale_sd=0.15,
            turn_sd=0.15,
            shape_sd=0.15,
            joint_sd=0.15,
            shape_pull=0.0,
            warp_mean=np.zeros((5, 20)),
            warp_covariance=1e-6 * np.eye(20),
            frame_mean=np.eye(5, 4),
            frame_covariance=1e-6 * np.eye(4),
            layouts=np.array([[52, 52, 4.2, 4.2, 5.2, 0, 0, 0]]),  # a middling character
            step_codes=np.zeros(0, np.int32),
            step_counts=np.zeros(0, np.int32),
            writers=np.array([[0.0, 1.0]]),
        )

    def lesioned(self, lesion: str | None) -> "Library":
        """This library with one of the paper's key ingredients taken away.

        Without ``"learning-to-learn"`` it is `untaught`. Without ``"compositionality"`` a character is one
        unbroken stroke, whose pieces come from no shared primitives.
        """
        if lesion is None or lesion == self.lesion:
            return self
        if lesion not in LESIONS:
            raise unknown("lesion", lesion, LESIONS)
        untaught = self.untaught()
        if lesion == "learning-to-learn":
            return replace(untaught, classifier=self.classifier, lesion=lesion)
        primitives = ("means", "covariances", "frequencies", "first", "transitions")
        # Shapes vary as much as before, but no longer within a primitive.
        variance = self.frequencies @ np.trace(self.covariances, axis1=1, axis2=2)
        return replace(
            self,
            shape_sd=self.shape_sd * np.sqrt(variance / np.trace(untaught.covariances[0])),
            shape_pull=0.0,
            **{name: getattr(untaught, name) for name in primitives},
            stroke_counts=np.where(np.arange(MOST_PARTS) == 0, 1, 1e-12),
            lesion=lesion,
        )

    def save(self, path: PathLike) -> None:
        """Write the library as a NumPy ``.npz`` archive of plain arrays."""
        if self.lesion:
            raise InputError("A lesioned library is not saved. Save the whole one, and lesion it in use.")
        arrays: dict[str, Any] = {
            name: np.asarray(getattr(self, name), _stored(kind)) for name, (_, kind) in _ARRAYS.items()
        }
        arrays |= {f"classifier/{name}": weights for name, weights in self.classifier.items()}
        arrays |= {"alphabets": np.array(self.alphabets, str), "notice": np.array(self.notice)}
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, allow_pickle=False, **arrays)


def _stored(kind: str) -> type:
    return np.int32 if "whole" in kind else np.float32


def quadratic_terms(shapes: np.ndarray) -> np.ndarray:
    """1, x and the products of x, (n, 45): a Gaussian's log density is linear in these."""
    extended = np.concatenate([np.ones((len(shapes), 1)), shapes], axis=1)
    return extended[:, _PAIRS[0]] * extended[:, _PAIRS[1]]


_PAIRS = np.triu_indices(9)


def gaussian_weights(means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The weights, (45, K), for which ``quadratic_terms(x) @ weights`` is log N(x; mean, covariance)."""
    centring = np.concatenate([-means[:, :, None], np.broadcast_to(np.eye(8), covariances.shape)], axis=2)
    form = -0.5 * centring.mT @ np.linalg.solve(covariances, centring)
    form[:, 0, 0] -= 0.5 * np.linalg.slogdet(2 * np.pi * covariances)[1]
    return np.ascontiguousarray((form[:, *_PAIRS] * np.where(_PAIRS[0] == _PAIRS[1], 1, 2)).T)


def load_library(source: "PathLike | Library | None" = None, lesion: str | None = None) -> Library:
    """The library in a file that `learn` wrote; by default the one shipped, learned from Omniglot.

    Parameters
    ----------
    source
        The file, or a library that is already loaded.
    lesion
        One of `LESIONS`, to take from it.

    Returns
    -------
    Library

    Examples
    --------
    >>> len(load_library().alphabets)
    21
    """
    if not isinstance(source, Library):
        path = SHIPPED if source is None else Path(source)
        status = path.stat()
        source = _read(path, (status.st_ino, status.st_mtime_ns, status.st_size))
    return source.lesioned(lesion)


@lru_cache(maxsize=4)
def _read(path: Path, version: tuple[int, ...]) -> Library:
    """`version` only keeps the cache from answering for a file that has changed."""
    try:
        return _checked(_unpack(path))
    except (
        ValueError,
        OSError,
        EOFError,
        MemoryError,
        RuntimeError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path} is not a library that `inducta characters learn` wrote: {error}") from None


def _unpack(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ValueError(f"it unpacks to more than {_MOST_BYTES:,} bytes.")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }


def _checked(arrays: dict[str, np.ndarray]) -> Library:
    if missing := [name for name in ("format", "alphabets", "notice", *_ARRAYS) if name not in arrays]:
        raise ValueError(f"it lacks {missing[0]!r}.")
    if arrays["format"].tolist() != FORMAT:
        raise ValueError(f"it has format {arrays['format']}, and this Inducta reads format {FORMAT}.")
    values: dict[str, Any] = {}
    letters: dict[str, int] = {}
    for name, (sizes, kind) in _ARRAYS.items():
        rows = len(np.atleast_1d(arrays[name]))
        shape = tuple(letters.setdefault(size, rows) if isinstance(size, str) else size for size in sizes)
        if arrays[name].shape != shape or not _holds(arrays[name], kind):
            raise ValueError(f"{name!r} should be {kind} in an array of shape {shape}.")
        value = arrays[name] if "whole" in kind else arrays[name].astype(float)
        values[name] = value / value.sum(-1, keepdims=True) if kind == "probabilities" else value[()]
    classifier = {name[11:]: array for name, array in arrays.items() if name.startswith("classifier/")}
    if not all(array.dtype.kind in "fiub" and np.isfinite(array).all() for array in classifier.values()):
        raise ValueError("the classifier's weights should be numbers.")
    alphabets = tuple(map(str, arrays["alphabets"].ravel()))
    return Library(**values, alphabets=alphabets, notice=str(arrays["notice"]), classifier=classifier)


def _holds(array: np.ndarray, kind: str) -> bool:
    if array.dtype != _stored(kind):
        return False
    if "whole" in kind:
        return bool((array >= 0).all() and (kind == "whole numbers" or (np.diff(array) > 0).all()))
    if not array.size or not (np.abs(array) < 1e9).all():
        return False
    if kind == "styles and spacings":
        return bool(((array >= [0, 0.5]) & (array <= [STYLES - 1, 1])).all())
    if kind == "covariances":
        return np.allclose(array, array.mT, atol=1e-4) and np.linalg.eigvalsh(array).min() > 0
    if kind == "probabilities":
        return array.min() > 0 and np.allclose(array.sum(axis=-1), 1, atol=1e-3)
    return kind == "numbers" or bool((array > 0).all())
