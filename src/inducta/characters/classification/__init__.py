"""One-shot classification of handwritten characters, and its benchmark."""

from inducta.lazy import exports

_HOMES = {
    "Benchmark": "results",
    "Classifier": "classifier",
    "benchmark": "benchmarking",
    "classify": "classifier",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
