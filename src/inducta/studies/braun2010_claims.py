"""The claims of Braun et al. (2010), each judged from a run."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from inducta.learning.analysis import Analysis, facilitation_ratios, facilitation_tests, rank_sum, signed_rank
from inducta.learning.analysis.courses import KINDS
from inducta.learning.analysis.sections import p_text

BORNE_OUT, NOT_BORNE_OUT, UNDECIDED = "borne out", "not borne out", "undecided"
LEAST_SAVING = 0.15  # A smaller saving of trials is not called facilitation.
_FEWEST_RUNS = 10  # For a bootstrap interval of a median.

#: For each model, whether the paper has it learn a shift faster than random, and the second shift faster.
_EFFECTS = {
    "network": (False, False, "The network shows no facilitation."),
    "q-learning": (False, False, "Reinforcement learning shows no facilitation."),
    "flat-bayes": (
        True,
        False,
        "The flat Bayesian model favours a shift, but the second no more than the first.",
    ),
    "hierarchical-bayes": (True, True, "The hierarchical Bayesian model shows both kinds of facilitation."),
}
_RATIO_CLAIMS = {
    "Shifts and mirrors are learned faster than a random mapping.": (
        0.01,
        ["first shift / random", "first mirror / random"],
    ),
    "The second shift is learned faster than the first.": (0.01, ["second shift / first shift"]),
    "The second mirror is learned faster than the first.": (0.02, ["second mirror / first mirror"]),
}
_IDEAL, _FORGETFUL = "simulated, ideal", "simulated, forgetful"


class Claim(NamedTuple):
    claim: str
    tested_on: str
    result: str
    verdict: str


def _verdict(holds: object) -> str:
    return BORNE_OUT if holds else NOT_BORNE_OUT


def model_claims(lengths: Mapping[str, Mapping[str, np.ndarray]], seed: int) -> Iterator[Claim]:
    """Fig. 4B, from each model's trials to criterion in each run of each condition."""
    rng = np.random.default_rng(seed)
    for model, (*expected, claim) in _EFFECTS.items():
        own = lengths[model]
        medians = {
            name: np.array([np.median(rng.choice(values, (50, len(values))), axis=1) for _ in range(8)])
            for name, values in own.items()
        }
        results, verdicts = [], set()
        for (above, below), effect in zip((("first", "random"), ("second", "first")), expected, strict=True):
            low, high = np.quantile(medians[above] / medians[below], [0.025, 0.975])
            ratio = np.median(own[above]) / np.median(own[below])
            results.append(f"{above} / {below} {ratio:.2f} ({low:.2f} to {high:.2f})")
            unclear = low <= 1 - LEAST_SAVING <= high or len(own[above]) < _FEWEST_RUNS
            verdicts.add(UNDECIDED if unclear else _verdict((high < 1 - LEAST_SAVING) == effect))
        verdict = next(worst for worst in (NOT_BORNE_OUT, UNDECIDED, BORNE_OUT) if worst in verdicts)
        yield Claim(claim, model, "; ".join(results), verdict)


def behaviour_claims(ideal_blocks: pd.DataFrame, forgetful: Analysis) -> Iterator[Claim]:
    """The findings about people. Those about errors are tested only on the learner that makes any."""
    samples = {_IDEAL: ideal_blocks, _FORGETFUL: forgetful.blocks}
    for who, blocks in samples.items():
        trials = blocks.pivot(index="participant", columns="mapping", values="trials")
        identity, others = trials["identity"], trials.drop(columns="identity").median(axis=1)
        p = signed_rank(identity - others).p
        result = f"median {identity.median():g} trials against {others.median():g} ({p_text(p)})"
        holds = p < 0.01 and identity.median() < others.median()
        yield Claim("The identity is learned faster than the other mappings.", who, result, _verdict(holds))
    tests = {who: facilitation_tests(facilitation_ratios(blocks)) for who, blocks in samples.items()}
    for claim, (level, comparisons) in _RATIO_CLAIMS.items():
        for who, own in tests.items():
            yield _facilitated(claim, who, own[own["comparison"].isin(comparisons)], level)
    claim = "Facilitation remains without the errors of forgetting."
    yield _facilitated(claim, _FORGETFUL, forgetful.facilitation_without_forgetting, 0.02)

    slow, quick = (b["trials"][b["mapping"] == "random"].median() for b in (forgetful.blocks, ideal_blocks))
    claim = "The random mapping takes about twice the ideal learner's trials (1.5 to 2.5 times)."
    result = f"median {slow:g} against {quick:g}, {slow / quick:.1f} times"
    yield Claim(claim, _FORGETFUL, result, _verdict(1.5 <= slow / quick <= 2.5))
    yield from _error_counts(forgetful)
    yield from _error_course(forgetful.error_course)


def _facilitated(claim: str, who: str, tests: pd.DataFrame, level: float) -> Claim:
    ratios = ", ".join(f"{median:.2f}" for median in tests["median"])
    largest = f"{'largest ' * (len(tests) > 1)}{p_text(tests['p'].max())}"
    holds = len(tests) and ((tests["median"] < 1) & (tests["p"] < level)).all()
    return Claim(claim, who, f"median ratio {ratios} ({largest})", _verdict(holds))


def _error_counts(analysis: Analysis) -> Iterator[Claim]:
    tests = analysis.error_tests
    fewer = tests["mean_a"] < tests["mean_b"]
    for claim, chosen, holds in (
        (
            "Both kinds of error are commonest in the random mapping.",
            tests["b"] == "random",
            fewer & (tests["p"] < 0.01),
        ),
        (
            "Both are rarer in the second shift than in the first.",
            tests["a"] == "second shift",
            fewer & (tests["p"] < 0.05),
        ),
        ("Neither differs between the two mirrors.", tests["a"] == "second mirror", tests["p"] > 0.05),
    ):
        result = "; ".join(
            f"{str(kind).split('_')[0]} {own['mean_a'].mean():.1f} against {own['mean_b'].mean():.1f} "
            f"({p_text(own['p'].max())})"
            for kind, own in tests[chosen].groupby("error", sort=False)
        )
        yield Claim(claim, _FORGETFUL, result, _verdict(chosen.any() and holds[chosen].all()))
    identity = (
        analysis.blocks.loc[analysis.blocks["mapping"] == "identity", list(KINDS[1:])].sum(axis=1).median()
    )
    claim = "There are practically none in the identity (a median of 1 at most)."
    yield Claim(claim, _FORGETFUL, f"median {identity:g}", _verdict(identity <= 1))


def _error_course(course: pd.DataFrame) -> Iterator[Claim]:
    repeated, forgotten = (course["trial"].repeat(course[kind]) for kind in KINDS[1:])
    p = rank_sum(repeated, forgotten).p
    claim = "Repeated errors come earlier in a block than forgotten responses."
    result = f"median trial {repeated.median():g} against {forgotten.median():g} ({p_text(p)})"
    yield Claim(claim, _FORGETFUL, result, _verdict(repeated.median() < forgotten.median() and p < 0.05))
    early = course[course["trial"] <= 25].sum()
    share = early["repeated_errors_fitting"] / max(early["repeated_errors_after"], 1)
    claim = "Many early repeated errors fit the previous structure (more than the 2 in 8 of blind guessing)."
    result = f"{share:.0%} of {early['repeated_errors_after']:,} in the first 25 trials"
    yield Claim(claim, _FORGETFUL, result, _verdict(share > 2 / 8))
