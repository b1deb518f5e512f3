"""Comparing models whose fits were made in one run or several."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from inducta.errors import InputError, listing
from inducta.fitting.comparison import CRITERIA, by_person, compare_scores
from inducta.learning.learners import split_rule
from inducta.learning.responses.joining import RESPONSE_RULES
from inducta.record import Record
from inducta.repeat import repeating
from inducta.tables import Table
from inducta.workflow.fitted import Fitted, about, cautions_of, fitted_table, name_of
from inducta.workflow.models import refuse_mixed

if TYPE_CHECKING:
    from inducta.report import Report

_NUMBERS = ("n_trials", "n_parameters", "log_likelihood", "aic", "bic")


def compare(*fits: Fitted | Sequence[Fitted], by: str | None = None) -> pd.DataFrame:
    """Compare models that were fitted to the same data, in one run or several.

    Parameters
    ----------
    fits
        Results of `fit`, the folders that they were written to, or their tables; one by one, or in a list.
        A `fits.csv` alone has no evidence or cross-validation; BIC then stands in for the evidence, if the
        method was "ml".
    by
        The column that the fits were made by, for a comparison within each of its values.

    Returns
    -------
    pandas.DataFrame
        A row for each model, the most frequent first: `log_likelihood`, `aic`, `bic`, `log_evidence` and
        `held_out` summed over people; the number of people for whom it is `best_` by each; and the
        `frequency`, `exceedance`, `protected_exceedance` and `omnibus_risk` of random-effects selection.

    Raises
    ------
    InputError
        If the fits are of different data.

    References
    ----------
    Stephan et al. (2009), *NeuroImage* 46; Rigoux et al. (2014), *NeuroImage* 84.

    Examples
    --------
    >>> trials = inducta.simulate("q-learning", 3, task="reversal", alpha=0.4, beta=6)
    >>> learns, guesses = inducta.fit("q-learning", trials), inducta.fit("q-learning(beta=0)", trials)
    >>> inducta.compare([guesses, learns])["model"].tolist()
    ['q-learning', 'q-learning(beta=0)']
    """
    listed: list[Any] = []
    for given in fits:
        listed += given if isinstance(given, list | tuple) else [given]
    return compare_scores(read_scores(listed, by), by)


def comparison_report(fits: Sequence[Fitted], by: str | None = None) -> Report:
    """The comparison as a report, with how the fits' data were read."""
    from inducta.fitting.reports.comparison import comparison_section
    from inducta.fitting.terms import TERMS
    from inducta.report import Report
    from inducta.report.record import describe_data, reading_settings, record_section

    command = repeating("inducta.workflow.comparing.comparison_report", comparison_report, locals())
    scores = read_scores(fits, by)
    section = comparison_section(scores, compare_scores(scores), by)
    for sentence in dict.fromkeys(sentence for source in fits for sentence in cautions_of(source)):
        if sentence not in (part.text for part in section.parts):
            section.caution(sentence)
    record = _joined([record for source in fits if (record := about(source).record)])
    if len(unmarked := scores["model"][scores["fingerprint"] == ""].unique()):
        record = record.assuming(
            f"The fits of {listing(list(unmarked))} have no fingerprint of their data. They are taken to be "
            "of the same data because the ids and the numbers of trials agree."
        )
    trials = (
        record.people["trials"]
        if "trials" in record.people
        else scores.groupby("model")["n_trials"].sum()[:1]
    )
    data = describe_data(record, scores["participant"].nunique(), int(trials.sum()))
    settings = {
        "fits": ", ".join(map(name_of, fits)),
        "methods": ", ".join(scores["estimator"].replace("", "not stated").unique()),
        **{name: value for source in fits for name, value in about(source).models.items()},
        **reading_settings(record),
        **({"by": by} if by else {}),
    }
    sections = [each for each in (section, record_section(record, int(trials.sum()))) if each.parts]
    return Report("Model comparison", settings, sections, about=data, command=command, terms=TERMS)


def read_scores(fits: Sequence[Fitted], by: str | None = None) -> pd.DataFrame:
    """Each participant's scores under each model, by the criteria that all the fits have."""
    if not fits:
        raise InputError("Give at least one fit to compare.")
    tables = [fitted_table(source, "scores") for source in fits]
    scores = pd.concat(
        [_scores(table, by).assign(run=run) for run, table in enumerate(tables)],
        join="inner",
        ignore_index=True,
    )
    refuse_mixed(
        {
            label: split_rule(label.partition("(")[0])[1] in RESPONSE_RULES
            for label in scores["model"].unique()
        }
    )
    _check_same_data(scores, tables)
    runs = scores.drop_duplicates(["participant", "model", "run"])
    if len(again := runs[runs.duplicated(["participant", "model"])]):
        participant, model, run = min(again[["participant", "model", "run"]].to_numpy().tolist())
        advice = "To tell variants apart, fit them as 'MODEL(NAME=VALUE)'."
        raise tables[run].error(None, f"participant {participant} already has a fit of {model}. {advice}")
    if not by_person(scores):
        counts = scores.dropna().groupby("model")["participant"].nunique()
        listed = ", ".join(f"{model!r} has {count}" for model, count in counts.items())
        raise InputError(f"No participant has a score under every model: {listed or 'none has any'}.")
    return scores.drop(columns="run")


def _scores(table: Table, by: str | None) -> pd.DataFrame:
    keys = pd.DataFrame({name: table.text(name) for name in ("participant", "model", by) if name})
    if (blank := (keys == "").any(axis=1)).any():
        raise table.error(blank.idxmax(), f"Each row needs its {' and '.join(keys.columns)}.")
    numeric = dict.fromkeys([*_NUMBERS, *filter(table.find, CRITERIA)])
    marks = {name: table.text(name) if table.find(name) else "" for name in ("estimator", "fingerprint")}
    return keys.assign(**{name: _numbers(table, name) for name in numeric}, **marks)


def _numbers(table: Table, name: str) -> pd.Series:
    """A column of numbers that may be infinite, as they are for impossible data."""
    cells = table.text(name)
    infinite = cells.str.fullmatch(r"'?[-+]?inf", case=False)
    finite = replace(table, frame=table.frame[~infinite]).numbers(name, allow_missing=True)
    values = cells[infinite].str.lstrip("'").astype(float).reindex(cells.index)
    values[~infinite] = finite
    return values


def _check_same_data(scores: pd.DataFrame, tables: Sequence[Table]) -> None:
    """Refuse if anyone has two fingerprints."""
    marked = scores[scores["fingerprint"] != ""].drop_duplicates(["participant", "fingerprint"])
    people = marked["participant"][marked.duplicated("participant")].unique().tolist()
    if people:
        rows = marked[marked["participant"] == people[0]].iloc[:2]
        first, second = (f"{model} ({tables[run].name})" for model, run in rows[["model", "run"]].to_numpy())
        raise InputError(
            f"{first} and {second} were fitted to different data, so they cannot be compared: the models did "
            f"not score the same trials of participant {listing(people, 10)}. Fit them to the same files, "
            "with the same reading options."
        )


def _joined(records: Sequence[Record]) -> Record:
    """The first record, with the files and findings of the others."""
    files = tuple(dict.fromkeys(file for record in records for file in record.files))
    joined = replace(records[0], files=files) if records else Record()
    return joined.finding(finding for record in records for finding in record.findings)
