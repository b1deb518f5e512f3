"""Each paper's replication: its design, its published figures and its part of the report."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from inducta import progress
from inducta.errors import InputError, unknown

if TYPE_CHECKING:
    from inducta.report import Report

MAX_RUNS = 100_000

STUDIES = {
    "braun2010": "Structure learning (Braun et al. 2010)",
    "bayes": "Bayes' rule",
    "griffiths2007": "Coincidences (Griffiths & Tenenbaum 2007)",
    "tauber2017": "Conservatism (Tauber et al. 2017)",
    "feldman2009": "The perceptual magnet (Feldman et al. 2009)",
    "lake2015": "Bayesian Program Learning (Lake et al. 2015)",
}


def replicate(
    study: str | None = None, *, runs: int | None = None, seed: int = 0, jobs: int | None = None
) -> Report:
    """Run one of `STUDIES`, or all of them, and give the report; its `write` saves it in a folder.

    `runs` replaces each study's own number of simulated runs.
    """
    from inducta.report import Report

    if study is not None and study.lower() not in STUDIES:
        raise unknown("study", study, STUDIES)
    if runs is not None and not 1 <= runs <= MAX_RUNS:
        raise InputError(f"runs must be from 1 to {MAX_RUNS:,}; got {runs:,}.")
    names = [study.lower()] if study else list(STUDIES)
    report = Report(
        f"Replication: {STUDIES[names[0]]}" if study else "Replications of Bayesian models of cognition",
        {"studies": ", ".join(names), "runs": runs or "each study's default", "seed": seed},
        kind="Replication",
    )
    for name in names:
        with progress.bar(STUDIES[name]):
            report.sections += import_module(f"{__name__}.{name}").sections(runs=runs, seed=seed, jobs=jobs)
    return report
