"""Stimuli that no role names, and the features of stimuli and options."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.files import PathLike
from inducta.learning.trials import labels
from inducta.learning.trials.codes import changes, codes_of, different, joint, total
from inducta.learning.trials.findings import Findings, question
from inducta.learning.trials.roles import ROLES, options_in
from inducta.learning.trials.rows import FEATURE
from inducta.learning.trials.software import logs_screens
from inducta.options import column_option, option
from inducta.strings import STRING
from inducta.tables import MISSING, fold, read_table
from inducta.tables.cells import plain

_STIMULUS_NAME = re.compile(
    r"(trial)?(stim|stimul(us|i)|cue|cond|condition|pair|state|context|picture|pic|image|img"
    r"|item|word|text|symbol|shape|colou?r|face|object|fractal|target|valence)"
    r"(s|id|nr|no|num|number|name|file|type|pair|item)?\d*"
    r"|trialtype|type"
)
# Columns that follow from the response or the clock, and those that say where a bandit's arms stood.
_CONSEQUENCE = re.compile(
    r"key|button|resp|cho[is]|switch|stay|feedback|outcome|reward|result|win|best|corr|acc"
    r"|gain|loss|point|pay|score|money"
    r"|iti$|isi$|jitter|delay|dur|time|date|onset|this|trial|count|rep|iter|device|^unused"
)
_LAYOUT = re.compile(r"side|pos|loc|left|right|hand")
_MOST_STIMULI = 50


def counted_by(trials: pd.DataFrame) -> list[str]:
    """The column within whose values the trial counter counts, if its name says that it holds stimuli."""
    names = [name for name in trials.columns if _STIMULUS_NAME.fullmatch(fold(name))]
    if len(names) != 1 or "trial" not in trials:
        return []
    person, session, block, trial, value = (
        codes_of(trials, name) for name in ("participant", "session", "block", "trial", names[0])
    )
    counts = (
        different(person, session, block, trial)
        < different(person, session, block, trial, value)
        == len(trials)
    )
    return names if counts and _flickers(value, ~changes(person)) else []


def unnamed_stimulus(trials: pd.DataFrame) -> list[str]:
    """The columns that hold the stimulus, in a table in which none has that role; none for a bandit.

    Ignoring such a column would merge stimuli, so where it is unclear the user is asked.
    """
    if options_in(trials.columns) or {"state", "response_2"} <= set(trials.columns):
        return []
    block = changes(codes_of(trials, "participant"), codes_of(trials, "block")).cumsum()
    within = ~changes(block)
    # Where the right key changes from trial to trial, something must have told people so.
    answer_varies = _flickers(codes_of(trials, "correct_response"), within)
    cued = answer_varies or "outcome" not in trials
    named, unnamed = {}, []
    for name in trials.columns:
        if (name in ROLES and name != "state") or name.startswith((" ", "source_")):
            continue
        value = codes_of(trials, name)
        if not (changes(value) & within).any():
            continue
        if _STIMULUS_NAME.fullmatch(fold(name)):
            named[name] = _flickers(value, within)
        elif fold(name) == "round" and not _flickers(value, within):
            named[name] = False
        elif _flickers(value, within) and _could_be_stimulus(trials, name, block, cued):
            unnamed.append(name)
    suspects = [name for name in trials.columns if name in (*named, *unnamed)]
    plain_table = all(named.values()) and not logs_screens(trials.columns)
    if plain_table and ((len(named) == 1 and not unnamed) or _settle_the_answer(trials, suspects, block)):
        return suspects
    if answer_varies and "outcome" not in trials:
        suspects = suspects or ["correct_response"]
    if suspects:
        blocks = (
            f" If {suspects[0]} names blocks, give {column_option('block', suspects[0])}."
            if not named.get(suspects[0], True)
            else ""
        )
        raise question(
            str(trials["source_file"].iloc[0]),
            f"No column is named stimulus, but these change within blocks: {listing(suspects, 8)}. Name the "
            f"stimulus with {column_option('stimulus')}, or NAME+NAME for several; if there is none, give "
            f"{column_option('stimulus', 'none')}.{blocks}",
        )
    return []


def _settle_the_answer(trials: pd.DataFrame, names: list[str], block: np.ndarray) -> bool:
    """Whether these columns tell the right response in each block, and none of them can be spared."""
    if "correct_response" not in trials or not names:
        return False
    known = ~trials["correct_response"].fillna("").str.lower().isin(MISSING).to_numpy()
    answer = codes_of(trials, "correct_response")[known]
    values = [codes_of(trials, name)[known] for name in names]

    def settle(columns: list[np.ndarray]) -> bool:
        cell = joint(block[known], *columns)
        return different(cell, answer) <= 1.05 * different(cell) < len(cell) / 2

    return settle(values) and not any(map(settle, map(list, combinations(values, len(values) - 1))))


def take_as_stimulus(trials: pd.DataFrame, names: list[str]) -> None:
    """Make a stimulus of these columns, which are its features if there are several."""
    first, *others = parts = [labels.each(trials[name].astype(STRING).fillna(""), plain) for name in names]
    trials["stimulus"] = labels.stimuli(first.str.cat(others, sep="/") if others else first, ())
    for name, part in zip(names, parts, strict=True) if others else ():
        trials[FEATURE + name] = part


def _flickers(value: np.ndarray, within: np.ndarray) -> bool:
    """Whether a value changes on more than one trial in four."""
    return bool(within.any() and changes(value)[within].mean() > 0.25)


def _could_be_stimulus(trials: pd.DataFrame, name: str, block: np.ndarray, cued: bool) -> bool:
    """Whether a column of unknown name that changes from trial to trial may tell stimuli apart."""
    value, text = codes_of(trials, name), trials[name].dtype == STRING
    shown = different(block, value)
    recurs = shown <= min(len(value) / 2, _MOST_STIMULI * block[-1])
    if _CONSEQUENCE.search(name.lower()):
        return False
    if cued:
        return text or recurs
    response, outcome = codes_of(trials, "response"), codes_of(trials, "outcome")
    tells = shown in (different(block, value, response), different(block, value, outcome))
    follows = different(block, response, value) == different(block, response)
    if tells or follows or not recurs or _LAYOUT.search(name.lower()):
        return False
    # Numbers more often describe the schedule, so they count only if people's choices go by them.
    sways = _commonest_share(joint(block, value), response) > _commonest_share(block, response) + 0.2
    return text or (sways and 5 * shown <= len(value))


def _commonest_share(group: np.ndarray, response: np.ndarray) -> float:
    """The share of trials whose response is the commonest of their group."""
    return pd.Series(total(joint(group, response), np.ones(len(group)))).groupby(group).max().sum() / len(
        group
    )


def warn_of_case(stimuli: pd.Series, findings: Findings) -> None:
    """Say so if two stimuli differ only in letter case, which single letters may do by design."""
    spellings: dict[str, str] = {}
    for name in stimuli.unique().tolist() if stimuli.dtype == STRING else ():
        if len(name) > 1 and (other := spellings.setdefault(name.casefold(), name)) != name:
            findings.warning(
                "stimuli",
                f"{other!r} and {name!r} were taken as two stimuli. A task that lists one makes them "
                f"one: give it with {option('task')}.",
            )
            return


def joined_features(trials: pd.DataFrame) -> pd.DataFrame | None:
    """The features of stimuli that were joined from several columns."""
    names = [name for name in trials.columns if name.startswith(FEATURE)]
    if not names:
        return None
    table = trials[["stimulus", *names]].drop_duplicates("stimulus").astype(STRING)
    table.columns = pd.Index(["label", *(name.removeprefix(FEATURE) for name in names)])
    return table.set_index("label").sort_index()


def read_features(
    source: PathLike | pd.DataFrame, trials: pd.DataFrame, encoding: str | None
) -> pd.DataFrame:
    """Features, indexed by label as the trials spell it. They must cover the stimuli or the options."""
    if isinstance(source, pd.DataFrame) and "label" not in source:
        source = source.reset_index(names="label")
    table = read_table(source, ["label"], encoding=encoding)
    given = table.text("label")
    features = table.frame.drop(columns=given.name).apply(lambda cells: labels.each(cells, plain))
    if features.columns.empty:
        raise table.error(None, "The features need a column each, beside label.")
    if (blank := (table.frame == "").any(axis=1)).any():
        raise table.error(blank.idxmax(), "A label or a feature is empty.")

    lacking = []
    for roles in (["stimulus"], options_in(trials.columns) or ["response"]):
        used = [str(label) for role in roles if role in trials for label in trials[role].dropna().unique()]
        spelled = labels.each(
            given, labels.Speller(used, lambda text: labels.unpadded(plain(text)).casefold())
        )
        absent = sorted(set(used) - set(spelled))
        if used and not absent:
            if spelled.duplicated().any():
                raise table.error(spelled.duplicated().idxmax(), "This label has been given before.")
            return features.set_axis(pd.Index(spelled, name="label"))
        lacking += [(len(absent) / len(set(used)), absent)] if used else []
    raise InputError(
        f"{table.name}: These labels of the trials have no features: {listing(min(lacking)[1], 10)}."
    )
