"""Bonuses, in the form that Prolific's bulk payment takes."""

import re

import pandas as pd

from inducta.errors import InputError
from inducta.experiment.exporting import KIND, check_name, study_mark
from inducta.experiment.store import reading, stored_task, total_points
from inducta.files import PathLike, command, replacing


def export_bonuses(data: PathLike, out: PathLike | None = None, *, study: str | None = None) -> pd.DataFrame:
    """The `points` and `bonus` of everyone who has finished.

    Parameters
    ----------
    data
        The experiment's data folder.
    out
        A file for lines of ``ID,amount``, without a header. It leaves out those whose bonus is 0.
    study
        Only those who came from the Prolific study with this ID.

    Returns
    -------
    DataFrame
        `participant`, `prolific_study`, `points` and `bonus`.

    Examples
    --------
    Here the folder `study` holds one finished run, with four points at 0.05 each.

    >>> export_bonuses("study")[["participant", "bonus"]].to_numpy().tolist()
    [['ann', 0.2]]
    """
    with reading(data) as store:
        bonus, mark = stored_task(store).bonus, study_mark(store)
        if bonus is None:
            raise InputError(f"The task in {data} has no bonus. It is set in the task file, as [bonus].")
        query = "SELECT * FROM runs WHERE status = 'complete' AND (:study IS NULL OR prolific_study = :study)"
        runs = store.execute(query, {"study": study}).fetchall()
        rows = [(run["participant"], run["prolific_study"], total_points(store, run["run"])) for run in runs]
    people = pd.DataFrame(rows, columns=["participant", "prolific_study", "points"])
    people["bonus"] = [bonus.for_points(points) for points in people["points"]]
    if out is not None:
        check_name(out)
        with command(f"{KIND} of bonuses"), replacing(out, study=mark) as scratch:
            paid = people[is_payable(people)]
            lines = map("{},{:.2f}\n".format, paid["participant"], paid["bonus"])
            scratch.write_text("".join(lines), encoding="utf-8")
    return people


def is_payable(people: pd.DataFrame) -> pd.Series:
    """Whose line can be written. An ID with a comma or a formula in it would spoil the list."""
    plain = [bool(re.fullmatch(r"\w[\w .@-]*", name)) for name in people["participant"]]
    return (people["bonus"] > 0) & pd.Series(plain, people.index, bool)
