"""How good the fits are: Collins's published optima, recovery on Braun's design, and interval coverage.

The tidy Collins files are looked for in INDUCTA_DATA. An argument sets the number of simulated people.
"""

import sys

import pandas as pd

import inducta
from inducta import datasets


def collins():
    if not (file := datasets.find("published_fits.csv")):
        print("Collins's published fits are not in INDUCTA_DATA, so they were left out.")
        return
    published = pd.read_csv(file, dtype={"participant": str}).set_index(["dataset", "model", "participant"])
    for study in ("cf12", "fmri"):
        trials = inducta.read_trials(file.with_name(f"{study}.csv"), min_rt=0.15)
        for model, number in (("rlwm", 6), ("wm-habit", 26)):
            ours = inducta.fit(model, trials).table.set_index("participant")["log_likelihood"]
            lead = ours - published["loglik"].sort_index()[study, number]
            print(
                f"{study}, {model}: {(lead > -0.01).sum()} of {len(ours)} people within 0.01 of the "
                f"published log-likelihood or above it (target 97%); {(lead > 0.01).sum()} above"
            )


def recovery(model, participants):
    found = inducta.recover(model, participants=participants, starts=4).parameters
    print(f"\n{model} on Braun's design (targets: r of 0.8 for the main parameters, coverage of 0.95)")
    print(found[["parameter", "n", "r", "coverage"]].round(2).to_string(index=False))
    print(f"Coverage over all parameters: {found['coverage'].mean():.3f}")


if __name__ == "__main__":
    collins()
    for learner in ("forgetful-bayes", "q-learning"):
        recovery(learner, int(sys.argv[1]) if len(sys.argv) > 1 else 50)
