"""Giving each of a person's blocks a label of its own, across files and sessions."""

import numpy as np
import pandas as pd

from inducta.learning.trials.codes import changes, repeats, split
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.order import mixed_up
from inducta.learning.trials.positions import Positions
from inducta.options import column_option


def label_blocks(at: Positions, parts: np.ndarray | None, findings: Findings) -> pd.DataFrame:
    """The trials, which are in order, with a `block` whose labels never come back within a person.

    A block ends where its label or the session changes. It also ends with each of the `parts`, which
    were labelled apart, unless the trial counter carries on.
    """
    trials = at.trials
    labelled = "block" in trials
    starts = changes(at.person, at.session, at.block)
    if labelled and parts is not None:
        new_file = np.flatnonzero(changes(parts))[1:]
        starts[new_file] |= True if at.count is None else ~(at.count[new_file] > at.count[new_file - 1])
    firsts = np.flatnonzero(starts)
    again = repeats(at.person[firsts], at.block[firsts])
    if labelled and not again.any():
        return trials
    if again.sum() > 2:
        _check_apart(at, firsts[again])

    number = pd.Series(firsts).groupby(at.person[firsts]).cumcount().to_numpy() + 1
    block = np.repeat(number, np.diff(firsts, append=len(trials)))
    if labelled:
        text = "Some block labels come back, so blocks were numbered in order. The labels are in block_label."
        findings.assumed("blocks", text)
        return trials.assign(block_label=trials.get("block_label", trials["block"]), block=block)
    ends = [
        text
        for name, text in (("session", "each session"), ("mapping", "each change of mapping"))
        if name in trials
    ]
    rule = f"{' and '.join(ends)} starts one" if ends else "each participant has one"
    loops = [name for name in trials.columns if "block" in str(name).lower() and name != "block_status"]
    loops = [name for name in loops if 1 < trials[name].nunique() <= len(trials) / 3]
    hint = (
        f" If learning starts afresh with each {loops[-1]}, give {column_option('block', loops[-1])}."
        if loops
        else ""
    )
    findings.assumed("blocks", f"No column names the block, so {rule}.{hint}")
    return trials.assign(block=block)


def check_not_trials(at: Positions, name: str) -> None:
    """Refuse blocks of one trial each: E-Prime calls its first level Block, whatever that holds."""
    if (
        len(at.block) >= 10
        and changes(at.person, at.block).mean() > 0.9
        and not mixed_up(at.block[at.person == at.person[0]])
    ):
        raise question(
            place(at.trials, 1),
            f"Every trial is a block of its own. If {name!r} counts trials, give "
            f"{column_option('trial', name)}; if it is so, {column_option('block', name)}.",
        )


def _check_apart(at: Positions, returns: np.ndarray) -> None:
    """Refuse blocks that take turns from trial to trial: such a column holds a condition."""
    rows = np.flatnonzero(np.isin(at.person, at.person[returns]))
    for own in split(rows, at.person):
        if mixed_up(at.block[own]):
            name = "block" if "block" in at.trials else "mapping"
            raise question(
                place(at.trials, returns[np.isin(returns, own)][0]),
                f"This participant's blocks are mixed up with one another. If {name} is a condition that "
                f"changes from trial to trial, give {column_option(name, 'none')}, and make it part of the "
                f"stimulus with {column_option('stimulus', 'NAME+' + name)}.",
            )
