"""Simulating Braun's six blocks with `hierarchical-bayes`, against NumPy enumeration of all 9! mappings."""

import resource
import subprocess
import sys
import time
from itertools import permutations

import numpy as np

import inducta

TASK = inducta.load_task("braun2010")
ALL = np.array(list(permutations(range(9))), np.int8)
COLUMNS = ALL.T.copy()
STRUCTURE = np.full(len(ALL), 3)
for index, structure in enumerate(TASK.structures):
    for name in structure.mappings:
        STRUCTURE[(np.array(TASK.mappings[name]) == ALL).all(1)] = index
SIZES = np.bincount(STRUCTURE)
ODDS = np.array([2000, 2000, 2000, SIZES[3]])


def trials_to_criterion(alive, weights, truth, rng):
    """One block of an ideal observer. `alive` is [stimulus, mapping], and loses those that are ruled out."""
    streak, trials = set(), 0
    while len(streak) < 9:
        stimulus = rng.integers(9)
        chances = np.bincount(alive[stimulus], weights, 9).cumsum()
        response = chances.searchsorted(rng.random() * chances[-1], "right")
        correct = response == truth[stimulus]
        keep = (alive[stimulus] == response) == correct
        if not keep.all():
            kept = np.flatnonzero(keep)
            alive, weights = alive.take(kept, 1), weights.take(kept)
        streak, trials = streak | {stimulus} if correct else set(), trials + 1
    return trials


def enumerate_one(rng):
    """One participant, keeping only the mappings that are still possible."""
    last, lengths = 0, []
    for block in TASK.groups["1"]:
        truth = TASK.mappings.get(block.mapping) or rng.permutation(9)
        prior = 0.01 * ODDS / (ODDS.sum() - ODDS[last])
        prior[last] = 0.99
        lengths.append(trials_to_criterion(COLUMNS, (prior / SIZES)[STRUCTURE], truth, rng))
        last = TASK.structure_names.index(TASK.structure_of(block.mapping))
    return lengths


def best(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def main():
    inducta.simulate("hierarchical-bayes", 1)
    rng = np.random.default_rng(0)
    slow = best(lambda: [enumerate_one(rng) for _ in range(10)]) / 10
    print(f"enumeration: {slow * 1e3:.1f} ms a participant")
    for people in (100, 1_000, 20_000):
        fast = best(lambda n=people: inducta.simulate("hierarchical-bayes", n, seed=7, jobs=1)) / people
        print(f"{people:>6,} participants: {fast * 1e6:.1f} us each, {slow / fast:,.0f}x (target 500x)")
    two = best(lambda: inducta.simulate("hierarchical-bayes", people, seed=7, jobs=2)) / people
    print(f"two workers: {fast / two:.2f}x (target 1.7x)")
    run("-c", "import inducta; inducta.simulate('hierarchical-bayes', 100_000)")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"100,000 participants: {peak:.2f} GB at the peak (target 2)")
    share = best(lambda: run("-m", "inducta", "--help")) / best(lambda: run("-c", "import numba, pandas"))
    print(f"inducta --help: {share:.2f} of the time of importing Numba and pandas (target 0.33)")


if __name__ == "__main__":
    main()
