"""`grammar-bayes`: its speed beside NumPy enumeration, its gain in every family, and its fit to Du's people.

Name the parts to run (speed, families, du), or none for all. The last needs criterion_blocks.csv under
INDUCTA_DATA.
"""

import sys
import time

import numpy as np
import pandas as pd
from simulation import COLUMNS, trials_to_criterion

import inducta
from inducta.learning.learners import get_learner
from inducta.learning.learners.grammar.moves import BUILT_IN
from inducta.learning.learners.grammar.programs import families

DU_LAYOUT = "1 2 3 4 / a b c d -> a w e f / h u i l"


class Enumeration:
    """The learner at its defaults, with a weight for each of the 9! mappings that is still possible."""

    def __init__(self):
        self.task, learner = inducta.load_task("braun2010"), get_learner("grammar-bayes")
        self.columns = COLUMNS
        self.count = self.columns.shape[1]
        self.grammar = learner.extras(self.task, 6)
        self.trust, caution = learner.defaults[:2]
        self.novelty = self.count**-caution
        digits = 9 ** np.arange(8, -1, -1)
        self.places = (digits @ self.columns).searchsorted(self.grammar["buttons"] @ digits)

    def chances(self, repertoire):
        """Of any one program of each family."""
        g = self.grammar
        familiar = g["familiar_weight"][repertoire & 1] * (g["needs"] & ~repertoire == 0)
        of_family = (1 - self.novelty) * familiar / familiar.sum() + self.novelty * g["share"]
        return self.trust * of_family / g["size"]

    def learn(self, repertoires, truth):
        after = {known: weight * (1 - self.trust) / self.count for known, weight in repertoires.items()}
        for family in self.grammar["family"][(self.grammar["buttons"] == truth).all(1)]:
            for known, weight in repertoires.items():
                grown = known | self.grammar["adds"][family]
                after[grown] = after.get(grown, 0) + weight * self.chances(known)[family]
        return {known: weight / sum(after.values()) for known, weight in after.items()}

    def prior(self, repertoires):
        of_family = sum(weight * self.chances(known) for known, weight in repertoires.items())
        weights = np.full(self.count, (1 - self.trust) / self.count)
        np.add.at(weights, self.places, of_family[self.grammar["family"]])
        return weights

    def participant(self, rng):
        """Trials to criterion in each of the six blocks."""
        repertoires, lengths = self.learn({0: 1.0}, np.arange(9)), []
        for block in self.task.groups["1"]:
            truth = self.task.mappings.get(block.mapping) or rng.permutation(9)
            lengths.append(trials_to_criterion(self.columns, self.prior(repertoires), truth, rng))
            repertoires = self.learn(repertoires, truth)
        return lengths


def cpu_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def median_lengths(trials):
    return pd.crosstab(trials["participant"], trials["block"]).median().to_numpy()


def speed():
    peer, rng, lengths = Enumeration(), np.random.default_rng(0), []
    slow = cpu_seconds(lambda: lengths.extend(peer.participant(rng) for _ in range(20))) / 20
    print(f"enumeration: {slow * 1e3:.1f} ms a participant; median trials {np.median(lengths, axis=0)}")
    print(f"grammar-bayes: median trials {median_lengths(inducta.simulate('grammar-bayes', 2000, jobs=1))}")
    for people in (100, 5_000):
        fast = cpu_seconds(lambda n=people: inducta.simulate("grammar-bayes", n, jobs=1)) / people
        print(f"{people:>5,} participants: {fast * 1e6:.0f} us each, {slow / fast:,.0f}x (target 100x)")

    trials = inducta.simulate("forgetful-bayes", 1)
    for name in ("forgetful-bayes", "grammar-bayes"):
        learner = get_learner(name)
        scorer, people = learner.bind(trials), np.zeros(256, int)
        values = rng.uniform(0.05, 0.6, (len(people), len(learner.names)))
        seconds = cpu_seconds(lambda s=scorer, p=people, v=values: s.log_likelihood(p, v))
        print(
            f"{name}: {seconds / len(people) / len(trials) * 1e6:.2f} us a trial and parameter set in a fit"
        )


def second_over_first(grid, pair, people):
    """The ratio of the median trials for two mappings that follow the identity."""
    named = {"identity": range(1, grid[0] * grid[1] + 1), "first": pair[0] + 1, "second": pair[1] + 1}
    task = inducta.Task(
        grid=grid, other_mappings=named, initial="identity", groups={"1": ["first", "second"]}
    )
    first, second = median_lengths(inducta.simulate("grammar-bayes", people, task=task, jobs=1))
    return second / first


def every_family():
    """Two members are drawn from each family, and learned in both orders."""
    rng = np.random.default_rng(1)
    for grid, people in {(2, 3): 500, (2, 4): 500, (3, 3): 500, (3, 4): 200, (4, 4): 40}.items():
        ratios = {}
        for family in families(BUILT_IN, grid):
            if len(family.programs) > 1:
                pair = rng.choice(list(family.programs), 2, replace=False)
                ratios[family.name] = max(
                    second_over_first(grid, both, people) for both in (pair, pair[::-1])
                )
        unrelated = second_over_first(grid, [rng.permutation(grid[0] * grid[1]) for _ in range(2)], people)
        worst, programs = max(ratios, key=ratios.get), sum(len(f.programs) for f in families(BUILT_IN, grid))
        print(
            f"{grid[0]}x{grid[1]}: {programs} programs, {len(ratios)} families; second / first from "
            f"{min(ratios.values()):.2f} to {ratios[worst]:.2f} ({worst}; target 0.8), random {unrelated:.2f}"
        )


def right_at_first_sight(trials):
    return trials.drop_duplicates(["participant", "stimulus"])["correct"].mean()


def du():
    """The learner's form was chosen on every third person, so the others are what count."""
    if not (path := inducta.datasets.find("criterion_blocks.csv")):
        print("Du's data were not found.")
        return
    trials = inducta.read_trials(path, task=DU_LAYOUT).query("block == 1")
    everyone = sorted(trials["participant"].unique())
    trials = trials[~trials["participant"].isin(everyone[::3])]
    scores = {}
    print(f"Du's block 1, {trials['participant'].nunique()} people")
    print(f"people: {right_at_first_sight(trials):.0%} at first sight")
    for name in ("forgetful-bayes", "grammar-bayes"):
        start = time.process_time()
        fit = inducta.fit(name, trials, jobs=1)
        scores[name] = fit.table.set_index("participant")[["log_likelihood", "aic"]]
        seconds = (time.process_time() - start) / len(scores[name])
        twins = [inducta.simulate(name, design=trials, like=fit, seed=seed, jobs=1) for seed in range(20)]
        first_sight = np.mean([right_at_first_sight(each) for each in twins])
        print(f"{name}: {seconds:.2f} s a person; twins {first_sight:.0%} at first sight (target 55%)")
    gain = scores["grammar-bayes"] - scores["forgetful-bayes"]
    nats = gain["log_likelihood"]
    print(f"gain: {nats.mean():.1f} nats a person (target 3), standard error {nats.sem():.1f}")
    print(f"from {nats.min():.1f} to {nats.max():.1f}; better AIC for {(gain['aic'] < 0).sum()} people")


if __name__ == "__main__":
    parts = {"speed": speed, "families": every_family, "du": du}
    for part in sys.argv[1:] or parts:
        parts[part]()
