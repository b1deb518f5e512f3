"""Giving each of a person's blocks a label of its own, across files and sessions."""

import numpy as np
import pandas as pd

from inducta.learning.trials.codes import changes, joint, split
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.order import Keys, mixed_up


def label_blocks(keys: Keys, parts: np.ndarray | None, findings: Findings) -> pd.DataFrame:
    """The trials, which are in order, with a `block` whose labels never come back within a person.

    A block ends where its label or the session changes. It also ends with each of the `parts`, which
    were labelled apart, unless the trial counter carries on.
    """
    trials = keys.trials
    labelled = "block" in trials
    starts = changes(keys.person, keys.session, keys.block)
    if labelled and parts is not None:
        new_file = np.flatnonzero(changes(parts))[1:]
        starts[new_file] |= True if keys.count is None else ~(keys.count[new_file] > keys.count[new_file - 1])
    firsts = np.flatnonzero(starts)
    again = pd.Series(joint(keys.person[firsts], keys.block[firsts])).duplicated().to_numpy()
    if labelled and not again.any():
        return trials
    if again.sum() > 2:
        _check_apart(keys, firsts[again])

    number = pd.Series(firsts).groupby(keys.person[firsts]).cumcount().to_numpy() + 1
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
    findings.assumed("blocks", f"No column names the block, so {rule}.")
    return trials.assign(block=block)


def _check_apart(keys: Keys, returns: np.ndarray) -> None:
    """Refuse blocks that take turns from trial to trial: such a column holds a condition."""
    rows = np.flatnonzero(np.isin(keys.person, keys.person[returns]))
    for own in split(rows, keys.person):
        if mixed_up(keys.block[own]):
            name = "block" if "block" in keys.trials else "mapping"
            raise question(
                place(keys.trials, int(returns[np.isin(returns, own)][0])),
                f"This participant's blocks are mixed up with one another. If {name} is a condition that "
                f"changes from trial to trial, give --column {name}=none, and make it part of the stimulus "
                f"with --column stimulus=NAME+{name}.",
            )
