"""Past the paper's limit: families of mappings that its hierarchical model was never told of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.learning.task import Block, braun2010
from inducta.report import COLOURS, Section, new_figure
from inducta.report.verdicts import Verdict
from inducta.studies.braun2010_claims import speed_claim
from inducta.studies.claims import add_claims
from inducta.workflow import simulate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LISTED, GRAMMAR = "hierarchical-bayes", "grammar-bayes"
UNRELATED = "unrelated mappings"

#: Two members of each family, as the buttons for squares 1 to 9. The paper's prior lists the first two.
PAIRS = {
    "sideways shifts": ((2, 3, 1, 5, 6, 4, 8, 9, 7), (3, 1, 2, 6, 4, 5, 9, 7, 8)),
    "mirrors": ((7, 8, 9, 4, 5, 6, 1, 2, 3), (3, 2, 1, 6, 5, 4, 9, 8, 7)),
    "vertical shifts": ((4, 5, 6, 7, 8, 9, 1, 2, 3), (7, 8, 9, 1, 2, 3, 4, 5, 6)),
    "quarter turns": ((3, 6, 9, 2, 5, 8, 1, 4, 7), (7, 4, 1, 8, 5, 2, 9, 6, 3)),
    "diagonal mirrors": ((1, 4, 7, 2, 5, 8, 3, 6, 9), (9, 6, 3, 8, 5, 2, 7, 4, 1)),
    "row swaps": ((4, 5, 6, 1, 2, 3, 7, 8, 9), (1, 2, 3, 7, 8, 9, 4, 5, 6)),
    "shears": ((1, 2, 3, 5, 6, 4, 9, 7, 8), (1, 2, 3, 6, 4, 5, 8, 9, 7)),
    UNRELATED: ((3, 6, 9, 2, 5, 8, 1, 4, 7), (4, 5, 6, 1, 2, 3, 7, 8, 9)),
}

#: For each model and family, the trials to criterion as [run, first or second].
Lengths = dict[tuple[str, str], np.ndarray]


def grammar_section(runs: int, seed: int, jobs: int | None) -> Section:
    lengths = {
        (model, family): _lengths(model, pair, runs, seed, jobs)
        for model in (LISTED, GRAMMAR)
        for family, pair in PAIRS.items()
    }
    table = pd.DataFrame(
        [(model, family, *np.median(own, axis=0)) for (model, family), own in lengths.items()],
        columns=["model", "family", "first", "second"],
    )
    table["ratio"] = table["second"] / table["first"]
    unlisted = table[table["family"].isin(list(PAIRS)[2:-1])].groupby("model")["ratio"]

    section = Section("Rules that nobody listed")
    section.define("family", "a set of mappings that are made by the same kind of move, such as the shifts")
    section.define("shear", "a mapping in which each row slides one square further than the row above")
    section.text(
        f"The paper ends on a limit of {LISTED}: it can find only a rule that the experimenter listed. "
        f"{GRAMMAR}, which is not in the paper, is told no rules. It builds them from moves of the board, "
        "and learns which moves are in use. Here each model learned two members of a family after the "
        f"identity, in {runs:,} runs, half in each order. A turn and a row swap are the unrelated pair."
    )
    section.finding(
        f"In families that the paper did not list, {GRAMMAR} learns a second member in "
        f"{unlisted.min()[GRAMMAR]:.0%} to {unlisted.max()[GRAMMAR]:.0%} of the trials of the first. "
        f"{LISTED} takes {unlisted.min()[LISTED]:.0%} to {unlisted.max()[LISTED]:.0%}."
    )
    caption = f"Median trials for two members of each family. Only the first two are listed for {LISTED}."
    section.figure("braun2010-families", _plot(table), caption)
    section.table("braun2010-families", table, "Median trials to criterion, and the second over the first.")
    add_claims(section, "braun2010-grammar", _claims(lengths, seed))
    return section


def _lengths(
    model: str, pair: tuple[tuple[int, ...], ...], runs: int, seed: int, jobs: int | None
) -> np.ndarray:
    blocks = [Block("one"), Block("other")]
    named = {"one": pair[0], "other": pair[1]}
    task = replace(braun2010(), other_mappings=named, groups={"1": blocks, "2": blocks[::-1]})
    trials = simulate(model, runs, task=task, seed=seed, jobs=jobs)
    return trials.groupby(["participant", "block"], observed=True).size().to_numpy().reshape(runs, 2)


def _claims(lengths: Lengths, seed: int) -> Iterator[Verdict]:
    for family in PAIRS:
        first, second = lengths[GRAMMAR, family].T
        related = family != UNRELATED
        pace = "faster" if related else "no faster"
        claim = f"{GRAMMAR} learns the second of two {family} {pace} than the first."
        yield speed_claim(claim, second, first, related, seed)


def _plot(table: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, 2, (9.5, 3.6), sharex=True, sharey=True)
    for axes, (model, own) in zip(panels, table.groupby("model", sort=False), strict=True):
        places = np.arange(len(own))
        axes.barh(places - 0.19, own["first"], 0.38, color=COLOURS[0], label="first")
        axes.barh(places + 0.19, own["second"], 0.38, color=COLOURS[1], label="second")
        axes.set_yticks(places, own["family"])
        axes.set_title(str(model), fontsize=10)
        axes.set_xlabel("Median trials to criterion")
    panels[1].invert_yaxis()
    panels[1].legend(frameon=False, fontsize=9, loc="upper right")
    return figure
