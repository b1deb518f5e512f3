"""The part of a report that follows Braun et al. (2010)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.learning.analysis import plots
from inducta.learning.analysis.blocks import EVERYONE, measure_of
from inducta.learning.analysis.comparisons import MAX_CROSSED, conditions_of, ranked
from inducta.learning.analysis.courses import KINDS
from inducta.learning.analysis.endings import CAPPED, COMPLETE, ends_at_criterion
from inducta.learning.analysis.wilcoxon import MAX_EXACT_PAIRS, MAX_EXACT_VALUES
from inducta.report import Section, cell

if TYPE_CHECKING:
    from inducta.learning.analysis.result import Analysis

_BOXES = "Lines are medians, bands reach from quartile to quartile, and dots are participants"


def sections(analysis: Analysis, prefix: str = "", who: str = "participants") -> list[Section]:
    """The parts that apply. `prefix` starts each file's name, and `who` says whose trials these are."""
    parts = (_data, _speed, _facilitation, _curves, _errors, _without_forgetting)
    return [section for part in parts if (section := part(analysis, prefix, who)).parts]


def p_text(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {cell(p)}"


def describe_ratios(tests: pd.DataFrame) -> str:
    """The rows of `facilitation_tests`, in words."""
    return "; ".join(f"{row.comparison} = {cell(row.median)} ({p_text(row.p)})" for row in tests.itertuples())


def _dots(analysis: Analysis) -> str:
    crowded = analysis.blocks["condition"].value_counts().max() > plots.MAX_DOTS
    several = analysis.blocks.duplicated(["participant", "condition"]).any()
    return (
        _BOXES
        + ("' blocks" if several else "")
        + (f" (at most {plots.MAX_DOTS}, at random)." if crowded else ".")
    )


def _data(analysis: Analysis, prefix: str, who: str) -> Section:
    blocks, section = analysis.blocks, Section("The data")
    section.text(
        f"{blocks['participant'].nunique():,} {who} did {blocks['trials'].sum():,} trials in "
        f"{len(blocks):,} blocks, with {blocks['errors'].sum():,} errors and {blocks['missed'].sum():,} "
        "misses. Figure and table numbers are those of Braun, Waldert, Aertsen, Wolpert & Mehring (2010), "
        "PLoS ONE 5(1): e8973."
    )
    section.table(f"{prefix}blocks", blocks, "Every block of every participant.", show=False)
    return section


def _speed(analysis: Analysis, prefix: str, who: str) -> Section:
    blocks = analysis.blocks
    measure = measure_of(blocks)
    if measure == "error_rate":
        section, label = Section("Errors in each block"), "Error rate"
        section.text(
            "The design, and not only learning, sets these blocks' lengths, so learning is measured by the "
            "share of responses that were wrong."
        )
    elif ends_at_criterion(blocks) or (blocks["status"] == CAPPED).all():
        section, label = Section("Trials to criterion"), "Trials to criterion"
        section.text("A block ended once every stimulus had been answered rightly with no error in between.")
    else:
        section, label = Section("Trials in each block"), "Trials"
        section.text(
            "The blocks did not end at the paper's criterion, so a block's length is taken as the trials to "
            "this experiment's own. The column criterion_trial says where the paper's was first met."
        )
    figure = plots.plot_blocks(blocks, measure, label, analysis.seed)
    caption = f"{label} (Fig. 2). {_dots(analysis)}"
    if (blocks["status"] != COMPLETE).any():
        caption += " Triangles are unfinished blocks."
    if blocks["group"].nunique() > plots.MAX_PANELS or blocks["condition"].nunique() > plots.MAX_BOXES:
        caption += f" Only the first {plots.MAX_PANELS} groups and {plots.MAX_BOXES} conditions are drawn."
    section.figure(f"{prefix}learning-by-block", figure, caption)
    summary = condition_table(blocks)
    caption = "Each condition, with the errors that the ideal observer would expect on the same trials."
    if summary["capped"].any():
        caption += " The means include the capped blocks."
    if np.isinf(summary["median_trials"]).any():
        caption += " A median of inf lies beyond the cap."
    section.table(f"{prefix}conditions", summary.dropna(axis=1, how="all"), caption)
    _tests(section, analysis.tests, conditions_of(blocks), prefix)
    return section


def condition_table(blocks: pd.DataFrame) -> pd.DataFrame:
    """The medians and means of each condition's blocks."""
    marked = blocks.assign(trials=ranked(blocks, "trials"), capped=blocks["status"] == CAPPED)
    rates = {"median_error_rate": ("error_rate", "median")} if measure_of(blocks) == "error_rate" else {}
    summary = (
        _counted(marked)
        .groupby("condition")
        .agg(
            blocks=("trials", "size"),
            capped=("capped", "sum"),
            median_trials=("trials", "median"),
            **rates,
            mean_errors=("errors", "mean"),
            ideal_observer_errors=("ideal_errors", "mean"),
        )
    )
    return summary.loc[[name for name in conditions_of(blocks) if name in summary.index]].reset_index()


def _counted(blocks: pd.DataFrame) -> pd.DataFrame:
    """The blocks that the report's means and medians take in: all but those that were broken off."""
    return blocks[ranked(blocks, "trials").notna()]


def _tests(section: Section, tests: pd.DataFrame, names: list[str], prefix: str) -> None:
    accuracy = f"Past {MAX_EXACT_PAIRS} pairs, or {MAX_EXACT_VALUES} people in two groups, p is approximate."
    if len(tests):
        section.text(
            "The Wilcoxon tests are two-sided and not corrected for their number. Ties share their mean rank "
            f"and zero differences are left out. {'Every p is exact.' if tests['exact'].all() else accuracy}"
        )
    paired = tests[tests["test"] == "signed-rank"]
    for group, own in list(paired.groupby("group"))[:MAX_CROSSED]:
        whose = "" if group == EVERYONE else f", group {group}"
        caption = f"Signed-rank p between conditions{whose} (Tables 1 and 2)."
        if len(names) > MAX_CROSSED:
            section.table("", own[["a", "b", "median_a", "median_b", "p"]], caption)
        else:
            square = own.pivot(index="a", columns="b", values="p")
            rows, columns = ([name for name in names if name in axis] for axis in square.axes)
            section.table("", square.loc[rows, columns].rename_axis(index=" ").reset_index(), caption)
    between = tests[tests["test"] == "rank-sum"][["a", "group", "median_a", "median_b", "p"]]
    if len(between):
        between = between.set_axis(["condition", "groups", "first_median", "second_median", "p"], axis=1)
        section.table("", between, "Rank-sum tests between groups (Table 3).")
    section.table(f"{prefix}tests", tests, "Every test." if len(tests) else "", show=False)


def _facilitation(analysis: Analysis, prefix: str, who: str) -> Section:
    section = Section("Facilitation")
    if len(analysis.ratios):
        measure = {"trials": "trials", "error_rate": "error rates"}[measure_of(analysis.blocks)]
        section.text(
            f"A ratio of {measure} below 1 means that the block above the line was learned faster. "
            f"Median ratios: {describe_ratios(analysis.facilitation)}."
        )
        figure = plots.plot_ratios(analysis.ratios, f"Ratio of {measure}", analysis.seed)
        caption = f"Facilitation ratios (Fig. 3). {_dots(analysis)}"
        if np.isinf(analysis.ratios[["numerator", "denominator"]]).any(axis=None):
            section.text(
                "A ratio with a capped block counts as 0 or as infinite. A median that is either gives the "
                "direction of the effect, and not its size."
            )
            caption += " Triangles at the edges are ratios with a capped block."
        section.figure(f"{prefix}ratios", figure, caption)
        caption = "The ratios over all groups, with a signed-rank test of their logarithms against 0."
        section.table(f"{prefix}ratio-tests", analysis.facilitation, caption)
        section.table(f"{prefix}ratios", analysis.ratios, "Each participant's ratios.", show=False)
    return section


def _curves(analysis: Analysis, prefix: str, who: str) -> Section:
    blocks, curves, section = analysis.blocks, analysis.curves, Section("Learning curves")
    compared = _counted(blocks).dropna(subset="ideal_errors")
    if len(compared):
        section.text(
            "The ideal observer is the exact hierarchical Bayesian learner. It is fed each participant's own "
            "stimuli, responses and feedback, and gives the probability that its own answer would be right. "
            f"Over the {len(compared):,} blocks in the table of conditions, it would expect "
            f"{cell(compared['ideal_errors'].mean())} errors in a block, where the {who} made "
            f"{cell(compared['errors'].mean())}."
        )
    caption = "Learning curves (Fig. 6)."
    if "trial" in curves:
        caption += " Smoothed by a Savitzky–Golay filter of order 1 and length 11. " + (
            "A block that has ended counts as right from then on."
            if ends_at_criterion(blocks)
            else "Each point averages the blocks still going, for as long as half of them are."
        )
    section.figure(f"{prefix}curves", plots.plot_curves(curves, who), caption)
    section.table(f"{prefix}curves", curves, "The curves before smoothing.", show=False)
    return section


def _errors(analysis: Analysis, prefix: str, who: str) -> Section:
    course, section = analysis.error_course, Section("Errors of forgetting")
    section.text(
        "A repeated error is a wrong response that was already given to that stimulus in the block. A "
        "forgotten response is a wrong response to a stimulus that was already answered rightly. A trial can "
        "be both, and an ideal learner makes neither."
    )
    totals = course.sum()
    if not totals[list(KINDS[1:])].any():
        section.text("There were none of either kind.")
        return section
    caption = "Both kinds of error (Fig. 7), and their moving average while a tenth of the blocks last."
    shares = pd.DataFrame(
        {"kind": [kind.replace("_", " ") for kind in KINDS], "count": totals[list(KINDS)].to_numpy()}
    )
    if totals["errors_after"]:
        caption += (
            " An error fits the previous structure if a mapping of the last block's structure has that "
            "response or, where no structure lists that block's mapping, if the response was right there."
        )
        shares["share_fitting_previous"] = [
            totals[f"{kind}_fitting"] / (totals[f"{kind}_after"] or float("nan")) for kind in KINDS
        ]
    section.figure(f"{prefix}errors", plots.plot_errors(analysis.blocks, course, analysis.seed), caption)
    section.table(f"{prefix}errors", shares, "Errors in all blocks.")
    if len(analysis.error_tests):
        tests = analysis.error_tests.assign(error=analysis.error_tests["error"].str.replace("_", " "))
        section.table(f"{prefix}error-tests", tests, "Errors in a block, with signed-rank tests.")
    section.table(f"{prefix}error-course", course, "The counts at each trial.", show=False)
    return section


def _without_forgetting(analysis: Analysis, prefix: str, who: str) -> Section:
    blocks, section = analysis.blocks, Section("Facilitation without those errors")
    ratios, tests = analysis.ratios_without_forgetting, analysis.facilitation_without_forgetting
    if len(ratios):
        section.text(f"Median ratios without errors of either kind: {describe_ratios(tests)}.")
        if (blocks["trials_without_forgetting"] < blocks["trials"]).any():
            name = f"{prefix}trials-without-forgetting"
            figure = plots.plot_blocks(blocks, "trials_without_forgetting", "Other trials", analysis.seed)
            section.figure(name, figure, "Trials that are neither kind of error (Fig. 8A, B).")
            figure = plots.plot_ratios(ratios, "Ratio of the other trials", analysis.seed)
            section.figure(f"{prefix}ratios-without-forgetting", figure, "Their ratios (Fig. 8C, D).")
        section.table(f"{prefix}ratio-tests-without-forgetting", tests, "The tests of those ratios.")
    return section
