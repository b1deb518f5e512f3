"""How fast `inducta.fit` is, on one core with equal starts, beside cpm-toolbox and an expert's own script.

The script is SciPy's L-BFGS-B with finite differences on a Numba likelihood. cpm-toolbox (AGPL) is not a
dependency of Inducta; its comparison runs if it is installed. The Collins data are read from INDUCTA_DATA.
"""

import math
import time
import tracemalloc
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
from numba import njit
from scipy.optimize import fmin_l_bfgs_b

import inducta
from inducta import datasets

KEYS = 9


def timed(work, repeats=3):
    """The least CPU time of a few runs, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


@njit
def q_chances(alpha, beta, stimulus, response, correct):
    values, chances = np.full((KEYS, KEYS), 1 / KEYS), np.empty(len(stimulus))
    for t in range(len(stimulus)):
        s, a, total = stimulus[t], response[t], 0.0
        for key in range(KEYS):
            total += math.exp(beta * values[s, key])
        chances[t] = math.exp(beta * values[s, a]) / total
        values[s, a] += alpha * (correct[t] - values[s, a])
    return chances


@njit
def q_cost(x, stimulus, response, correct):
    return -np.log(q_chances(x[0], x[1], stimulus, response, correct)).sum()


@njit
def rlwm_cost(x, capacity, stimulus, response, correct, block, set_size):
    alpha, stick, rho, phi, epsilon, bias = x
    fast, slow, cost, previous = np.empty((6, 3)), np.empty((6, 3)), 0.0, -1
    for t in range(len(stimulus)):
        if t == 0 or block[t] != block[t - 1]:
            fast[:], slow[:], previous = 1 / 3, 1 / 3, -1
        s, a = stimulus[t], response[t]
        fast_total = slow_total = fast_chosen = slow_chosen = 0.0
        for key in range(3):
            bonus = stick * (key == previous)
            f, q = math.exp(25 * (fast[s, key] + bonus)), math.exp(25 * (slow[s, key] + bonus))
            fast_total, slow_total = fast_total + f, slow_total + q
            if key == a:
                fast_chosen, slow_chosen = f, q
        w = rho * min(1.0, capacity / set_size[t])
        mixed = w * fast_chosen / fast_total + (1 - w) * slow_chosen / slow_total
        cost -= math.log(epsilon / 3 + (1 - epsilon) * mixed)
        for row in range(set_size[t]):
            for key in range(3):
                fast[row, key] += phi * (1 / 3 - fast[row, key])
        if correct[t]:
            fast[s, a] = 1.0
            slow[s, a] += alpha * (1 - slow[s, a])
        else:
            fast[s, a] *= 1 - bias
            slow[s, a] -= alpha * bias * slow[s, a]
        previous = a
    return cost


def arrays(trials, *more):
    """Each person's columns as the likelihoods above take them."""
    trials = trials.assign(stimulus=trials["stimulus"] - 1, response=trials["response"] - 1)
    return [
        [rows[name].to_numpy(int) for name in ("stimulus", "response", "correct", *more)]
        for _, rows in trials.groupby("participant", sort=False)
    ]


def script(cost, people, bounds, starts):
    """`starts` holds each start's further arguments, such as a capacity."""
    random, (lower, upper) = np.random.default_rng(0), np.transpose(bounds)

    def both(x, *arguments):  # differences by hand cost much less than SciPy's own
        here, slope = cost(x, *arguments), np.empty(len(x))
        for i in range(len(x)):
            there, step = x.copy(), 1e-8 if x[i] + 1e-8 < upper[i] else -1e-8
            there[i] += step
            slope[i] = (cost(there, *arguments) - here) / step
        return here, slope

    return [
        -min(
            fmin_l_bfgs_b(both, random.uniform(lower, upper), args=(*more, *data), bounds=bounds)[1]
            for more in starts
        )
        for data in people
    ]


def with_cpm(people, starts):
    from cpm.generators import Parameters, SessionWrapper, Value
    from cpm.optimisation import FminBound

    def model(parameters, data):
        columns = data["stimulus"], data["response"], data["correct"]
        return {"dependent": q_chances(parameters.alpha.value, parameters.beta.value, *columns)}

    def loss(predicted, observed):
        return -np.log(predicted).sum()

    data = [dict(zip(("stimulus", "response", "correct"), person, strict=True)) for person in people]
    data = [{**person, "observed": person["correct"], "ppt": i} for i, person in enumerate(data)]
    parameters = Parameters(
        alpha=Value(value=0.3, lower=0, upper=1, prior="uniform"),
        beta=Value(value=5, lower=0, upper=50, prior="uniform"),
    )
    search = FminBound(
        SessionWrapper(model, data[0], parameters),
        data,
        initial_guess=np.random.default_rng(0).uniform([0, 0], [1, 50], (starts, 2)),
        number_of_starts=starts,
        minimisation=loss,
        ppt_identifier="ppt",
        hessian="finite_differences",
        approx_grad=True,
    )
    with warnings.catch_warnings(action="ignore"):
        search.optimise()
    return [-found["fun"] for found in search.fit]


def race(title, model, trials, starts, peers):
    inducta.fit(model, trials, starts=1, jobs=1)
    ours, table = timed(lambda: inducta.fit(model, trials, starts=starts, jobs=1).table)
    print(f"{title}, {starts} start(s): {1e3 * ours / len(table) / starts:.2f} ms a person and start")
    for name, (target, work) in peers.items():
        theirs, scores = timed(work, 2)
        lead = table["log_likelihood"].to_numpy() - scores
        print(
            f"  {theirs / ours:5.1f}x {name} (target {target}x); our optimum is better for "
            f"{(lead > 0.01).sum()} and worse for {(lead < -0.01).sum()} of {len(lead)} people"
        )


def q_learning():
    task = inducta.Task(grid=(3, 3), groups={"1": [inducta.Block("random", 400)]})
    trials = inducta.simulate("q-learning", 40, task=task, seed=1, alpha=0.3, beta=6)
    people = arrays(trials)
    for starts in (1, 5, 10):
        peers = {"the script": (2, lambda n=starts: script(q_cost, people, [(0, 1), (0, 50)], [()] * n))}
        if find_spec("cpm"):
            peers["cpm-toolbox"] = (5, lambda n=starts: with_cpm(people, n))
        race("Q-learning, 40 people x 400 trials", "q-learning", trials, starts, peers)
    if not find_spec("cpm"):
        print("cpm-toolbox is not installed, so it was left out.")


def rlwm(trials):
    trials = trials[trials["participant"].isin(trials["participant"].unique()[:20])]
    people = arrays(trials, "block", "set_size")
    bounds = [(0, 1), (-1, 1), (0, 1), (0, 1), (1e-6, 1), (0, 1)]
    for each in (1, 3):
        capacities = [(2,), (3,), (4,), (5,)] * each
        peers = {"the script": (2, lambda starts=capacities: script(rlwm_cost, people, bounds, starts))}
        race("RLWM, 20 of Collins & Frank's people", "rlwm", trials, len(capacities), peers)


def growth(trials):
    copies = [trials.assign(participant=trials["participant"] + f"-{copy}") for copy in range(10)]
    figures = []
    for table in (trials, pd.concat(copies, ignore_index=True)):
        seconds, _ = timed(lambda table=table: inducta.fit("rlwm", table, starts=2, jobs=1).table, 1)
        tracemalloc.start()
        inducta.fit("rlwm", table, starts=1, jobs=1)
        figures.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
    (seconds, peak), (more_seconds, more_peak) = figures
    print(
        f"From 79 people to 790 (target: at most about 10x): time {seconds:.1f} to {more_seconds:.1f} s "
        f"({more_seconds / seconds:.1f}x), memory {peak:.0f} to {more_peak:.0f} MB ({more_peak / peak:.1f}x)"
    )


if __name__ == "__main__":
    q_learning()
    collins = inducta.read_trials(datasets.fetch("Expe1.mat"), min_rt=0.15)
    rlwm(collins)
    growth(collins)
