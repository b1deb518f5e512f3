"""What the report of an analysis opens with: its findings, verdicts and cautions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from inducta.errors import counted, listing
from inducta.learning.analysis.behaviour_sections import course_sentence, two_step_sentences
from inducta.learning.analysis.blocks import measure_of
from inducta.learning.analysis.sections import condition_table, describe_ratios, p_text
from inducta.learning.curves import Behaviour
from inducta.report import Section, Verdict, cell
from inducta.report.intervals import FEW_PEOPLE

if TYPE_CHECKING:
    from inducta.learning.analysis.result import Analysis

ALPHA = 0.05
MOST_NAMED, MOST_DIFFERENCES = 8, 3
TERMS = {
    "SE": "the standard error of a mean over participants",
    "p": "the probability of a difference at least this large if there were truly none",
    "Holm's correction": "a stricter threshold for p, which allows for the number of tests",
    "ideal observer": "a learner that remembers every trial and reasons perfectly by Bayes' rule",
    "capped": "stopped at the greatest length allowed, before the person had met the criterion",
    "facilitation": "learning one block faster than another, which shows as a ratio below 1",
    "win-stay": "repeating a response after a good outcome",
    "lose-shift": "changing the response after a bad outcome",
}


def opening_section(analysis: Analysis) -> Section:
    section = Section("Tests and verdicts")
    learning = _by_condition(analysis.blocks) if analysis.of_mappings else course_sentence(analysis.summaries)
    _against_chance(section, analysis.summaries.behaviour)
    for sentence in [learning, *two_step_sentences(analysis.summaries)]:
        if sentence:
            section.finding(sentence)
    if len(analysis.facilitation):
        _facilitation(section, analysis.facilitation, measure_of(analysis.blocks))
    if len(analysis.tests) > len(analysis.facilitation):
        _count_tests(section, analysis.tests["p"].to_numpy(float))
        if not analysis.of_mappings:
            _name_differences(section, analysis.tests)
    if (people := analysis.blocks["participant"].nunique()) < FEW_PEOPLE:
        section.caution(
            f"With {counted(people, 'participant')}, fewer than {FEW_PEOPLE}, the tests can miss even a "
            f"large difference. With five or fewer, a signed-rank test cannot reach p < {ALPHA}."
        )
    dropped = any(each.topic == "fast" and each.count for each in analysis.record.findings)
    if dropped and analysis.of_mappings and measure_of(analysis.blocks) == "trials":
        section.caution(
            "Fast trials were dropped, so every count of trials and errors here is of those that were kept. "
            "The blocks were longer, and the ideal observer misses what the dropped trials taught."
        )
    for warning in analysis.warnings:
        section.caution(warning)
    if analysis.tests.empty and analysis.facilitation.empty:
        section.text("This design has no conditions or groups to test between.")
    return section


def holm(p: np.ndarray) -> np.ndarray:
    """Which tests stay significant under Holm's correction for their number.

    Examples
    --------
    >>> holm(np.array([0.04, 0.001, 0.03])).tolist()
    [False, True, False]
    """
    order = np.argsort(p)
    passes = p[order] < ALPHA / np.arange(len(p), 0, -1)
    survives = np.empty(len(p), dtype=bool)
    survives[order] = np.logical_and.accumulate(passes)
    return survives


def _against_chance(section: Section, behaviour: Behaviour) -> None:
    """Count those who were right more often than guessing would make them, by a one-sided binomial test."""
    rows = behaviour.rows
    if "correct" not in behaviour.plan.scores:
        return
    offered = (rows.offered >= 0).sum(axis=1)
    usual_keys = np.median(rows.own_keys.sum(axis=1))
    chance = 1 / np.where(offered > 0, offered, max(usual_keys, 2))
    trials = pd.DataFrame({"person": rows.person, "right": behaviour.score("correct"), "chance": chance})
    each = trials[rows.answered].dropna().groupby("person")
    if not len(each):
        return
    guessed = each["chance"].mean()
    p = bdtrc(each["right"].sum().round().astype(int) - 1, each.size(), guessed)
    above = int((p < ALPHA).sum())
    count = (
        f"{above} of {counted(len(each), 'participant')} did clearly better than the {guessed.mean():.0%} "
        f"right that guessing gives (one-sided binomial p < {ALPHA})."
    )
    if above < len(each) / 2:
        section.caution(f"{count} The patterns in this report may be noise.")
    else:
        section.text(count)


def _by_condition(blocks: pd.DataFrame) -> str:
    """The measure of learning, as the table of conditions has it."""
    measure, table = measure_of(blocks), condition_table(blocks)
    medians = [
        f"{'beyond the cap' if np.isinf(median) else cell(median)} for {condition}"
        for condition, median in zip(table["condition"], table[f"median_{measure}"], strict=True)
    ]
    name = "number of trials" if measure == "trials" else "error rate"
    return f"The median {name} in a block was {listing(medians, MOST_NAMED)}." if medians else ""


def _facilitation(section: Section, tests: pd.DataFrame, measure: str) -> None:
    verdicts = [_facilitated(row) for row in tests.itertuples()]
    shown, reverse = (sum(verdict.holds is holds for verdict in verdicts) for holds in (True, False))
    opposite = f", and its opposite in {reverse}" if reverse else ""
    section.finding(
        f"At p < {ALPHA}, facilitation is shown in {shown} of {counted(len(tests), 'comparison')}{opposite}. "
        f"Median ratios of {'trials' if measure == 'trials' else 'error rates'}: {describe_ratios(tests)}."
    )
    section.verdicts("", verdicts, "Undecided does not mean that there is no difference.")
    p = tests["p"].to_numpy(float)
    for comparison in tests["comparison"][(p < ALPHA) & ~holm(p)]:
        section.caution(f"The result for {comparison} does not survive Holm's correction.")


def _facilitated(test: Any) -> Verdict:
    decided = test.p < ALPHA and test.median != 1
    return Verdict(
        f"The ratio {test.comparison} shows facilitation.",
        f"median {test.median:.3g}, quartiles {test.lower_quartile:.3g} to {test.upper_quartile:.3g}, "
        f"signed-rank {p_text(test.p)}, {counted(test.participants, 'participant')}",
        f"a median below 1, with p < {ALPHA}",
        bool(test.median < 1) if decided else None,
    )


def _count_tests(section: Section, p: np.ndarray) -> None:
    significant, surviving = int((p < ALPHA).sum()), int(holm(p).sum())
    tests = f"{counted(len(p), 'test')} between conditions or groups"
    corrected = f", and {surviving} after Holm's correction" if len(p) > 1 else ""
    if significant:
        section.finding(f"Of {tests}, p is below {ALPHA} in {significant}{corrected}.")
    else:
        section.finding(f"No difference was shown at p < {ALPHA}, in {tests}.")
    section.text(f"The sections below list the {tests}, each with its own uncorrected p.")
    if surviving < significant:
        section.caution(
            f"Chance may explain {significant - surviving} of the {significant} tests with p < {ALPHA}."
        )


def _name_differences(section: Section, tests: pd.DataFrame) -> None:
    """The clearest of the differences that survive Holm's correction."""
    surviving = tests[holm(tests["p"].to_numpy(float))].sort_values("p")
    for test in surviving.head(MOST_DIFFERENCES).itertuples():
        section.finding(
            f"The median {test.measure} was {cell(test.median_a)} for {test.a} and {cell(test.median_b)} for "
            f"{test.b} ({test.test} {p_text(test.p)})."
        )
