"""Choices with times: the speed of the likelihood and of the hierarchical fit. It needs INDUCTA_DATA.

times.py likelihood        each rule's cost beside the softmax's
times.py nuts DRAWS.npz... the hierarchical fit of Fontanesi et al.'s data, beside what times_nuts.py saved
"""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from population import own_draws, saved_draws

import inducta
from inducta.fitting.true_values import spread_values
from inducta.workflow.models import get_models

DATA = Path(os.environ["INDUCTA_DATA"]) / "rewards"
CASES = [("q-learning", "gershman2018"), ("q-learning", "fontanesi2019"), ("dual-rate", "fontanesi2019")]
SETS = 64  # of parameters, for each person
BOUNDS = {"beta": (0, 20), "threshold": (0.1, 6), "ndt": (0, 1.5)}


def scoring(name, trials):
    """A call that scores varied parameter sets for everyone, and how many trials that is."""
    model = get_models(name)[0].for_data(trials)
    scorer = model.bind(trials)
    people = np.repeat(np.arange(len(scorer.participants)), SETS)
    values = spread_values(model, len(people), 0, 0.5)
    scorer.log_likelihood(people, values)
    return lambda: scorer.log_likelihood(people, values), SETS * scorer.scored.sum()


def likelihood():
    for learner, data in CASES:
        trials = inducta.read_trials(DATA / f"{data}.csv.gz")
        calls = {rule: scoring(learner + rule, trials) for rule in ("", "+diffusion", "+race")}
        least = dict.fromkeys(calls, np.inf)
        for _ in range(30):
            for rule, (call, count) in calls.items():
                start = time.process_time()
                call()
                least[rule] = min(least[rule], (time.process_time() - start) / count)
        costs = (
            f"{rule or 'softmax'} {1e9 * own:.1f} ns ({own / least['']:.1f}x)" for rule, own in least.items()
        )
        print(f"{learner} on {data}, a trial: {', '.join(costs)}", flush=True)


def uniform(parameter):
    lower, upper = BOUNDS.get(parameter.name, (parameter.lower, parameter.upper))
    return replace(parameter, lower=lower, upper=upper, prior=(1, 1))


def nuts(*files):
    [model] = get_models("dual-rate+diffusion")
    model = replace(model, parameters=tuple(map(uniform, model.parameters)))
    trials = inducta.read_trials(DATA / "fontanesi2019.csv.gz")
    inducta.fit(model, trials[trials["participant"] == "1"], starts=1)  # compiles the learner
    peers = {}
    for file in files:
        theirs, seconds, peer = saved_draws(file)
        peers[file] = theirs, peer
        print(f"{file}: {seconds:.0f} s, {peer:.2f} effective draws a second")
    for seed in range(3):
        ours, seconds, rate = own_draws(model, trials, seed)
        print(f"Inducta: {seconds:.1f} s, {rate:.1f} effective draws a second", flush=True)
        for file, (theirs, peer) in peers.items():
            apart = np.abs(ours.mean(axis=(1, 2)) - theirs.mean(axis=(1, 2))) / ours.std(axis=(1, 2))
            print(f"  {rate / peer:.1f}x {file}; means within {apart.max():.2f} SD")


if __name__ == "__main__":
    {"likelihood": likelihood, "nuts": nuts}[sys.argv[1]](*sys.argv[2:])
