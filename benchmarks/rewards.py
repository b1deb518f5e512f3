"""How fast learners of rewards are fitted, on one core from ten starts, beside the peers.

The script is SciPy's L-BFGS-B on a Numba likelihood. cpm-toolbox (AGPL) and pyhgf are not dependencies of
Inducta; their comparisons run if they are installed. The data are read from INDUCTA_DATA.
"""

import math
import os
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from fitting import script, timed
from numba import njit
from scipy.optimize import fmin_l_bfgs_b

import inducta

STARTS = 10
DATA = Path(os.environ["INDUCTA_DATA"]) / "rewards"


@njit
def dual_rate_chances(x, response, outcome):
    values, chances = np.full(3, 0.5), np.empty(len(response))
    for t in range(len(response)):
        a, total = response[t], 0.0
        for other in range(3):
            total += math.exp(x[2] * (values[other] - values[a]))
        chances[t] = 1 / total
        error = outcome[t] - values[a]
        values[a] += (x[0] if error > 0 else x[1]) * error
    return chances


@njit
def two_step_chances(x, response, outcome, state, second):
    alpha, beta_mb, beta_mf, beta_2, trace, stick = x
    cached, values, chances, previous = np.zeros(2), np.zeros((2, 2)), np.empty(len(response)), -1
    for t in range(len(response)):
        a, s, b = response[t], state[t], second[t]
        planned = 0.4 * (max(values[a, 0], values[a, 1]) - max(values[1 - a, 0], values[1 - a, 1]))
        lead = beta_mb * planned + beta_mf * (cached[a] - cached[1 - a])
        lead += stick * ((a == previous) - (1 - a == previous))
        chances[t] = 1 / (1 + math.exp(-lead)) / (1 + math.exp(beta_2 * (values[s, 1 - b] - values[s, b])))
        error = outcome[t] - values[s, b]
        cached[a] += alpha * (values[s, b] - cached[a] + trace * error)
        values[s, b] += alpha * error
        previous = a
    return chances


def cost_of(chances):
    @njit
    def cost(x, *columns):
        return -np.log(chances(x, *columns)).sum()

    return cost


def with_cpm(chances, people, bounds):
    """Its fastest path: one compiled call for a whole session."""
    from cpm.generators import Parameters, SessionWrapper, Value
    from cpm.optimisation import FminBound

    names, columns = [f"x{i}" for i in range(len(bounds))], [f"c{i}" for i in range(len(people[0]))]

    def model(parameters, data):
        x = np.array([getattr(parameters, name).value for name in names], float).ravel()
        return {"dependent": chances(x, *(data[column] for column in columns))}

    data = [dict(zip(columns, own, strict=True), observed=own[0], ppt=i) for i, own in enumerate(people)]
    values = [Value(value=(low + high) / 2, lower=low, upper=high, prior="uniform") for low, high in bounds]
    search = FminBound(
        SessionWrapper(model, data[0], Parameters(**dict(zip(names, values, strict=True)))),
        data,
        initial_guess=np.random.default_rng(0).uniform(*np.transpose(bounds), (STARTS, len(bounds))),
        number_of_starts=STARTS,
        minimisation=lambda predicted, observed: -np.log(predicted).sum(),
        ppt_identifier="ppt",
        hessian="finite_differences",
        approx_grad=True,
    )
    with warnings.catch_warnings(action="ignore"):
        search.optimise()
    return [-found["fun"] for found in search.fit]


def pyhgf_fitter():
    """A likelihood and its gradient, compiled once for everyone. The outcomes are complementary."""
    import jax
    import jax.numpy as jnp
    from pyhgf.model import HGF

    jax.config.update("jax_enable_x64", True)

    @jax.jit
    @jax.value_and_grad
    def cost(x, first_won, chose_first):
        filtered = HGF(
            n_levels=2,
            model_type="binary",
            update_type="standard",
            initial_mean={"1": 0.0, "2": 0.0},
            initial_precision={"1": 0.0, "2": 1.0},
            tonic_volatility={"2": x[0]},
        ).input_data(first_won)
        log_odds = filtered.node_trajectories[1]["expected_mean"]
        return jnp.logaddexp(0, -2 * x[1] * log_odds * (2 * chose_first - 1)).sum()

    def both(x, *columns):
        value, slope = cost(x, *columns)
        return float(value), np.asarray(slope, float)

    def fit(people, bounds):
        starts = np.random.default_rng(0).uniform(*np.transpose(bounds), (len(people), STARTS, 2))
        return [
            -min(fmin_l_bfgs_b(both, start, args=own, bounds=bounds)[1] for start in row)
            for own, row in zip(people, starts, strict=True)
        ]

    return fit


def first_people(trials, count):
    return trials[trials["participant"].isin(trials["participant"].unique()[:count])]


def arrays(trials, *columns):
    """Each person's columns, with choices and states from 0."""
    return [
        [own[name].to_numpy(float if name == "outcome" else int) - (name != "outcome") for name in columns]
        for _, own in trials.groupby("participant", sort=False)
    ]


def race(model, trials, peers):
    ours, table = timed(lambda: inducta.fit(model, trials, starts=STARTS, jobs=1).table, 4)
    print(f"{model}, {len(table)} people: {1e3 * ours / len(table):.1f} ms a person")
    for name, work in peers.items():
        theirs, scores = timed(work, 2)
        lead = table["log_likelihood"].to_numpy() - scores
        print(
            f"  {theirs / ours:5.1f}x {name}; our optimum is better for {(lead > 0.01).sum()} and worse for "
            f"{(lead < -0.01).sum()} people",
            flush=True,
        )


def against_scripts(model, trials, chances, columns, bounds):
    people, cost = arrays(trials, *columns), cost_of(chances)
    peers = {"the script": lambda: script(cost, people, bounds, [()] * STARTS)}
    if find_spec("cpm"):
        peers["cpm-toolbox"] = lambda: with_cpm(chances, people, bounds)
    race(model, trials, peers)


def main():
    reversal = first_people(inducta.read_trials(DATA / "reversal.csv.gz"), 64)
    bounds = [(0, 1), (0, 1), (0, 100)]
    against_scripts("dual-rate", reversal, dual_rate_chances, ["response", "outcome"], bounds)

    two_step = first_people(inducta.read_trials(DATA / "twostep.csv.gz"), 64)
    columns = ["response", "outcome", "state", "response_2"]
    bounds = [(0, 1), (0, 30), (0, 30), (0, 30), (0, 1), (-30, 30)]
    against_scripts("two-step", two_step.dropna(subset=columns), two_step_chances, columns, bounds)

    if find_spec("pyhgf"):
        trials = inducta.read_trials(DATA / "volatility.csv.gz")
        trials = first_people(trials[trials.groupby("participant")["response"].transform("count") == 180], 64)
        trials = trials.assign(first=trials["response"] == "blue")
        people = [
            (own["outcome"].where(own["first"], own["forgone"]).to_numpy(), own["first"].to_numpy(float))
            for _, own in trials.groupby("participant", sort=False)
        ]
        fit = pyhgf_fitter()
        race("hgf", trials, {"pyhgf": lambda: fit(people, [(-10, 2), (0, 100)])})


if __name__ == "__main__":
    main()
