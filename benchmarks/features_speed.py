"""How fast `feature-discovery` is fitted to the people of rules.csv.gz, beside an expert's own script.

The script is SciPy's L-BFGS-B on a Numba likelihood that is written for this one design. Both use one core
and four starts. The file is looked for under INDUCTA_DATA. An argument limits the run to so many people.
"""

import math
import sys

import numpy as np
from fitting import script, timed
from numba import njit

import inducta
from inducta.learning.learners import get_learner

FEATURES = ["colour", "shape", "orientation"]
STARTS = 4


@njit(fastmath=True)
def cost(x, levels, response, outcome):
    """Minus the log-likelihood. Subset s fixes feature d if its bit d is set, and way 3 is to stop."""
    alpha_0, alpha_1, habit, beta, decay, eta, split, stick_0, stick_1 = x
    values, evidence, leaning = np.zeros((64, 3)), np.zeros((64, 4)), np.zeros(3)
    cells, predictions, logits = np.empty(8, np.int64), np.empty((8, 3)), np.empty(3)
    odds_of_stopping = math.exp(-split) * np.array([0.0, 2, 2, 1, 2, 1, 1])
    values_kept, evidence_kept, total_cost = 1 - decay, 1 / (1 + decay), 0.0
    for t in range(len(response)):
        colour, shape, orientation = levels[t, 0] + 1, levels[t, 1] + 1, levels[t, 2] + 1
        for s in range(8):
            cells[s] = 16 * colour * (s & 1) + 4 * shape * (s >> 1 & 1) + orientation * (s >> 2)
        for key in range(3):
            predictions[7, key] = values[cells[7], key]
        for s in range(6, -1, -1):
            cell, total = cells[s], odds_of_stopping[s]
            j, k, l = total * values[cell, 0], total * values[cell, 1], total * values[cell, 2]  # noqa: E741
            for d in range(3):
                if not s >> d & 1:
                    part = s | 1 << d
                    weight = math.exp(min(max(evidence[cell, d] - evidence[cell, 3], -300), 300))
                    total += weight
                    j += weight * predictions[part, 0]
                    k += weight * predictions[part, 1]
                    l += weight * predictions[part, 2]  # noqa: E741
            predictions[s, 0], predictions[s, 1], predictions[s, 2] = j / total, k / total, l / total

        chosen, total = response[t], 0.0
        for key in range(3):
            logits[key] = beta * predictions[0, key] + leaning[key]
            leaning[key] *= 0.5
        for key in range(3):
            total += 1.0 if key == chosen else math.exp(min(logits[key] - logits[chosen], 300))
        total_cost += math.log(total)

        target, rate, stick = (1.0, alpha_1, stick_1) if outcome[t] else (habit, alpha_0, stick_0)
        leaning[chosen] += stick
        step = rate * (target - predictions[0, chosen])
        for s in range(8):
            cell = cells[s]
            own = values[cell, chosen] if s else predictions[0, chosen]
            evidence[cell, 3] = evidence_kept * evidence[cell, 3] - eta * (target - own) ** 2
            for d in range(3):
                if not s >> d & 1:
                    error = target - predictions[s | 1 << d, chosen]
                    evidence[cell, d] = evidence_kept * evidence[cell, d] - eta * error**2
            for key in range(3):
                values[cell, key] *= values_kept
            values[cell, chosen] += step
    return total_cost


def arrays(trials):
    """Each person's answered trials, as `cost` takes them."""
    people = []
    for _, rows in trials.dropna(subset="response").groupby("participant", sort=False):
        levels = np.column_stack([rows[name].factorize()[0] for name in FEATURES])
        people.append((levels, rows["response"].factorize()[0], rows["outcome"].to_numpy(int)))
    return people


def race(trials):
    learner, people = get_learner("feature-discovery"), arrays(trials)
    bounds = [(p.lower, p.upper) for p in learner.parameters if p.name != "carry"]
    inducta.fit(learner, trials.head(50), starts=1, jobs=1)
    cost(np.mean(bounds, axis=1), *people[0])

    ours, table = timed(lambda: inducta.fit(learner, trials, starts=STARTS, jobs=1).table, 1)
    theirs, scores = timed(lambda: script(cost, people, bounds, [()] * STARTS), 1)
    estimates = table[[name for name in learner.names if name != "carry"]].to_numpy(float)
    again = [-cost(x, *person) for x, person in zip(estimates, people, strict=True)]
    assert np.allclose(again, table["log_likelihood"]), "The script is of another model."
    lead = table["log_likelihood"].to_numpy() - scores
    print(f"{len(people)} people: {ours / len(people):.3f} s each, against {theirs / len(people):.3f} s")
    print(f"{theirs / ours:.1f}x the script")
    print(f"Our optimum is better for {(lead > 0.1).sum()} people, and worse for {(lead < -0.1).sum()}.")


if __name__ == "__main__":
    trials = inducta.read_trials(
        inducta.datasets.find("rules.csv.gz"), columns={"stimulus": "+".join(FEATURES)}
    )
    everyone = trials["participant"].unique()
    race(trials[trials["participant"].isin(everyone[: int(sys.argv[1]) if sys.argv[1:] else None])])
