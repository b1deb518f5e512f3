"""Random-effects model selection (Stephan et al. 2009; Rigoux et al. 2014).

Each person uses one model, drawn with frequencies r ~ Dirichlet(1, ..., 1). Variational Bayes gives the
posterior Dirichlet(α) of r.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, entr, expit, gammainc, gammaincinv, gammaln, logsumexp, softmax


class Selection(NamedTuple):
    """For each model: its expected frequency, and the probability that it is the most frequent.

    `omnibus_risk` is the probability that all the models are equally frequent, which the protected
    exceedance probability allows for.
    """

    frequency: np.ndarray
    exceedance: np.ndarray
    protected_exceedance: np.ndarray
    omnibus_risk: np.ndarray


def select(log_evidence: np.ndarray) -> Selection:
    """Compare models by evidences of shape (people, models), or a stack of such samples."""
    people, models = log_evidence.shape[-2:]
    evidence = np.maximum(log_evidence - log_evidence.max(axis=-1, keepdims=True), -1e4)
    alpha = np.ones((*evidence.shape[:-2], models))
    for _ in range(5_000):
        assigned = softmax(evidence + digamma(alpha)[..., None, :], axis=-1)
        alpha, before = 1 + assigned.sum(axis=-2), alpha
        if np.abs(alpha - before).max() < 1e-7:
            break
    # At the fixed point the terms in E[log r] cancel out of the free energy.
    free_energy = (assigned * evidence + entr(assigned)).sum(axis=(-2, -1))
    free_energy += gammaln(alpha).sum(axis=-1) - gammaln(people + models) + gammaln(models)
    equal = (logsumexp(evidence, axis=-1) - np.log(models)).sum(axis=-1)
    risk = expit(equal - free_energy)
    exceedance = _exceedance(alpha)
    protected = exceedance * (1 - risk[..., None]) + risk[..., None] / models
    return Selection(alpha / (people + models), exceedance, protected, risk)


def _exceedance(alpha: np.ndarray) -> np.ndarray:
    """P(r_k is largest) = P(g_k is largest) for independent g ~ Gamma(α), by quadrature over g_k."""
    nodes, weights = np.polynomial.legendre.leggauss(64)
    angle = np.pi * (nodes + 1) / 2  # probabilities (1 - cos) / 2 crowd into the tails
    own = gammaincinv(alpha[..., None], (1 - np.cos(angle)) / 2)
    below = gammainc(alpha[..., None, :, None], own[..., None, :])
    others = ~np.eye(alpha.shape[-1], dtype=bool)[..., None]
    found = below.prod(axis=-2, where=others) @ (weights * np.sin(angle))
    return found / found.sum(axis=-1, keepdims=True)
