"""The hierarchical sampler: its speed and accuracy beside NUTS, its calibration, and its growth.

population.py nuts DRAWS.npz   beside what population_nuts.py saved; needs INDUCTA_DATA
population.py calibration      ranks of true values among the draws; draws calibration.png
population.py errors           false positives, and power beside what `power` predicts
population.py growth           time and memory from 125 to 2,000 people
"""

import os
import sys
import time
import tracemalloc
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import stats
from scipy.special import ndtr

import inducta
from inducta.fitting.population.question import FitWarning
from inducta.fitting.space import Space, probit, probit_moments
from inducta.fitting.true_values import spread_values
from inducta.report import new_figure
from inducta.workflow.models import get_models, get_task

STUDIES, PEOPLE = 50, 16
BOUNDS = {"beta": (0, 30), "go": (-5, 5), "alpha": (0, 1), "lapse": (0, 1)}
[Q_LEARNING] = get_models("q-learning", {"carry": 0})
SPACE, BANDIT = Space(Q_LEARNING), get_task([Q_LEARNING], "bandit")


def uniform(parameter):
    if not (bounds := BOUNDS.get(parameter.name.split("_")[0])):
        return parameter
    return replace(parameter, lower=bounds[0], upper=bounds[1], prior=(1, 1))


def saved_draws(file):
    """A peer's draws as [group mean or SD, chain, draw], CPU seconds, and effective draws a second."""
    saved = np.load(file)
    draws = np.concatenate([saved["mean"], saved["sd"]], axis=2).transpose(2, 0, 1).astype(float)
    return draws, saved["seconds"], array_stats.ess(draws).min() / saved["seconds"]


def own_draws(model, trials, seed):
    """The same, from a hierarchical fit on one core."""
    start = time.process_time()
    fit = inducta.fit(model, trials, "hierarchical", seed=seed, jobs=1)
    seconds, posterior = time.process_time() - start, fit.posterior()
    names = [f"{name}_group_probit_{kind}" for kind in ("mean", "sd") for name in fit.parts[0].space.names]
    draws = np.array([posterior[name] for name in names])
    return draws, seconds, array_stats.ess(draws).min() / seconds


def nuts(file):
    [model] = get_models("go-no-go")
    model = replace(model, parameters=tuple(map(uniform, model.parameters)))
    path = Path(os.environ["INDUCTA_DATA"]) / "rewards/gonogo.csv.gz"
    trials = inducta.read_trials(path, where={"session": ["1"]})
    inducta.fit(model, trials[trials["participant"] == "1"], starts=1)  # compiles the learner
    theirs, seconds, peer = saved_draws(file)
    print(f"NUTS: {seconds:.0f} s, {peer:.1f} effective draws a second")
    for seed in range(3):
        ours, seconds, rate = own_draws(model, trials, seed)
        sd = theirs.std(axis=(1, 2))
        apart = np.abs(ours.mean(axis=(1, 2)) - theirs.mean(axis=(1, 2))) / sd
        print(
            f"Inducta: {seconds:.1f} s, {rate:.1f} a second, {rate / peer:.1f}x; "
            f"means within {apart.max():.2f} SD, "
            f"SDs within {np.abs(ours.std(axis=(1, 2)) / sd - 1).max():.0%}; "
            f"lapse {ours[6].mean():.3f} (SD {ours[6].std():.3f})",
            flush=True,
        )


def two_sessions(probits, ages, seed):
    """Bandit trials off and on a drug, given probits of alpha and beta by (session, people, parameter)."""
    tables = []
    for drug, own in enumerate(probits):
        table = Q_LEARNING.simulate(SPACE.values(ndtr(own)), BANDIT, 2 * seed + drug)
        table = table[["participant", "block", "response", "outcome"]]
        age = ages[table["participant"].astype(int) - 1]
        tables.append(table.assign(session=drug, block=table["block"] + 100 * drug, drug=drug, age=age))
    return pd.concat(tables)


def quick_fit(trials, formula, seed):
    """A short run, which has about a hundred effective draws. Studies are many, and none is picked over."""
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        return inducta.fit(
            Q_LEARNING, trials, "hierarchical", formula=formula, sweeps=1000, seed=seed, jobs=1
        )


def calibration():
    """Each study's group is drawn from the prior, so a true value's rank among the draws must be uniform."""
    centre, scale = probit_moments(SPACE.prior, 2)
    ranks = []
    for seed in range(STUDIES):
        random = np.random.default_rng(seed)
        ages = random.uniform(18, 60, PEOPLE)
        mean, sd = random.normal(centre, scale), random.gamma(2, scale / 3)
        by_age, by_drug = random.normal(0, scale[0] / np.array([2 * ages.std(), 1]))
        slope_sd, r = random.gamma(2, scale[0] / 3), random.uniform(-1, 1)
        own = random.standard_normal((PEOPLE, 2))
        slopes = by_drug + slope_sd * (r * own[:, 0] + np.sqrt(1 - r**2) * random.standard_normal(PEOPLE))
        probits = np.array([mean + sd * own] * 2)
        probits[..., 0] += by_age * (ages - ages.mean()) + np.outer([-0.5, 0.5], slopes)
        draws = quick_fit(two_sessions(probits, ages, seed), "alpha ~ age + drug", seed).posterior()
        pairs = {
            "alpha: mean": (draws["alpha_group_probit_mean"], mean[0]),
            "alpha: SD": (draws["alpha_group_probit_sd"], sd[0]),
            "beta: mean": (draws["beta_group_probit_mean"], mean[1]),
            "beta: SD": (draws["beta_group_probit_sd"], sd[1]),
            "effect of age": (draws["alpha_effect"].sel(alpha_term="age"), by_age),
            "effect of drug": (draws["alpha_effect"].sel(alpha_term="drug"), by_drug),
            "SD of slopes": (draws["alpha_slope_sd"], slope_sd),
            "one person's beta": (draws["beta"].sel(participant="1"), SPACE.natural(ndtr(probits[0, 0]))[1]),
        }
        ranks.append({name: float((found < true).mean()) for name, (found, true) in pairs.items()})
    figure, panels = new_figure(2, 4, (9.5, 4.5), sharex=True, sharey=True)
    for (name, own), panel in zip(pd.DataFrame(ranks).items(), panels.flat, strict=True):
        counts = panel.hist(own, np.linspace(0, 1, 6))[0]
        panel.axhspan(*stats.binom.interval(0.99, STUDIES, 0.2), color="0.9", zorder=0)
        panel.set_title(name)
        covered, p = own.between(0.025, 0.975).mean(), stats.chisquare(counts).pvalue
        print(f"{name:18} {counts.astype(int)}  uniform: p = {p:.2f}; covered {covered:.0%}")
    figure.savefig("calibration.png")


def errors():
    """The drug raises alpha, and the three other effects are null. People are those that `power` assumes."""
    effect, reliability, found = 0.3, 0.7, []
    everyone = probit(SPACE.unit(spread_values(Q_LEARNING, 10_000, 0, 0.5)))
    for seed in range(STUDIES):
        random = np.random.default_rng(seed)
        parts = random.normal(0, everyone.std(axis=0), (3, PEOPLE, 2))
        probits = everyone.mean(axis=0) + reliability**0.5 * parts[0] + (1 - reliability) ** 0.5 * parts[1:]
        probits[..., 0] += effect * np.array([[-0.5], [0.5]])
        trials = two_sessions(probits, random.uniform(18, 60, PEOPLE), seed)
        found.append(quick_fit(trials, "~ age + drug", seed).effects)
    table = pd.concat(found).assign(excludes_zero=lambda rows: rows["lower"] * rows["upper"] > 0)
    print(table.groupby(["parameter", "term"])["excludes_zero"].mean())
    options = {"task": "bandit", "effect": {"alpha": effect}, "term": "condition", "participants": PEOPLE}
    print(inducta.power(Q_LEARNING, **options, jobs=1).table)


def growth():
    for people in (125, 500, 2000):
        trials = Q_LEARNING.simulate(spread_values(Q_LEARNING, people, 0, 0.5), BANDIT, 0)
        inducta.fit(Q_LEARNING, trials[trials["participant"] == "1"], starts=1)
        tracemalloc.start()
        start = time.process_time()
        quick_fit(trials, None, 0)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{people} people: {seconds:.1f} s and {peak / 1e6:.0f} MB for 1,000 sweeps", flush=True)


if __name__ == "__main__":
    {"nuts": nuts, "calibration": calibration, "errors": errors, "growth": growth}[sys.argv[1]](*sys.argv[2:])
