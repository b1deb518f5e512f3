"""The go/no-go hierarchical model in NumPyro, as an expert would write it: the peer of `population.py`.

It is non-centred, and vectorised over people and robots, so that its only loop is over a robot's dozen
showings. It needs NumPyro and pandas but not Inducta. Usage: population_nuts.py DRAWS.npz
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
from numpyro.infer import MCMC, NUTS

NAMES = ["beta_win", "beta_lose", "go_win", "go_lose", "alpha_win", "alpha_lose", "lapse"]
LOWER, UPPER = np.array([0, 0, -5, -5, 0, 0, 0]), np.array([30, 30, 5, 5, 1, 1, 1])


def arrays():
    """The first visit's `shown`, `go` and `outcome` by (showing, person, robot), and each robot's `win`."""
    trials = pd.read_csv(Path(os.environ["INDUCTA_DATA"]) / "rewards/gonogo.csv.gz").query("session == 1")
    person = pd.factorize(trials["participant"])[0]
    robot = trials.groupby("participant")["stimulus"].transform(lambda robots: pd.factorize(robots)[0])
    place = trials.groupby(["participant", "stimulus"]).cumcount().to_numpy(), person, robot.to_numpy()
    cells = np.zeros((4, *(index.max() + 1 for index in place)), dtype=np.float32)
    for cell, column in zip(
        cells, [1, trials["response"] == "go", trials["outcome"], trials["win"]], strict=True
    ):
        cell[place] = column
    return *cells[:3], cells[3, 0] > 0


def model(shown, go, outcome, win):
    mean = numpyro.sample("mean", distributions.Normal(0, 1).expand([7]))
    sd = numpyro.sample("sd", distributions.Gamma(2, 3).expand([7]))
    z = numpyro.sample("z", distributions.Normal(0, 1).expand([len(win), 7]))
    values = (LOWER + (UPPER - LOWER) * ndtr(mean + sd * z)).T[..., None]
    beta, bias, alpha = (jnp.where(win, values[i], values[i + 1]) for i in (0, 2, 4))

    def learn(q, trial):
        went, reward = trial
        q_go, q_nogo = q
        learned = q_go + went * alpha * (reward - q_go), q_nogo + (1 - went) * alpha * (reward - q_nogo)
        return learned, q_go - q_nogo

    start = jnp.full(win.shape, 0.5)
    _, advantage = jax.lax.scan(learn, (start, start), (go, outcome))
    chance = values[6] / 2 + (1 - values[6]) * jax.nn.sigmoid((2 * go - 1) * (beta * advantage + bias))
    numpyro.factor("choices", (shown * jnp.log(chance)).sum())


if __name__ == "__main__":
    data, start = arrays(), time.process_time()
    sampler = MCMC(
        NUTS(model),
        num_warmup=500,
        num_samples=1000,
        num_chains=4,
        chain_method="sequential",
        progress_bar=False,
    )
    sampler.run(jax.random.key(0), *data)
    draws = {name: np.asarray(sampler.get_samples(group_by_chain=True)[name]) for name in ("mean", "sd")}
    np.savez(sys.argv[1], **draws, seconds=time.process_time() - start)
