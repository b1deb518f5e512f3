"""A line for each person."""

from itertools import pairwise

import numpy as np
import pandas as pd

from inducta.errors import listing
from inducta.learning.trials.codes import changes, codes_of, repeats
from inducta.strings import STRING


def summarise(trials: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Each person's sessions, blocks, trials, responses and misses, and the strays that `earlier` counted."""
    person = codes_of(trials, "participant")
    starts = np.flatnonzero(changes(person))
    owner = pd.factorize(person[starts])[0]
    firsts = starts[~repeats(person[starts])]
    lengths = np.diff(starts, append=len(trials))
    line = np.repeat(owner, lengths)

    lines = {"participant": trials["participant"].iloc[firsts].astype(STRING).array}
    if "group" in trials:
        lines["group"] = trials["group"].iloc[firsts].astype(STRING).array
    for name in ("session", "block"):
        if name in trials:
            label = trials[name].to_numpy() if trials[name].dtype == np.int32 else codes_of(trials, name)
            begins = np.flatnonzero(changes(person, label))
            lines[f"{name}s"] = np.bincount(line[begins[~repeats(line[begins], label[begins])]])
    lines["trials"] = np.bincount(owner, lengths).astype(int)
    key, keys = pd.factorize(trials["response"], sort=True)
    lines["responses"] = _keys_used(line, key, [str(name) for name in keys.tolist()], len(firsts))
    lines["misses"] = np.bincount(line[key < 0], minlength=len(firsts))
    strays = earlier.groupby("participant")["strays"].sum() if "strays" in earlier else pd.Series()
    lines["strays"] = strays.reindex(lines["participant"], fill_value=0).to_numpy(int)
    return pd.DataFrame(lines)


def _keys_used(line: np.ndarray, key: np.ndarray, names: list[str], people: int) -> list[str]:
    """The responses that each person gave, as text."""
    owner, used = np.divmod(np.sort(pd.unique(line * (len(names) + 1) + (key + 1))), len(names) + 1)
    ends = np.searchsorted(owner, np.arange(people + 1)).tolist()
    keys, texts = used.tolist(), {}
    sets = [tuple(keys[begin:end]) for begin, end in pairwise(ends)]
    for own in set(sets):
        texts[own] = listing([names[index - 1] for index in own if index], 10)
    return [texts[own] for own in sets]
