"""From a user's table of hypotheses, and their observations, to beliefs."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from inducta.beliefs.rule import Beliefs, from_log, without_float_error
from inducta.errors import InputError, unknown
from inducta.options import column_option
from inducta.strings import STRING
from inducta.tables import Table, fold
from inducta.tables.roles import Columns, Source, labels, read_roles, refuse, require

_ROLES = {
    "hypothesis": ("hypotheses", "name", "explanation"),
    "prior": ("priors", "prior_probability", "P(h)"),
    "likelihood": ("likelihoods", "P(d|h)"),
    "log_likelihood": (),
    "observation": (),
}
_LIKELIHOODS = ("log_likelihood", "likelihood")
_TINY = r"^([\d.,]*[1-9][\d.,]*)[eE](-\d{3,})$"


def bayes(
    hypotheses: Source | Mapping[str, Any],
    observations: Source | Iterable[object] | None = None,
    *,
    columns: Columns = None,
    encoding: str | None = None,
) -> Beliefs:
    """Update beliefs about a table of hypotheses by Bayes' rule.

    Parameters
    ----------
    hypotheses
        A file, frame or dict of columns: `hypothesis`, `prior` (in any units; it is normalised), and the
        likelihoods in one of three forms.

        - `likelihood` or `log_likelihood`, and perhaps `likelihood_2`, `likelihood_3`, ... for later data.
        - The same, with a row for each hypothesis and `observation`.
        - A column for each possible outcome, which `observations` then names.
    observations
        What was observed, in order: a list of outcomes, or a table with the column `observation`.
    columns
        The table's own names for those columns.
    encoding
        That of text files, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Beliefs
        With the `posterior`, the `odds` of any two hypotheses, their `history` and a `plot`.

    Raises
    ------
    InputError
        If the observations are impossible under every hypothesis.

    Examples
    --------
    >>> glass = {"hypothesis": ["wine glass", "window"], "prior": [10, 1], "likelihood": [0.001, 0.15]}
    >>> bayes(glass).posterior.round(4).to_dict()
    {'wine glass': 0.0625, 'window': 0.9375}
    """
    source = _frame(hypotheses) if isinstance(hypotheses, Mapping) else hypotheses
    table = read_roles(source, _ROLES, columns, rivals=_LIKELIHOODS, encoding=encoding)
    require(table, "hypothesis", "prior")
    refuse(table, table.frame["hypothesis"] == "", "hypothesis", "has no name.")
    seen = None if observations is None else _observations(observations, encoding)
    if "observation" in table.frame:
        names, priors, outcomes, logs = _long(table)
    else:
        if seen is not None and {role.strip().lower() for role in columns or ()} & set(_LIKELIHOODS):
            raise InputError("Name the column of likelihoods or say what was observed, not both.")
        refuse(table, table.frame["hypothesis"].duplicated(), "hypothesis", "is listed twice.")
        names, priors = table.frame["hypothesis"].tolist(), _logs(table, "prior")
        outcomes = _likelihood_columns(table) if seen is None else _outcome_columns(table, seen)
        logs = _wide(table, outcomes)
    total = np.logaddexp.reduce(priors)
    if total == -np.inf:
        raise table.error(None, "Every prior is 0.")
    notes = [*table.notes, *(seen.notes if seen else ())]
    if abs(total) > 1e-6:
        notes.append(f"The priors sum to {from_log(total)}, so they were scaled to sum to 1.")
    observed = np.arange(len(outcomes)) if seen is None else _indices(seen, outcomes)
    rounded = list(map(without_float_error, names))
    names = rounded if len(set(rounded)) == len(names) else names
    try:
        return Beliefs(names, priors - total, outcomes, logs, observed, notes)
    except InputError as error:
        raise table.error(None, str(error)) from None


def _frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame(columns)
    except ValueError:
        raise InputError("Give each column as a list, with an entry for each hypothesis.") from None


def _observations(given: Source | Iterable[object], encoding: str | None) -> Table:
    if not isinstance(given, str | os.PathLike | pd.DataFrame):
        cells = pd.Series(list(given), dtype=STRING).fillna("").str.strip()
        return Table(pd.DataFrame({"observation": cells.set_axis(cells.index + 1)}), "The observations")
    table = read_roles(given, {"observation": ("observations", "outcome")}, encoding=encoding)
    if "observation" not in table.frame:
        raise table.error(None, "The observations need the heading 'observation'.")
    return table


def _likelihood_columns(table: Table) -> list[str]:
    later = [name for name in table.frame if re.fullmatch(r"(log)?likelihood\d+", fold(name))]
    first = [name for name in _LIKELIHOODS if name in table.frame][:1]
    if not first + later:
        hint = f"Use {column_option('likelihood')}, or say what was observed if the columns are outcomes."
        raise table.error(None, f"No column is 'likelihood'. {hint}")
    return first + later


def _outcome_columns(table: Table, seen: Table) -> list[str]:
    """The columns that were observed. Others may hold anything, such as remarks."""
    columns = pd.Series(table.frame.columns.drop(["hypothesis", "prior"]))
    return columns[np.unique(_indices(seen, columns.tolist()))].tolist()


def _indices(seen: Table, outcomes: list[str]) -> np.ndarray:
    codes, texts = pd.factorize(seen.frame["observation"])
    loose = labels(pd.Series(outcomes, dtype=STRING))
    places = {key: place for place, key in loose.drop_duplicates(keep=False).items()}
    exact = {name: place for place, name in enumerate(outcomes)}
    keys = labels(pd.Series(texts))
    found = np.array(
        [exact.get(text, places.get(key, -1)) for text, key in zip(texts, keys, strict=True)], int
    )
    if (lost := found[codes] < 0).any():
        cause = unknown("outcome", texts[codes[lost.argmax()]], outcomes)
        raise seen.error(seen.frame.index[lost.argmax()], str(cause))
    return found[codes]


def _wide(table: Table, outcomes: list[str]) -> np.ndarray:
    """Log-likelihoods from a column for each outcome. There may be thousands, so they are read as one."""
    logs = np.empty((len(outcomes), len(table.frame)))
    kinds = np.array(
        ["log_likelihood" if fold(o).startswith("loglikelihood") else "likelihood" for o in outcomes]
    )
    for kind in set(kinds.tolist()):
        cells = table.frame[np.array(outcomes)[kinds == kind]].to_numpy().T
        stacked = pd.DataFrame({kind: cells.ravel()}, np.tile(table.frame.index, len(cells)), dtype=STRING)
        logs[kinds == kind] = _logs(replace(table, frame=stacked), kind).reshape(cells.shape)
    return logs


def _long(table: Table) -> tuple[list[str], np.ndarray, list[str], np.ndarray]:
    """Names, log priors, outcomes and log-likelihoods, from a row for each hypothesis and observation."""
    frame = table.frame
    refuse(table, frame["observation"] == "", "observation", "has no name.")
    twice = frame.duplicated(["hypothesis", "observation"])
    refuse(table, twice, "observation", "is listed twice for this hypothesis. Number the observations.")
    (which, names), (when, outcomes) = pd.factorize(frame["hypothesis"]), pd.factorize(frame["observation"])
    if len(frame) < len(names) * len(outcomes):
        short = np.bincount(which).argmin()
        lacking = outcomes[np.setdiff1d(when, when[which == short])[0]]
        raise table.error(None, f"{names[short]!r} has no likelihood for the observation {lacking!r}.")
    filled = frame["prior"].replace("", None).groupby(which).ffill().fillna("")
    priors = _logs(replace(table, frame=frame.assign(prior=filled)), "prior")
    first = np.unique(which, return_index=True)[1]
    refuse(table, priors != priors[first][which], "prior", "differs from this hypothesis's earlier prior.")
    logs = np.empty((len(outcomes), len(names)))
    logs[when, which] = _logs(table, _likelihood_columns(table)[0])
    return names.tolist(), priors[first], outcomes.tolist(), logs


def _logs(table: Table, column: str) -> np.ndarray:
    """A column's logs, even of numbers too small for a float, such as 1e-400."""
    cells = table.frame[column]
    if fold(column).startswith("loglikelihood"):
        impossible = cells.str.fullmatch(r"[-−]inf(inity)?", case=False)
        finite = replace(table, frame=table.frame.assign(**{column: cells.mask(impossible, "0")}))
        return np.where(impossible, -np.inf, finite.numbers(column))
    values = table.numbers(column)
    refuse(table, values < 0, column, "is negative.")
    with np.errstate(divide="ignore"):
        logs = np.log(values)
    small = np.flatnonzero(values < 1e-300)
    written = cells.iloc[small].str.replace(",", ".").str.extract(_TINY)
    digits, exponent = written.to_numpy(float, na_value=np.nan).T
    logs[small] = np.where(np.isnan(digits), logs[small], np.log(digits) + exponent * np.log(10))
    return logs
