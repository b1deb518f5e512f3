"""Just enough of neural networks, in NumPy: layers with their gradients, and an optimiser."""

from collections.abc import Callable

import numpy as np
from numba import njit

Weights = dict[str, np.ndarray]
Backward = Callable[[np.ndarray], np.ndarray]
_DECAY = 0.03


def initial(shapes: dict[str, tuple[int, int]], rng: np.random.Generator) -> Weights:
    """He-initialised layers of the given (inputs, outputs); the last row of each is its bias."""
    return {
        name: np.vstack([rng.normal(0, (2 / inputs) ** 0.5, (inputs, outputs)), np.zeros(outputs)]).astype(
            "f4"
        )
        for name, (inputs, outputs) in shapes.items()
    }


class Pass:
    """One pass through a chain of layers, which remembers how to take gradients back along it."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.gradients: Weights = {}
        self.steps: list[Backward] = []

    def dense(self, name: str, x: np.ndarray, *, rectify: bool = True) -> np.ndarray:
        # The steps must not refer to `self`: the cycle would keep large arrays alive until a collection.
        layer, first, gradients = self.weights[name], not self.steps, self.gradients
        y = x @ layer[:-1]
        y += layer[-1]
        if rectify:
            np.maximum(y, 0, out=y)

        def back(slope: np.ndarray) -> np.ndarray:
            if rectify:
                slope *= y > 0
            gradients[name] = np.vstack([x.T @ slope, np.ones(len(slope), "f4") @ slope])
            return slope if first else slope @ layer[:-1].T

        self.steps.append(back)
        return y

    def convolve(self, name: str, x: np.ndarray, size: int, stride: int) -> np.ndarray:
        """A rectified convolution of (images, side, side, channels), padded by one pixel."""
        count, side, _, channels = x.shape
        out = (side + 2 - size) // stride + 1
        patches = np.zeros((count * out * out, size * size * channels), "f4")
        _exchange(x.reshape(count, side, -1), patches, size, stride, False)

        def back(slope: np.ndarray) -> np.ndarray:
            total = np.zeros_like(x)
            _exchange(total.reshape(count, side, -1), slope, size, stride, True)
            return total

        if self.steps:  # nothing needs the gradient of the input itself
            self.steps.append(back)
        y = self.dense(name, patches)
        return self.reshape(y, (count, out, out, -1))

    def reshape(self, x: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        self.steps.append(lambda slope: slope.reshape(x.shape))
        return x.reshape(shape)

    def backward(self, slope: np.ndarray) -> Weights:
        """The gradient of each layer, given that of the last output."""
        slope = slope.astype("f4")
        while self.steps:
            slope = self.steps.pop()(slope)
        return self.gradients


@njit(cache=True, nogil=True, fastmath=True)
def _exchange(images: np.ndarray, patches: np.ndarray, size: int, stride: int, back: bool) -> None:
    """Copy each window of the images into a row of `patches`, or add the rows back on to the images."""
    count, side, width = images.shape
    channels, out = width // side, (side + 2 - size) // stride + 1
    for index in range(count * out * out):
        top, left = index // out % out * stride - 1, index % out * stride - 1
        first, last = max(left, 0), min(left + size, side)
        for row in range(max(top, 0), min(top + size, side)):
            pixels = images[index // (out * out), row, first * channels : last * channels]
            patch = patches[index, ((row - top) * size + first - left) * channels :]
            if back:
                for k in range(len(pixels)):
                    pixels[k] += patch[k]
            else:
                for k in range(len(pixels)):
                    patch[k] = pixels[k]


class Optimiser:
    """Momentum with orthogonalised steps (Muon: Jordan et al. 2024), at a rate that falls to zero."""

    def __init__(self, weights: Weights, rate: float, steps: int) -> None:
        self.weights, self.rate, self.steps, self.taken = weights, rate, steps, 0
        self.momentum = {name: np.zeros_like(layer) for name, layer in weights.items()}

    def step(self, gradients: Weights) -> None:
        self.taken += 1
        rate = self.rate * min(self.taken / 20, 1, 1.4 * (1 - self.taken / (self.steps + 1)))
        for name, gradient in gradients.items():
            self.momentum[name] = 0.9 * self.momentum[name] + gradient
            self.weights[name] *= 1 - rate * _DECAY
            self.weights[name] -= rate * _orthogonal(gradient + 0.9 * self.momentum[name])


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """The matrix with its singular values brought near one, by Newton-Schulz steps."""
    if matrix.shape[0] < matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(4):
        gram = x.T @ x
        x = 3.4445 * x + x @ (2.0315 * gram @ gram - 4.775 * gram)
    return x
