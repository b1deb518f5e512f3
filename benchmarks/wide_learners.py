"""Every learner in a task that suits it: the CPU time of simulating and fitting, for few people and many.

    python benchmarks/wide_learners.py [LEARNER...]

Times are for one person, after compiling. Each learner is fitted to its own simulated people.
"""

import sys
import time

import inducta
from inducta.learning.learners import NAMES, get_learner

SIMULATED, FITTED = (20, 200), (2, 20)


def milliseconds(function, *arguments, **keywords):
    start = time.process_time()
    function(*arguments, **keywords, jobs=1)
    return 1000 * (time.process_time() - start)


def row(name):
    task = inducta.load_task(get_learner(name).usual_task)
    trials = {people: inducta.simulate(name, people, seed=people) for people in FITTED}
    inducta.fit(name, trials[FITTED[0]], starts=1)
    simulating = [milliseconds(inducta.simulate, name, people) / people for people in SIMULATED]
    fitting = [milliseconds(inducta.fit, name, trials[people]) / people for people in FITTED]
    length = len(trials[FITTED[-1]]) // FITTED[-1]
    return [
        f"`{name}`",
        task.name,
        str(length),
        *(f"{t:.2f}" for t in simulating),
        *(f"{t:,.0f}" for t in fitting),
    ]


if __name__ == "__main__":
    times = [*(f"simulate {n}, ms" for n in SIMULATED), *(f"fit {n}, ms" for n in FITTED)]
    print("| learner | task | trials |", " | ".join(times), "|\n|---|---|" + "--:|" * 5)
    for name in sys.argv[1:] or NAMES:
        print("|", " | ".join(row(name)), "|", flush=True)
