"""`causal-structures` on contexts.csv.gz, and `trend-bayes` against its rivals on arms.csv.gz.

Both files are looked for under INDUCTA_DATA. The form of `trend-bayes` was chosen on the people whose number
divides by 3, so the others are reported. With --chosen-on, it reports that third.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import inducta
from inducta.learning.learners import get_learner
from inducta.learning.learners.filters import choose_kalman

TWINS = 20  # for each person


def contexts(path):
    trace = inducta.predict("causal-structures", path)
    tests = trace[(trace.phase == "test") & trace.response.notna()]
    sick = tests.response == "sick"
    tests = tests.assign(people=sick, model=tests.p_response.where(sick, 1 - tests.p_response))
    means = tests.groupby(["condition", "cue", "context"], observed=True)[["people", "model"]].mean()
    print(f"{means.round(2)}\nAt the defaults, r = {means.people.corr(means.model):.3f}")
    fit = inducta.fit(["causal-structures", "q-learning"], path, jobs=1)
    print(scores(fit.table, "causal-structures").round(3))
    print(inducta.discover("causal-structures", path, like=fit))


def choose_with_practice(m, p, block, stimulus, logits):
    """A Kalman filter that likes the ends and grows surer with practice, but knows nothing of trends."""
    choose_kalman(m, p, block, stimulus, logits)
    for response in range(block.responses):
        logits[response] += p.practice * block.number / 29 * p.beta * m.mean[stimulus, response]
    logits[0] += p.edge
    logits[block.responses - 1] += p.edge


def rivals():
    trend = get_learner("trend-bayes")
    ends = trend.fix(pull=0)
    practice = (*ends.parameters, inducta.Parameter("practice", -0.9, 5, 0, prior=(2, 5)))
    models = {
        "trend-bayes": trend,
        "fixed trust": trend.fix(rate=0, trust=1),
        "kalman + ends + practice": replace(ends, parameters=practice, choose=choose_with_practice),
        "kalman + ends": ends,
        "kalman": get_learner("kalman").fix(variance=1 / 12).free("stick"),
        "q-learning": get_learner("q-learning").free("stick", "initial"),
    }
    return {label: replace(model, name=label) for label, model in models.items()}


def scores(table, leader):
    totals = table.groupby("model")[["log_likelihood", "n_trials"]].sum()
    aic = table.pivot(index="participant", columns="model", values="aic")
    return pd.DataFrame(
        {
            "parameters": table.groupby("model").n_parameters.max(),
            "per_trial": totals.log_likelihood / totals.n_trials,
            "aic_above": aic.sub(aic[leader], axis=0).mean(),
            "standard_error": aic.sub(aic[leader], axis=0).sem(),
            "beaten_for": aic.gt(aic[leader], axis=0).sum(),
        }
    )


def learning_to_learn(trials, has_trend):
    """Points a choice in the first and the last ten rounds, with a trend and without."""
    thirds = trials.outcome.groupby([np.where(has_trend, "trend", "none"), (trials.block - 1) // 10]).mean()
    return {f"{kind}_{third + 1}": thirds[kind, third] for kind in ("trend", "none") for third in (0, 2)}


def arms(path, chosen_on):
    trials = pd.read_csv(path)
    reading = {"outcome_range": (trials.outcome.min(), trials.outcome.max())}
    trials = trials[(trials.participant % 3 == 0) == chosen_on]
    count, tables = trials.participant.nunique(), []
    points = {"people": learning_to_learn(trials, trials.condition != "random")}
    for label, model in rivals().items():
        fit = inducta.fit(model, trials, jobs=1, **reading)
        tables.append(fit.table.assign(model=label))
        twins = inducta.simulate(model, TWINS * count, task="arms", like=fit, jobs=1)
        points[label] = learning_to_learn(twins, twins.trend != 0)
    print(f"\n{count} people\n{scores(pd.concat(tables), 'trend-bayes').round(3).to_string()}")
    print(pd.DataFrame(points).T.round(1))


if __name__ == "__main__":
    contexts(inducta.datasets.find("contexts.csv.gz"))
    arms(inducta.datasets.find("arms.csv.gz"), "--chosen-on" in sys.argv)
