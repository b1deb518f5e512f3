"""A listener who uses categories to work out what was meant from a noisy sound."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from inducta.errors import InputError
from inducta.perception.line import Line
from inducta.perception.space import Space

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MAX_CATEGORIES, MAX_DIMENSIONS = 1_000, 100
_LARGEST = 1e100  # its square still fits in a float
_CACHED = 32_768  # numbers in one piece of the work, so that it stays in the processor's cache


class Magnet:
    """The perceptual magnet model (Feldman, Griffiths & Morgan 2009).

    A speaker draws a target T ~ Normal(μ_c, σ²_c) from category c, and the listener hears
    S ~ Normal(T, σ²_S) and infers T. In D dimensions, the last axis of an array of stimuli has length D.

    Parameters
    ----------
    means
        A number, or a point, for each category.
    variances
        One number for all categories, or for each: a number, a variance for each dimension, or a covariance
        matrix.
    noise
        A variance, a variance for each dimension, or a covariance matrix.
    priors
        The categories' relative frequencies; equal by default.
    names, dimensions
        What to call the categories and the dimensions.

    References
    ----------
    Feldman, Griffiths & Morgan (2009). The influence of categories on perception. Psychological Review 116,
    752-782.

    Examples
    --------
    >>> listener = Magnet(means=[45, 352], variances=5873, noise=4443, names=["i", "e"])
    >>> listener.percept([120, 280]).round()
    array([ 99., 300.])
    >>> listener.boundaries()
    array([198.5])
    """

    def __init__(
        self,
        means: ArrayLike,
        variances: ArrayLike,
        noise: ArrayLike,
        priors: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        dimensions: Sequence[str] | None = None,
    ) -> None:
        centres = np.atleast_1d(_numbers(means, "means"))
        if centres.ndim > 2 or not centres.size:
            raise InputError("Give at least one category, with a number or a point as its mean.")
        self.means = centres.reshape(len(centres), -1)
        count, size = self.means.shape
        if count > MAX_CATEGORIES or size > MAX_DIMENSIONS:
            raise InputError(f"The limits are {MAX_CATEGORIES:,} categories and {MAX_DIMENSIONS} dimensions.")
        self.names = [str(name) for name in (range(1, count + 1) if names is None else names)]
        unnamed = ["stimulus"] if size == 1 else [f"x{axis + 1}" for axis in range(size)]
        self.dimensions = unnamed if dimensions is None else list(dimensions)
        if not (len(self.names) == len(set(self.names)) == count and len(set(self.dimensions)) == size):
            raise InputError(
                f"Give {count} different names for the categories and {size} for the dimensions."
            )
        each = variances if np.iterable(variances) else [variances] * count
        shares = np.ones(count) if priors is None else np.atleast_1d(_numbers(priors, "priors"))
        if len(each) != count or shares.shape != (count,):
            raise InputError(f"Each of the {count} categories needs one variance and one prior.")
        if (shares <= 0).any():
            raise InputError(f"A category's prior must be above 0; got {shares.min():g}.")
        self.priors = shares / shares.sum()
        self.noise = _covariance(noise, size, "noise variance")
        given = zip(self.names, each, strict=True)
        self.variances = np.array([_covariance(v, size, f"variance of category {name}") for name, v in given])
        for name, total in zip(self.names, self.variances + self.noise, strict=True):
            if _least_spread(total) < 1e-12 or total.diagonal().min() < 1 / _LARGEST:
                raise InputError(f"The variance of category {name} and the noise variance cannot both be 0.")
        logs = np.log(self.priors)
        self._formulas: Line | Space = (
            Line(self.means, self.variances[:, 0], self.noise[0], logs[:, None])
            if size == 1
            else Space(self.means, self.variances, self.noise, logs)
        )

    def identify(self, stimuli: ArrayLike) -> np.ndarray:
        """P(c | S), with the categories along a new last axis."""
        return self._each(lambda part: self._formulas.identify(part).T, stimuli)

    def percept(self, stimuli: ArrayLike) -> np.ndarray:
        """E[T | S]."""
        return self._each(self._formulas.percept, stimuli)

    def displacement(self, stimuli: ArrayLike) -> np.ndarray:
        """E[T | S] - S."""
        return self._each(lambda part: self._formulas.percept(part) - part, stimuli)

    def warping(self, stimuli: ArrayLike) -> np.ndarray:
        """dE[T | S]/dS, or the determinant of `jacobian`. Space shrinks where it is below 1."""
        return self._each(self._formulas.warping, stimuli)

    def jacobian(self, stimuli: ArrayLike) -> np.ndarray:
        """The D × D matrix of derivatives of the percept (rows) by the stimulus (columns)."""
        if isinstance(self._formulas, Line):
            return np.asarray(self.warping(stimuli))[..., None, None]
        return self._each(self._formulas.jacobian, stimuli)

    def same(self, first: ArrayLike, second: ArrayLike, threshold: float) -> np.ndarray:
        """P("same"): that targets drawn from the two sounds' posteriors differ by at most `threshold`.

        It is exact in one dimension. In several the distance is Euclidean; up to five, the error is 0.001.
        """
        if not 0 < threshold < _LARGEST:
            raise InputError(f"The threshold must be above 0; got {threshold:g}.")
        work = len(self.means) if isinstance(self._formulas, Line) else 16
        return self._each(lambda a, b: self._formulas.same(a, b, threshold), first, second, work=work)

    def boundaries(self) -> np.ndarray:
        """Where the likeliest category changes, in one dimension. Unequal variances can give a second one."""
        if isinstance(self._formulas, Space):
            raise InputError("Boundaries are points only in one dimension; `plot` draws them in two.")
        return self._formulas.boundaries()

    def table(self, stimuli: ArrayLike) -> pd.DataFrame:
        """A row for each stimulus: percept, displacement, warping and each category's probability."""
        import pandas as pd

        size = len(self.dimensions)
        warping = np.ravel(self.warping(stimuli))
        points = np.reshape(stimuli, (-1, size)).astype(float)
        percepts = self.percept(stimuli).reshape(-1, size)
        endings = [f"_{name}" for name in self.dimensions] if size > 1 else [""]
        names = [*self.dimensions, *(kind + end for kind in ("percept", "displacement") for end in endings)]
        names += ["warping", *(f"p_{name}" for name in self.names)]
        weights = self.identify(stimuli).reshape(-1, len(self.names))
        return pd.DataFrame(
            np.column_stack([points, percepts, percepts - points, warping, weights]), columns=names
        )

    @property
    def categories(self) -> pd.DataFrame:
        """A row for each category: its prior, means, variances and covariances."""
        import pandas as pd

        columns = {"category": self.names, "prior": self.priors}
        endings = [f"_{name}" for name in self.dimensions] if len(self.dimensions) > 1 else [""]
        columns |= {f"mean{end}": self.means[:, i] for i, end in enumerate(endings)}
        for i, j in zip(*np.triu_indices(len(endings)), strict=True):
            name = f"variance{endings[i]}" if i == j else f"covariance{endings[i]}{endings[j]}"
            columns[name] = self.variances[:, i, j]
        return pd.DataFrame(columns)

    def plot(self, stimuli: ArrayLike | None = None) -> Figure:
        """How stimuli are identified and moved. Of several dimensions, it takes the first two alone."""
        from inducta.perception.plots import plot_line, plot_plane

        if len(self.dimensions) == 1:
            return plot_line(self, stimuli)
        flat = self.means[:, :2], self.variances[:, :2, :2], self.noise[:2, :2], self.priors
        points = None if stimuli is None else np.reshape(stimuli, (-1, len(self.dimensions)))[:, :2]
        return plot_plane(Magnet(*flat, names=self.names, dimensions=self.dimensions[:2]), points)

    def _each(self, formula: Callable[..., np.ndarray], *stimuli: ArrayLike, work: int = 1) -> np.ndarray:
        """Apply a formula to stimuli of any shape, a piece at a time."""
        arrays = [_numbers(array, "stimuli") for array in stimuli]
        size = len(self.dimensions)
        point = () if size == 1 else (size,)
        if point and any(array.shape[-1:] != point for array in arrays):
            raise InputError(f"Each stimulus needs {size} coordinates, as the categories' means have.")
        try:
            arrays = list(np.broadcast_arrays(*arrays))
        except ValueError:
            raise InputError("The first and second stimuli cannot be paired: their shapes differ.") from None
        shape = arrays[0].shape[: arrays[0].ndim - len(point)]
        arrays = [array.reshape(-1, *point) for array in arrays]
        step = max(16, _CACHED // (self.means.size * work))
        head = formula(*(array[:step] for array in arrays))
        result = np.empty((len(arrays[0]), *head.shape[1:]))
        result[:step] = head
        for start in range(step, len(result), step):
            result[start : start + step] = formula(*(array[start : start + step] for array in arrays))
        return result.reshape(shape + head.shape[1:])[()]

    def __repr__(self) -> str:
        return f"Magnet with noise variance {self.noise.squeeze().tolist()}\n{self.categories}"

    def _repr_html_(self) -> str:
        caption = f"<p>Noise variance: {self.noise.squeeze().tolist()}</p>"
        return caption + self.categories.to_html(index=False, max_rows=30)


def _numbers(given: ArrayLike, what: str) -> np.ndarray:
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be numbers, in rows of one length.") from None
    if not -_LARGEST < values.min(initial=0) <= values.max(initial=0) < _LARGEST:
        worst = values.flat[np.abs(values).argmax()]
        raise InputError(f"The {what} must be finite, and below {_LARGEST:g}; got {worst:g}.")
    return values


def _covariance(given: ArrayLike, size: int, what: str) -> np.ndarray:
    values = _numbers(given, what)
    if values.shape not in ((), (1,), (size,), (size, size)):
        forms = f", {size} numbers or a {size} × {size} matrix" if size > 1 else ""
        raise InputError(f"The {what} must be one number{forms}.")
    matrix = values if values.ndim == 2 else values * np.eye(size)
    if matrix.diagonal().min() < 0:
        raise InputError(f"The {what} is negative: {matrix.diagonal().min():g}.")
    if not np.allclose(matrix, matrix.T, atol=1e-12 * matrix.max()) or _least_spread(matrix) < -1e-9:
        raise InputError(f"The {what} is not a covariance matrix: symmetric, with no negative eigenvalue.")
    return matrix


def _least_spread(covariance: np.ndarray) -> float:
    """The smallest eigenvalue, whatever the dimensions' units."""
    scales = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    return np.linalg.eigvalsh(covariance / np.outer(scales, scales))[0]
