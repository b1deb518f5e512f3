"""The learners of rewards against published results. The data are read from INDUCTA_DATA."""

import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import inducta
from inducta.fitting.selection import select
from inducta.learning.learners import filters, get_learner

DATA = Path(os.environ["INDUCTA_DATA"]) / "rewards"


def table(name):
    return pd.read_csv(DATA / f"{name}.csv", dtype={"participant": str})


def two_step():
    """Nussenbaum et al. (2020)."""
    trials, published = inducta.read_trials(DATA / "twostep.csv.gz"), table("twostep_published")
    trace = inducta.predict("two-step", trials, like=published, skip=9)
    published = published.set_index("participant")
    theirs = trace.groupby("participant")["log_p_response"].sum()[published.index]
    log_prior = stats.beta.logpdf(published[["alpha", "trace"]], 1.1, 1.1).sum(axis=1)
    log_prior += stats.gamma.logpdf(published[["beta_mb", "beta_mf", "beta_2"]], 3).sum(axis=1)
    log_prior += stats.norm.logpdf(published["stick"], 0, 10)
    error = (theirs + log_prior + published["neg_log_posterior"]).abs().max()
    print(f"two-step: published log posteriors within {error:.1g}; log-likelihoods total {theirs.sum():.2f}")
    ours = inducta.fit("two-step", trials, fixed={"skip": 9}).table.set_index("participant")
    print(
        f"  fits reach them for {(ours['log_likelihood'] > theirs[ours.index] - 1e-6).sum()} of {len(ours)}"
    )
    age = stats.zscore(table("twostep_people").set_index("participant")["age"][ours.index], ddof=1)
    for name, fits in (("published", published.loc[ours.index]), ("maximum-likelihood", ours)):
        line = stats.linregress(age, fits["beta_mb"])
        print(f"  {name} beta_mb rises {line.slope:.3f} (SE {line.stderr:.3f}) for each SD of age")


def dual_rate():
    """Zorowitz et al. (2023): posterior means under their priors, by weighing draws from those."""
    scorer = get_learner("dual-rate").bind(inducta.read_trials(DATA / "reversal.csv.gz"))
    x, y, z = np.random.default_rng(0).normal(size=(3, 4_000))
    draws = np.column_stack([stats.norm.cdf(x + y), stats.norm.cdf(x - y), 10 * z, 0 * z])
    means = []
    for person in range(len(scorer.participants)):
        scores = scorer.log_likelihood(np.full(len(draws), person), draws)
        means.append(np.average(draws[:, :3], axis=0, weights=np.exp(scores - scores.max())))
    ours = pd.DataFrame(means, scorer.participants, ["alpha_pos", "alpha_neg", "beta"])
    published = table("reversal_published").set_index("participant")
    converged = published[published.filter(like="rhat").max(axis=1) < 1.05]
    print(
        f"dual-rate, {len(converged)} people: r =", ours.corrwith(converged[ours.columns]).round(3).to_dict()
    )


def choose_by_probit(m, p, block, stimulus, weights):
    filters.choose_kalman(m, p, block, stimulus, weights)
    lead = (weights[0] - weights[1]) / math.sqrt(2)
    weights[0], weights[1] = math.erfc(-lead), math.erfc(lead)


def kalman():
    """Gershman (2018): a probit rule, in raw points."""
    trials = inducta.read_trials(DATA / "gershman2018.csv.gz", outcome_range=(0, 1))
    kalman = get_learner("kalman").fix(initial=0, variance=100, noise=10)
    bounds = {"beta": 2, "directed": 2, "random": 20}
    parameters = [
        replace(p, lower=-bounds[p.name], upper=bounds[p.name], default=0) if p.name in bounds else p
        for p in kalman.parameters
    ]
    full = replace(
        kalman, name="gershman", parameters=tuple(parameters), choose=choose_by_probit, logits=False
    )
    fits = inducta.fit(full, trials).table
    weights = ", ".join(f"{name} {fits[name].mean():.3f} ({fits[name].sem():.3f})" for name in bounds)
    print(f"kalman: {weights}; total log-likelihood {fits['log_likelihood'].sum():.2f}")
    kept = [("beta", "directed"), ("random",), ("directed", "random"), ("beta",)]
    variants = [full.fix(**{name: 0 for name in bounds if name not in names}) for names in kept]
    evidence = np.column_stack([-0.5 * inducta.fit(variant, trials).table["bic"] for variant in variants])
    counts = select(evidence).frequency * (len(evidence) + len(kept))
    print(
        "  Dirichlet counts:",
        {"+".join(names): round(float(n), 3) for names, n in zip(kept, counts, strict=True)},
    )


if __name__ == "__main__":
    two_step()
    dual_rate()
    kalman()
