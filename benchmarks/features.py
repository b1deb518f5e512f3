"""`feature-discovery` against its rivals on real people, and what its twins do.

It needs rules.csv.gz, shifts.csv.gz and shifts_features.csv under INDUCTA_DATA. The learner's form and priors
were chosen on every third person in order of id, from the first. This reports on all the others. Do not
use them to choose a form: an argument, such as 20, takes so many of the first third in their place.
"""

import sys

import numpy as np
import pandas as pd

import inducta
from inducta.datasets import find

LEARNER = "feature-discovery"
TWINS = 5  # of each person


def people_of(trials):
    everyone = sorted(trials["participant"].unique())
    for_choosing = everyone[::3]
    kept = for_choosing[: int(sys.argv[1])] if sys.argv[1:] else set(everyone) - set(for_choosing)
    return trials[trials["participant"].isin(kept)]


def compare(trials, rival):
    """Print how far the learner is ahead, with standard errors over people; give both fits."""
    fits = {model: inducta.fit(model, trials, jobs=1) for model in (LEARNER, rival)}
    ours, theirs = (fit.scores.set_index("participant") for fit in fits.values())
    print(f"{len(ours)} people; {LEARNER} against {rival}")
    for score in ("log_likelihood", "held_out"):
        each, lead = ours["n_trials"].mean(), ours[score] - theirs[score]
        print(
            f"  {score} a trial: {ours[score].mean() / each:.4f} against {theirs[score].mean() / each:.4f}, "
            f"{lead.mean() / each:+.4f} ± {lead.sem() / each:.4f}; better for {(lead > 0).mean():.0%}"
        )
    lead = theirs["aic"] - ours["aic"]
    print(
        f"  AIC a person: lower by {lead.mean():.1f} ± {lead.sem():.1f}; better for {(lead > 0).mean():.0%}"
    )
    print("  medians:", fits[LEARNER].table.median(numeric_only=True).round(2).to_dict())
    return fits


def beside_twins(trials, fits, describe):
    rows = {"people": describe(trials)}
    for model, fit in fits.items():
        twins = (inducta.simulate(model, design=trials, like=fit, seed=seed, jobs=1) for seed in range(TWINS))
        rows[f"twins of {model}"] = pd.DataFrame(map(describe, twins)).mean()
    print(pd.DataFrame(rows).T.round(3).to_string())


def learning(trials):
    """Accuracy in the first and last 60 trials, and the shares of people who end high and low."""
    first, last = (
        trials[kept].groupby("participant", observed=True)["correct"].mean().astype(float)
        for kept in (trials["trial"] <= 60, trials["trial"] > 300)
    )
    return {
        "first 60": first.mean(),
        "last 60": last.mean(),
        "reach 0.9": (last >= 0.9).mean(),
        "stay below 0.5": (last < 0.5).mean(),
    }


def cost_of_shifts(trials, design):
    """Accuracy after a shift within a dimension, less that after a shift to another."""
    kind = design["shift_type"].where(design["shift_type"] != "stay")
    since = kind.groupby(kind.notna().cumsum()).cumcount().to_numpy() + 1
    kind, correct = kind.ffill().to_numpy(), trials["correct"].to_numpy(float, na_value=np.nan)
    costs = {"accuracy": np.nanmean(correct)}
    for first, last in ((1, 5), (6, 16)):
        within = (first <= since) & (since <= last)
        intra, extra = (np.nanmean(correct[within & (kind == shift)]) for shift in ("intra", "extra"))
        costs[f"intra - extra, trials {first}-{last}"] = intra - extra
    return costs


def rules_found(trials, fit):
    """How often the learner ends on a rule of the task's own form, by the person's final accuracy."""
    predicted = inducta.predict(LEARNER, trials, like=fit)
    ending = predicted[predicted["trial"] > 300].groupby("participant", observed=True)
    rule = ending["rule"].agg(lambda rules: rules.mode().iloc[0]).astype(object)
    is_true_form = rule.str.fullmatch(r"if \w+, go by (shape|orientation); if \w+, go by (shape|orientation)")
    bands = pd.cut(ending["correct"].mean().astype(float), [0, 0.5, 0.9, 1.01], right=False)
    print("Share whose usual last rule has the true form, by their accuracy in the last 60 trials")
    print(is_true_form.groupby(bands, observed=True).agg(["mean", "size"]).round(2).to_string())


if __name__ == "__main__":
    shifts = people_of(inducta.read_trials(find("shifts.csv.gz"), features=find("shifts_features.csv")))
    print("shifts (target: better by AIC for 80%)")
    beside_twins(shifts, compare(shifts, "feature-rl"), lambda trials: cost_of_shifts(trials, shifts))

    columns = {"stimulus": "colour+shape+orientation"}
    rules = people_of(inducta.read_trials(find("rules.csv.gz"), columns=columns))
    print("rules (targets: 0.02 a trial, 8 AIC a person, and better on held-out trials)")
    fits = compare(rules, "experts")
    beside_twins(rules, fits, learning)
    rules_found(rules, fits[LEARNER])
