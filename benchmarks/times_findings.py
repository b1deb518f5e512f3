"""The findings of docs/times.md. It needs INDUCTA_DATA, and draws its figures in the working folder.

times_findings.py fontanesi     the estimates for Fontanesi et al.'s data
times_findings.py recovery      learning rates recovered with times and without
times_findings.py halves        how well people's learning rates agree between the halves of their trials
times_findings.py uncertainty   times predicted by a Bayesian learner and by Q-learning
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

import inducta
from inducta.learning.learners import get_learner
from inducta.report import COLOURS, new_figure

PEOPLE = 300
RANGES = {"alpha": (0.05, 0.8), "beta": (1, 5), "threshold": (1, 2), "ndt": (0.2, 0.5)}
BAYES, Q = "forgetful-bayes", "q-learning"


def read(name):
    return inducta.read_trials(inducta.datasets.find(name))


def start_as_rlssm(m, p, block):
    """Values start at 27.5 points, and in later blocks at the mean of those that the last block left."""
    total = 0.0
    for option in range(block.responses):
        total += m.values[0, option]
    for option in range(block.responses):
        first = (27.5 - block.low) / (block.high - block.low)
        m.values[0, option] = first if block.number == 0 else total / block.responses


def fontanesi():
    trials, usual = read("fontanesi2019.csv.gz"), get_learner("dual-rate").fix(carry=0)
    theirs = replace(
        usual,
        name="rlssm",
        start=start_as_rlssm,
        tables=(),
        extras=lambda task, blocks: {"values": np.zeros((1, len(task.responses)))},
    )
    models = [learner.with_rule("diffusion").fix(contaminant=0) for learner in (theirs, usual)]
    names = ["alpha_pos", "alpha_neg", "beta", "threshold", "ndt"]
    fits = inducta.fit(models, trials, jobs=1).table.groupby("model")
    print(fits[names].median().assign(total=fits["log_likelihood"].sum()).round(3).to_string())
    groups = inducta.fit(models[0], trials, "hierarchical", jobs=1).groups
    print(groups[groups["statistic"] == "median"].round(3).to_string())


def rates(trials, rule="diffusion"):
    """Each person's learning rate, from choices alone and with times. Both models expect 2% of guesses."""
    models = {"choices": f"{Q}(lapse=0.02)", "choices and times": f"{Q}+{rule}"}
    fits = {name: inducta.fit(model, trials, "map", jobs=1).table for name, model in models.items()}
    return pd.DataFrame({name: fit.set_index("participant")["alpha"] for name, fit in fits.items()})


def recovery():
    random = np.random.default_rng(0)
    truth = pd.DataFrame({name: random.uniform(*ends, PEOPLE) for name, ends in RANGES.items()})
    figure, panels = new_figure(1, 4, (9.5, 2.9), sharex=True, sharey=True)
    for task, own_panels in zip(("bandit", "reversal"), panels.reshape(2, 2), strict=True):
        found = rates(inducta.simulate(f"{Q}+diffusion", task=task, like=truth, jobs=1))
        found = found.sort_index(key=lambda people: people.astype(int)).reset_index(drop=True)
        for (name, own), panel, colour in zip(found.items(), own_panels, COLOURS, strict=False):
            r, error = own.corr(truth["alpha"]), np.sqrt(((own - truth["alpha"]) ** 2).mean())
            print(f"{task}, {name}: r = {r:.3f}, root mean square error {error:.3f}")
            panel.plot([0, 1], [0, 1], color="0.7", linewidth=0.8)
            panel.plot(truth["alpha"], own, ".", color=colour, markersize=3)
            panel.set(title=f"{task}: {name}", xlabel="true alpha")
            panel.title.set_fontsize(10)
    panels.flat[0].set_ylabel("fitted alpha")
    figure.savefig("times-recovery.png", dpi=110)


def halves():
    """Each half of a person's trials is fitted alone."""
    for data, rule in (("gershman2018", "diffusion"), ("volatility", "diffusion"), ("reversal", "race")):
        trials = read(f"{data}.csv.gz")
        people = trials.groupby("participant", observed=True)["response"]
        late = people.cumcount() >= people.transform("size") / 2
        first, second = rates(trials[~late], rule), rates(trials[late], rule)
        print(f"{data}, {len(first)} people:", first.corrwith(second).round(2).to_dict())


def traces(trials, rule=""):
    """Each learner's trace at each person's fitted values, and how many parameters it has."""
    for learner in (BAYES, Q):
        free = ["drift_scale"] if rule and learner == BAYES else []
        fit = inducta.fit(learner + rule, trials, free=free, starts=4, jobs=1)
        trace = inducta.predict(learner + rule, trials, like=fit, jobs=1).dropna(subset="log_p_response")
        yield trace, fit.table["n_parameters"].max()


def explained(trace, column):
    """Each person's share of the variance of log times that a straight line in this column explains."""
    people = trace[trace["rt"] > 0].groupby("participant", observed=True)[["rt", column]]
    return people.apply(lambda rows: np.log(rows["rt"]).corr(rows[column]) ** 2).fillna(0)


def times_given_choices(trace, parameters):
    """For each person, the log density of a time given its choice, less AIC's charge for every parameter."""
    people = (trace["log_p_response"] - np.log(trace["p_choice"])).groupby(
        trace["participant"], observed=True
    )
    return (people.sum() - parameters) / people.size()


def paired(name, bayes, rival):
    ahead, p = (bayes > rival).sum(), stats.wilcoxon(bayes, rival).pvalue
    print(f"  {name}: {bayes.mean():.3f} against {rival.mean():.3f}; {ahead} of {len(bayes)}, p = {p:.1g}")


def uncertainty():
    figure, panels = new_figure(1, 2, (7, 3.4))
    files = {"Du et al.": "criterion_blocks.csv", "Collins & Frank": "cf12.csv"}
    for (study, file), panel in zip(files.items(), panels.flat, strict=True):
        print(study, flush=True)
        trials = read(file)
        (bayes, _), (q, _) = traces(trials)
        by_entropy, by_value = explained(bayes, "entropy"), explained(q, "value")
        paired("Bayesian entropy against Q's value", by_entropy, by_value)
        paired("Bayesian entropy against Q's entropy", by_entropy, explained(q, "entropy"))
        paired("race, times given choices", *(times_given_choices(*each) for each in traces(trials, "+race")))
        panel.axline((0, 0), slope=1, color="0.7", linewidth=0.8)
        panel.plot(by_value, by_entropy, "o", color=COLOURS[0], markersize=3.5)
        top = 1.05 * max(by_value.max(), by_entropy.max())
        panel.set(title=study, xlabel="R² of Q-learning's value", xlim=(0, top), ylim=(0, top))
        panel.locator_params(nbins=5)
    panels.flat[0].set_ylabel("R² of the Bayesian's entropy")
    figure.savefig("times-uncertainty.png", dpi=110)


if __name__ == "__main__":
    {"fontanesi": fontanesi, "recovery": recovery, "halves": halves, "uncertainty": uncertainty}[
        sys.argv[1]
    ]()
