"""The claims of Braun et al. (2010), each judged from a run."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from inducta.learning.analysis import Analysis, facilitation_ratios, facilitation_tests, rank_sum, signed_rank
from inducta.learning.analysis.courses import KINDS
from inducta.report import intervals
from inducta.report.verdicts import Verdict
from inducta.studies.claims import estimated, exact, tested

#: One mapping counts as learned faster than another if it takes less than this share of the trials.
FASTER = 0.85
_FEWEST_RUNS = 10  # for a bootstrap interval of a median
_RESAMPLES = 400

#: For each model, whether it should learn a first shift faster than a random mapping, and a second faster
#: than the first.
_EFFECTS = {
    "network": (False, False),
    "q-learning": (False, False),
    "flat-bayes": (True, False),
    "hierarchical-bayes": (True, True),
    "grammar-bayes": (True, True),
}
#: The paper's ratios of trials, each with its claim and the level of p that the paper reports.
_RATIOS = {
    "first shift / random": ("A shift is learned faster than a random mapping", 0.01),
    "first mirror / random": ("A mirror is learned faster than a random mapping", 0.01),
    "second shift / first shift": ("The second shift is learned faster than the first", 0.01),
    "second mirror / first mirror": ("The second mirror is learned faster than the first", 0.02),
}
_FORGETTING = KINDS[1:]  # the two kinds of error
_EARLY = 25  # trials


def ratio_interval(above: np.ndarray, below: np.ndarray, seed: int) -> intervals.Interval:
    """The bootstrap interval of the ratio of two samples' medians."""
    if min(len(above), len(below)) < _FEWEST_RUNS:
        return np.nan, np.nan
    rng = np.random.default_rng(seed)
    ratios = [
        np.median(rng.choice(above, len(above))) / np.median(rng.choice(below, len(below)))
        for _ in range(_RESAMPLES)
    ]
    low, high = np.quantile(ratios, [0.025, 0.975])
    return low, high


def speed_claim(claim: str, lengths: np.ndarray, others: np.ndarray, faster: bool, seed: int) -> Verdict:
    """The claim that blocks of these `lengths` are learned faster than the `others`, or that they are not."""
    own, other = np.median(lengths), np.median(others)
    found = f"median {own:g} trials against {other:g}, a ratio of {own / other:.2f}"
    above, below = (-np.inf, FASTER) if faster else (FASTER, np.inf)
    interval = ratio_interval(lengths, others, seed)
    return estimated(claim, found, interval, f"over {len(lengths):,} runs", above=above, below=below)


def model_claims(lengths: Mapping[str, Mapping[str, np.ndarray]], seed: int) -> Iterator[Verdict]:
    """Fig. 4B, from each model's trials to criterion in each run of each condition."""
    pace = {True: "faster", False: "no faster"}
    for model, own in lengths.items():
        first, second = _EFFECTS[model]
        claim = f"{model} learns a first shift {pace[first]} than a random mapping."
        yield speed_claim(claim, own["first"], own["random"], first, seed)
        claim = f"{model} learns a second shift {pace[second]} than the first."
        yield speed_claim(claim, own["second"], own["first"], second, seed)


def behaviour_claims(ideal_blocks: pd.DataFrame, forgetful: Analysis, seed: int) -> Iterator[Verdict]:
    """The findings about people. Those about errors are tested only on the learner that makes any."""
    for who, blocks in {"ideal": ideal_blocks, "forgetful": forgetful.blocks}.items():
        yield _identity_is_fastest(blocks, who)
        yield from _facilitation(facilitation_tests(facilitation_ratios(blocks)), f"by {who} learners")
    without = "with the errors of forgetting left out"
    yield from _facilitation(forgetful.facilitation_without_forgetting, without, level=0.02)
    yield _twice_as_slow(ideal_blocks, forgetful.blocks, seed)
    yield from _error_counts(forgetful.error_tests)
    yield _few_errors_in_identity(forgetful.blocks, seed)
    yield from _error_course(forgetful.error_course)


def _identity_is_fastest(blocks: pd.DataFrame, who: str) -> Verdict:
    trials = blocks.pivot(index="participant", columns="mapping", values="trials")
    identity, others = trials["identity"], trials.drop(columns="identity").median(axis=1)
    return tested(
        f"The identity is learned faster than the other mappings, by {who} learners.",
        f"median {identity.median():g} trials against {others.median():g}",
        signed_rank(identity - others).p,
        "signed-rank test",
        as_claimed=identity.median() < others.median(),
        level=0.01,
    )


def _facilitation(tests: pd.DataFrame, how: str, level: float | None = None) -> Iterator[Verdict]:
    for test in tests.to_dict("records"):
        claim, own_level = _RATIOS[test["comparison"]]
        yield tested(
            f"{claim}, {how}.",
            f"median ratio {test['median']:.2f}",
            test["p"],
            "signed-rank test",
            as_claimed=test["median"] < 1,
            level=level or own_level,
        )


def _twice_as_slow(ideal: pd.DataFrame, forgetful: pd.DataFrame, seed: int) -> Verdict:
    quick, slow = (blocks.query("mapping == 'random'")["trials"].to_numpy() for blocks in (ideal, forgetful))
    own, other = np.median(slow), np.median(quick)
    return estimated(
        "Forgetful learners take about twice the ideal learner's trials on the random mapping.",
        f"median {own:g} trials against {other:g}, a ratio of {own / other:.1f}",
        ratio_interval(slow, quick, seed),
        f"over {len(slow)} learners of each kind",
        above=1.5,
        below=2.5,
        style=".1f",
    )


def _means(test: Mapping) -> str:
    return f"mean {test['mean_a']:.1f} in the {test['a']} against {test['mean_b']:.1f}"


def _error_counts(tests: pd.DataFrame) -> Iterator[Verdict]:
    """Each kind of error, compared between the blocks of each of the paper's ratios."""
    for test in tests.to_dict("records"):
        kind, p = test["error"].replace("_", " ").capitalize(), test["p"]
        if test["a"] == "second mirror":
            claim = f"{kind} do not differ significantly between the two mirrors."
            yield exact(claim, _means(test), "p > 0.05", p > 0.05, f"p = {p:.2g}, signed-rank test")
        else:
            other, level = ("random mapping", 0.01) if test["b"] == "random" else (test["b"], 0.05)
            claim = f"{kind} are rarer in the {test['a']} than in the {other}."
            fewer = test["mean_a"] < test["mean_b"]
            yield tested(claim, _means(test), p, "signed-rank test", as_claimed=fewer, level=level)


def _few_errors_in_identity(blocks: pd.DataFrame, seed: int) -> Verdict:
    errors = blocks.query("mapping == 'identity'")[list(_FORGETTING)].sum(axis=1).to_numpy(float)
    return estimated(
        "There are practically no errors of either kind in the identity.",
        f"median {np.median(errors):g}",
        intervals.resampled(np.median, errors, seed=seed),
        f"over {len(errors)} learners",
        below=1.5,
        style=".1f",
    )


def _error_course(course: pd.DataFrame) -> Iterator[Verdict]:
    repeated, forgotten = (course["trial"].repeat(course[kind]) for kind in _FORGETTING)
    yield tested(
        "Repeated errors come earlier in a block than forgotten responses.",
        f"median trial {repeated.median():g} against {forgotten.median():g}",
        rank_sum(repeated, forgotten).p,
        "rank-sum test",
        as_claimed=repeated.median() < forgotten.median(),
    )
    early = course[course["trial"] <= _EARLY].sum()
    fitting, errors = int(early["repeated_errors_fitting"]), int(early["repeated_errors_after"])
    yield estimated(
        "Early repeated errors fit the previous structure more often than the 2 in 8 of blind guessing.",
        f"{fitting / max(errors, 1):.0%} of those in the first {_EARLY} trials",
        intervals.of_share(fitting, errors),
        f"over {errors:,} errors",
        above=2 / 8,
        style=".0%",
    )
