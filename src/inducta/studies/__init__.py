"""Each paper's replication: its design, its published figures and its part of the report."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from inducta import datasets, progress
from inducta.errors import InputError, unknown
from inducta.repeat import repeating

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
    """Replicate a paper, or all of them. Nothing is downloaded.

    Parameters
    ----------
    study
        "braun2010", "bayes", "griffiths2007", "tauber2017", "feldman2009" or "lake2015"; all by default.
    runs
        Replaces each study's own number of simulated runs.
    seed, jobs
        The seed, and how many cores to use.

    Returns
    -------
    Report
        Its `findings`, `cautions`, `tables` and `figures` can be read, and `write` saves it in a folder.

    Examples
    --------
    >>> print(replicate("bayes").findings[0])
    Of 5 claims, this run bears out 5, leaves 0 undecided and contradicts 0.
    """
    command = repeating("inducta.replicate", replicate, locals())
    from inducta.report import Report
    from inducta.studies.overview import overview

    if study is not None and study.lower() not in STUDIES:
        raise unknown("study", study, STUDIES)
    if runs is not None and not 1 <= runs <= MAX_RUNS:
        raise InputError(f"runs must be from 1 to {MAX_RUNS:,}; got {runs:,}.")
    names = [study.lower()] if study else list(STUDIES)
    studies = {}
    data: list[str] = []
    for name in names:
        with progress.bar(STUDIES[name]):
            module = import_module(f"{__name__}.{name}")
            studies[STUDIES[name]] = module.sections(runs=runs, seed=seed, jobs=jobs)
        data += getattr(module, "DATA", ())
    chapters = [replace(each, chapter=title) for title, sections in studies.items() for each in sections]
    return Report(
        f"Replication: {STUDIES[names[0]]}" if study else "Replications of Bayesian models of cognition",
        {"studies": ", ".join(names), "runs": runs or "each study's default", "seed": seed},
        [overview(studies), *chapters],
        kind="Replication",
        about=_about(data),
        command=command,
    )


def _about(data: list[str]) -> str:
    """What the report rests on, given the files of real data that its studies can use."""
    found = [name for name in data if datasets.at_hand(name)]
    absent = [name for name in data if name not in found]
    about = "This report rests on simulations and published values"
    about += f", and on the data in {', '.join(found)}." if found else ". It read no file of data."
    if absent:
        about += f" It leaves out sections on data that were not in INDUCTA_DATA: {', '.join(absent)}."
    return about
