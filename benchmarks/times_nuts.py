"""The hierarchical dual-rate diffusion model of Fontanesi et al.'s data under NUTS: the peer of `times.py`.

It is vectorised over people and blocks, so that its only loop is over a block's trials. The density is HSSM's
analytical one, or else a short series written for JAX. NumPyro's NUTS, which HSSM also offers, samples both.
It needs NumPyro and pandas but not Inducta. Usage: times_nuts.py hssm|numpyro DRAWS.npz [WARMUP DRAWS]
"""

import os
import sys
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import pandas as pd
from jax.scipy.special import ndtr
from numpyro import distributions
from numpyro.infer import MCMC, NUTS, init_to_value

NAMES = ["alpha_pos", "alpha_neg", "beta", "threshold", "ndt"]
LOWER, UPPER = np.array([0, 0, 0, 0.1, 0]), np.array([1, 1, 20, 6, 1.5])


def arrays():
    """By (trial, person, block): `rt`, which is 0 for none; and by option too, what was chosen and shown."""
    trials = pd.read_csv(Path(os.environ["INDUCTA_DATA"]) / "rewards/fontanesi2019.csv.gz")
    step = trials.groupby(["participant", "block"]).cumcount().to_numpy()
    place = step, pd.factorize(trials["participant"])[0], pd.factorize(trials["block"])[0]
    shape = tuple(index.max() + 1 for index in place)
    rt, (sign, reward) = np.zeros(shape), np.zeros((2, *shape, 4))
    rt[place] = trials["rt"]
    points, other = (
        trials[["outcome", "forgone"]],
        trials["option_1"] + trials["option_2"] - trials["response"],
    )
    scaled = (points - points.min(axis=None)) / (points.max(axis=None) - points.min(axis=None))
    for option, own_sign, column in ((trials["response"], 1, "outcome"), (other, -1, "forgone")):
        cell = (*place, (option.to_numpy() - 1) % 4)
        sign[cell], reward[cell] = own_sign, scaled[column]
    return rt, sign, reward


def series(rt, drift, threshold, ndt):
    """Navarro & Fuss's (2009) two series, for a start midway, with as few terms as single precision needs."""
    t = jnp.maximum(rt - ndt, 1e-4)
    u = t / threshold**2
    early = (0.5 * jnp.exp(-0.125 / u) - 1.5 * jnp.exp(-1.125 / u)) / jnp.sqrt(2 * np.pi * u**3)
    late = np.pi * (jnp.exp(-(np.pi**2) * u / 2) - 3 * jnp.exp(-9 * np.pi**2 * u / 2))
    return jnp.where(u < 0.16, early, late) * jnp.exp(drift * (threshold - drift * t) / 2) / threshold**2


def hssms():
    import pytensor.tensor as pt
    from hssm.likelihoods.analytical import logp_ddm
    from pymc.sampling.jax import get_jaxified_graph

    rt, drift, threshold, ndt = inputs = [pt.vector() for _ in range(4)]
    logp = logp_ddm(pt.stack([rt, pt.ones_like(rt)], axis=1), drift, threshold / 2, 0.5, ndt)
    function = get_jaxified_graph(inputs, [logp])

    def density(*arguments):
        flat = [each.ravel() for each in jnp.broadcast_arrays(*arguments)]
        return jnp.exp(function(*flat)[0]).reshape(arguments[0].shape)

    return density


def model(density, rt, sign, reward):
    mean = numpyro.sample("mean", distributions.Normal(0, 1).expand([5]))
    sd = numpyro.sample("sd", distributions.Gamma(2, 3).expand([5]))
    probits = numpyro.sample("probits", distributions.Normal(mean, sd).expand([rt.shape[1], 5]))
    alpha_pos, alpha_neg, beta, threshold, ndt = (LOWER + (UPPER - LOWER) * ndtr(probits)).T[..., None]

    def learn(q, trial):
        chosen, shown = trial
        error = jnp.abs(chosen) * (shown - q)
        rate = jnp.where(error > 0, alpha_pos[..., None], alpha_neg[..., None])
        return q + rate * error, (chosen * q).sum(axis=-1)

    _, advantage = jax.lax.scan(learn, jnp.full(sign.shape[1:], 0.5), (sign, reward))
    decided = density(np.where(rt > 0, rt, 2), beta * advantage, threshold, ndt)
    numpyro.factor("times", ((rt > 0) * jnp.log(0.98 * decided + 0.01 / rt.max())).sum())


if __name__ == "__main__":
    peer, file, *counts = sys.argv[1:]
    warmup, kept = map(int, counts or (500, 1000))
    density, data = hssms() if peer == "hssm" else series, arrays()
    sensible = np.array([-1.2, -1.2, -0.6, -0.5, 0])  # It would otherwise start where all is contaminant.
    first = {"mean": sensible, "sd": np.full(5, 0.3), "probits": np.tile(sensible, (data[0].shape[1], 1))}
    kernel = NUTS(lambda: model(density, *data), init_strategy=init_to_value(values=first))
    sampler = MCMC(
        kernel,
        num_warmup=warmup,
        num_samples=kept,
        num_chains=2,
        chain_method="sequential",
        progress_bar=False,
    )
    start = time.process_time()
    sampler.run(jax.random.key(0))
    draws = {name: np.asarray(found) for name, found in sampler.get_samples(group_by_chain=True).items()}
    np.savez(file, **draws, seconds=time.process_time() - start)
