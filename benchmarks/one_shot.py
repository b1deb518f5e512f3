"""The official one-shot benchmark, timed against the Hausdorff baseline as the paper's authors compute it.

The baseline runs on one core, and Inducta on two, with reading, parsing and the workers' start included.
Needs Omniglot's `all_runs.zip`, which is downloaded unless it lies under `INDUCTA_DATA`.
"""

import resource
import time

import numpy as np
from joblib.externals.loky import get_reusable_executor
from scipy.spatial.distance import cdist

from inducta.characters import omniglot
from inducta.characters.classification import benchmark, classify

TARGETS = {
    "default": (4, 1.5),
    "programs": (40, 3.3),
    "generative": (40, 3.3),
}  # time over the baseline's, and per cent errors


def modified_hausdorff(a, b):
    distances = cdist(a, b)
    return max(distances.min(axis=0).mean(), distances.min(axis=1).mean())


def baseline():
    ink, episodes = omniglot.official_runs()
    clouds = [points - points.mean(axis=0) for points in map(np.argwhere, ink)]
    wrong = [
        np.argmin([modified_hausdorff(clouds[test], clouds[example]) for example in episode.examples])
        != answer
        for episode in episodes
        for test, answer in zip(episode.tests, episode.answers, strict=True)
    ]
    return 100 * np.mean(wrong)


def timed(work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - start


def main():
    ink, _ = omniglot.official_runs()
    classify(ink[20], dict(enumerate(ink[:20])))  # fills Numba's cache
    error, unit = timed(baseline)
    print(f"Hausdorff baseline, one core: {unit:.1f} s, {error:.2f}% errors (published: 38.75)")
    for method, (ratio, most) in TARGETS.items():
        result, seconds = timed(benchmark, "official", method, jobs=2)
        get_reusable_executor().shutdown()  # so that the next run starts its own workers
        print(
            f"{method}, two cores: {seconds:.1f} s, {seconds / unit:.2f}x the baseline "
            f"(target: at most {ratio}x), "
            f"{result.table['error'].item():.2f}% errors (target: at most {most})"
        )
    own, worker = (
        resource.getrusage(who).ru_maxrss / 1e6 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"Peak memory, with both workers: at most {own + 2 * worker:.2f} GB (target: under 2)")
    for tests, classes in ((1, 20), (200, 20), (20, 400)):
        _, seconds = timed(classify, ink[-tests:], dict(enumerate(ink[:classes])), jobs=2)
        print(f"classify, {tests} images among {classes} classes: {seconds:.2f} s")


if __name__ == "__main__":
    main()
