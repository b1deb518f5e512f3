"""What a report says of a comparison of models."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from inducta.fitting import plots
from inducta.fitting.cautions import guessing, too_little_data
from inducta.fitting.comparison import DECISIVE, by_person, compare_scores, dissent, judged_by, verdict
from inducta.fitting.validation import FOLDS
from inducta.report import Section, Verdict, cell, judge
from inducta.report.intervals import of_mean


def comparison_section(scores: pd.DataFrame, comparison: pd.DataFrame, by: str | None = None) -> Section:
    section = Section("Model comparison")
    for sentence in guessing(scores):
        section.finding("For most participants, no model is clearly better than guessing.")
        section.caution(sentence)
    section.finding(verdict(comparison))
    compared, everyone = comparison["n_participants"].iloc[0], scores["participant"].nunique()
    for sentence in too_little_data(scores, by):
        section.caution(sentence)
    if compared < everyone:
        left_out = f"{everyone - compared} of {everyone} people"
        section.caution(f"{left_out} lack a score under some model, and are left out of the comparison.")
    if compared:
        _totals(section, comparison)
        if len(comparison) > 1:
            _selection(section, scores, comparison)
        if by:
            levels = compare_scores(scores, by)
            shown = [by, "model", "n_parameters", *judged_by(comparison), "protected_exceedance"]
            section.table("", levels.filter(shown), f"The comparison within each {by}.")
            section.table("comparison-by-level", levels, "The same, with every column.", show=False)
    section.table("comparison", comparison, "The whole comparison.", show=False)
    return section


def _totals(section: Section, comparison: pd.DataFrame) -> None:
    criteria = judged_by(comparison)
    if "aic" in criteria:
        caption = "Sums over people. Lower is better for AIC and BIC, and higher for the rest."
    else:
        caption = "Sums over people; higher is better. AIC and BIC apply only to maximum-likelihood fits."
    if "held_out" in criteria:
        caption += f" The held-out log-likelihood is from {FOLDS}-fold cross-validation within each person."
    section.table("", comparison[["model", "n_parameters", "log_likelihood", *criteria]], caption)


def _selection(section: Section, scores: pd.DataFrame, comparison: pd.DataFrame) -> None:
    if others := dissent(comparison):
        leader = comparison["model"].iloc[0]
        section.caution(f"The criteria disagree. {leader} suits the most people, but {'; '.join(others)}.")
    verdicts = [_most_frequent(comparison), *_predicts_better(scores, comparison)]
    section.verdicts("comparison-verdicts", verdicts)
    best = [f"best_{name}" for name in judged_by(comparison)]
    section.table(
        "",
        comparison[["model", *best, "frequency", "protected_exceedance"]],
        "The number of people for whom each model is best by each criterion, and its estimated frequency in "
        "the population.",
    )
    caption = "Each dot is a person. Left of the line, their data favour the leading model."
    section.figure("comparison", plots.plot_comparison(scores, comparison), caption)


def _most_frequent(comparison: pd.DataFrame) -> Verdict:
    first = comparison.iloc[0]
    # The models' shares have a Dirichlet posterior, so that of each alone is a beta distribution.
    total, share = first["n_participants"] + len(comparison), first["frequency"]
    lower, upper = betaincinv(total * share, total * (1 - share), [0.025, 0.975])
    return Verdict(
        f"{first['model']} is the most frequent of these models.",
        f"protected exceedance probability {first['protected_exceedance']:.3f}; share of people "
        f"{cell(share)} (95% interval {cell(lower)} to {cell(upper)})",
        f"a probability of at least {DECISIVE}",
        True if first["protected_exceedance"] >= DECISIVE else None,
    )


def _predicts_better(scores: pd.DataFrame, comparison: pd.DataFrame) -> list[Verdict]:
    """The leading model against each of the others, by cross-validation."""
    if (held_out := by_person(scores).get("held_out")) is None:
        return []
    leader, *others = comparison["model"]
    what, verdicts = "mean gain in a person's held-out log-likelihood", []
    for other in others:
        gain = held_out[leader] - held_out[other]
        judged = judge(
            f"{leader} predicts better than {other}.", gain.mean(), of_mean(gain), above=0, what=what
        )
        alike = np.allclose(gain, 0)  # as variants are, in a design where their difference cannot show
        verdicts.append(
            replace(judged, threshold="an interval above 0", holds=False if alike else judged.holds)
        )
    return verdicts
