"""Bayesian Program Learning (Lake, Salakhutdinov & Tenenbaum 2015): handwritten characters as programs."""

from inducta.lazy import exports

_HOMES = {
    "read_image": "images",
    "split": "sheets",
    "Sheet": "sheets",
    "read_drawings": "pen",
    "Library": "model.library",
    "load_library": "model.library",
    "LESIONS": "model.library",
    "Program": "model.program",
    "sample_program": "model.prior",
    "score_program": "model.prior",
    "sample_token": "model.tokens",
    "score_token": "model.tokens",
    "render": "model.ink",
    "sample_image": "model.ink",
    "score_image": "model.ink",
    "learn": "learning.learner",
    "parse": "parsing.parses",
    "Parses": "parsing.parses",
    "generate": "generation.examples",
    "invent": "generation.inventing",
    "Drawings": "generation.drawings",
    "turing_test": "generation.turing",
    "score_turing_test": "generation.judging",
    "demo": "demonstration.server",
    "classify": "classification",
    "Classifier": "classification",
    "benchmark": "classification",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
