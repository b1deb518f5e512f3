"""`forgetful-bayes`: its likelihood against NumPy enumeration, and its fit to Du's 28 people against rivals.

The second part needs criterion_blocks.csv under INDUCTA_DATA.
"""

import time
from itertools import permutations

import numpy as np

import inducta
from inducta.learning.learners import get_learner

MODELS = ("network", "q-learning", "flat-bayes", "hierarchical-bayes", "forgetful-bayes", "rlwm", "wm-habit")


def enumeration_per_trial(trials=100):
    """Fade a log weight for each of the 9! mappings, add the trial's evidence, and take a marginal."""
    responses = np.array(list(permutations(range(9))), np.intp).T.copy()
    rng, log_weights = np.random.default_rng(0), np.zeros(responses.shape[1])
    start = time.perf_counter()
    for stimulus, response in rng.integers(9, size=(trials, 2)):
        chances = np.bincount(responses[stimulus], np.exp(log_weights - log_weights.max()), 9)
        chances /= chances.sum()
        log_weights *= 0.9
        log_weights -= 3.0 * (responses[stimulus] == response)
    return (time.perf_counter() - start) / trials


def likelihood_per_trial():
    """The time of a whole fit, optimiser included, over the trials and parameter sets that it scored."""
    learner = get_learner("forgetful-bayes")
    trials = inducta.simulate(learner, 8, seed=11)
    scorer_type, scored = type(learner.bind(trials)), []
    original = scorer_type.log_likelihood

    def counting(scorer, people, *rest):
        scored.append(np.diff(scorer.offsets)[people].sum())
        return original(scorer, people, *rest)

    inducta.fit(learner, trials.head(20), starts=1)
    scorer_type.log_likelihood = counting
    start = time.perf_counter()
    inducta.fit(learner, trials, starts=4, jobs=1)
    scorer_type.log_likelihood = original
    return (time.perf_counter() - start) / sum(scored)


def compare_on_du(path):
    scores = inducta.fit(MODELS, inducta.read_trials(path)).scores
    totals = scores.groupby("model")[["log_likelihood", "held_out", "n_trials"]].sum()
    aic = scores.pivot(index="participant", columns="model", values="aic")
    table = totals[["log_likelihood", "held_out"]].div(totals["n_trials"], axis=0)
    table["parameters"] = scores.groupby("model")["n_parameters"].max()
    table["beaten_by_aic"] = aic.gt(aic["forgetful-bayes"], axis=0).sum()
    table["best_by_aic"] = aic.idxmin(axis=1).value_counts().reindex(table.index, fill_value=0)
    print("Du et al., per trial (targets: -0.98, and each rival beaten for 24 of 28 and on held-out trials)")
    print(table.sort_values("log_likelihood", ascending=False).round(3).to_string())


if __name__ == "__main__":
    slow, fast = enumeration_per_trial(), likelihood_per_trial()
    print(f"9x9 likelihood, a trial and parameter set: {slow * 1e6:,.0f} us against {fast * 1e6:.2f} us")
    print(f"{slow / fast:,.0f}x (target 3,000x)")
    if found := inducta.datasets.find("criterion_blocks.csv"):
        compare_on_du(found)
