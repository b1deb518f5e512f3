"""The spatial Bayes factor against dynesty, its seed-to-seed wobble, and dates against a plain script.

Needs `pip install "dynesty>=3.2"`. Times are CPU seconds on one core. Real patterns are added if INDUCTA_DATA
holds them.
"""

import datetime
import math
import time

import dynesty
import numpy as np
import pandas as pd
from dateutil.parser import parse
from scipy.special import gammaincinv, ndtri
from threadpoolctl import threadpool_limits

from inducta import datasets
from inducta.coincidences import dates, space

WINDOW = (-5, 5, -5, 5)
SEEDS = 20
REAL = {
    "cells": (0, 1, 0, 1),
    "japanesepines": (0, 1, 0, 1),
    "redwood": (0, 1, -1, 0),
    "snow_deaths": (3, 20, 3, 20),
}


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def pattern(background, *clusters):
    rng = np.random.default_rng(2007)
    parts = [rng.uniform(-5, 5, (background, 2))]
    for n, centre, sd in clusters:
        drawn = rng.normal(centre, sd, (10 * n, 2))
        parts.append(drawn[(np.abs(drawn) < 5).all(axis=1)][:n])
    return np.vstack(parts)


def over_seeds(points, window=WINDOW, seeds=SEEDS, **options):
    """The mean and SD of the estimate, the mean error that it reports, and the median time."""
    runs = [timed(space, points, window, seed=seed, jobs=1, **options) for seed in range(seeds)]
    values, errors, seconds = np.array([(r.log_bayes_factor, r.monte_carlo_error, t) for r, t in runs]).T
    return values.mean(), values.std(ddof=1), errors.mean(), np.median(seconds)


def nested_sampling(points):
    """The untruncated model in dynesty, with `rwalk` and otherwise its defaults."""
    x, y = points.T.copy()

    def from_cube(u):
        p, r = math.sqrt(2 * gammaincinv(2, u[3])), math.sqrt(2 * gammaincinv(1.5, u[5]))
        return np.array([u[0], 10 * u[1] - 5, 10 * u[2] - 5, p, ndtri(u[4]), r])

    def log_likelihood(parameters):
        share, centre_x, centre_y, p, q, r = parameters.tolist()
        dy = y - centre_y
        bump = np.exp(-0.5 * ((p * (x - centre_x) + q * dy) ** 2 + (r * dy) ** 2))
        return np.log(1 - share + share * 50 * p * r / math.pi * bump).sum()

    sampler = dynesty.NestedSampler(
        log_likelihood, from_cube, 6, sample="rwalk", rstate=np.random.default_rng(0)
    )
    sampler.run_nested(print_progress=False)
    return sampler.results.logz[-1], sampler.results.logzerr[-1]


def against_dynesty():
    print("Against dynesty, on the untruncated model (target: 100x)")
    for name, points in {
        "50 points, 30% clustered": pattern(35, (15, 3, 0.7)),
        "200 points, 30%": pattern(140, (60, 3, 0.7)),
        "200 points, 70%": pattern(60, (140, 3, 0.7)),
        "50 uniform": pattern(50),
    }.items():
        (theirs, doubt), slow = timed(nested_sampling, points)
        ours, wobble, _, fast = over_seeds(points, truncated=False)
        default = over_seeds(points, seeds=5)[3]
        print(
            f"  {name:25} dynesty {theirs:7.2f} ± {doubt:.2f} in {slow:4.1f} s; "
            f"Inducta {ours:8.3f} ± {wobble:.3f} in {1e3 * fast:3.0f} ms: {slow / fast:4.0f}x "
            f"(truncated: {1e3 * default:.0f} ms)"
        )


def steadiness():
    print("Seed-to-seed SD with default settings (target: at most 0.02), beside the error reported")
    cases = {name: (path, window) for name, window in REAL.items() if (path := datasets.find(f"{name}.csv"))}
    cases |= {
        "two clusters": (pattern(20, (15, (3, 3), 0.5), (15, (-3, -2), 0.5)),),
        "tiny tight cluster": (pattern(100, (7, (1, 2), 0.01)),),
        "cluster in a corner": (pattern(50, (50, 5, 1)),),
        "50 duplicates": (np.ones((50, 2)),),
        "10,000, 30% clustered": (pattern(7000, (3000, 3, 0.7)), WINDOW, 5),
        "10,000 uniform": (pattern(10_000), WINDOW, 5),
    }
    for name, arguments in cases.items():
        mean, wobble, error, seconds = over_seeds(*arguments)
        print(f"  {name:25} {mean:9.3f}  SD {wobble:.3f}  reported {error:.3f}  {1e3 * seconds:5.0f} ms")


def reading_dates():
    print("Dates, read and weighed, against dateutil only reading them (target: 2x)")
    moments = pd.to_datetime(np.random.default_rng(0).integers(0, 10**9, 100_000), unit="s")
    leap_year = datetime.datetime(2000, 1, 1)
    for style in ("%Y-%m-%d %H:%M:%S", "%d %B %Y", "%b %d"):
        texts = moments.strftime(style).tolist()
        _, slow = timed(list, (parse(text, default=leap_year) for text in texts))
        _, fast = timed(dates, texts)
        print(f"  100,000 like {texts[0]!r:24} {slow:4.1f} s against {fast:.2f} s: {slow / fast:.0f}x")


if __name__ == "__main__":
    with threadpool_limits(1):
        against_dynesty()
        steadiness()
        reading_dates()
