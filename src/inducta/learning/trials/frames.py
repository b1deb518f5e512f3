"""Trial tables that have been in a user's hands: shuffled, filtered, merged or joined."""

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from inducta.errors import InputError
from inducta.learning.trials import copies, people
from inducta.learning.trials.blocks import label_blocks
from inducta.learning.trials.codes import codes_of, repeats
from inducta.learning.trials.findings import Findings, place
from inducta.learning.trials.keeping import attach_record, from_one_reading, stored_record
from inducta.learning.trials.order import true_order
from inducta.learning.trials.positions import Positions
from inducta.record import KEY_COLUMN
from inducta.strings import STRING


def is_trial_table(frame: pd.DataFrame) -> bool:
    """Whether Inducta made this frame, and its columns still are what they were made to be."""
    if (
        frame.empty
        or not frame.columns.is_unique
        or not {"participant", "block", "response"} <= set(frame.columns)
    ):
        return False
    person = frame["participant"].dtype
    simulated = isinstance(person, pd.CategoricalDtype) and person.categories.dtype == STRING
    marked = KEY_COLUMN in frame or "source_row" in frame
    if not ((simulated and (marked or "rt" not in frame)) or (person == STRING and marked)):
        return False
    labels = [frame[role] for role in ("participant", "block", "stimulus") if role in frame]
    if any(column.hasnans for column in labels) or any(map(is_float_dtype, (*labels, frame["response"]))):
        return False
    missed = frame["response"].isna().to_numpy()
    if "correct" in frame:
        correct = frame["correct"]
        if not is_integer_dtype(correct) or (
            correct.count() and not 0 <= correct.min() <= correct.max() <= 1
        ):
            return False
    if missed.all():
        return False
    if "outcome" in frame:
        return is_float_dtype(frame["outcome"]) and (
            not missed.any() or bool(frame["outcome"][missed].isna().all())
        )
    return "correct" in frame and bool((frame["correct"].isna().to_numpy() == missed).all())


def arranged(trials: pd.DataFrame) -> pd.DataFrame:
    """The table with each person's rows together and in order, under the index that they had."""
    record = stored_record(trials)
    chosen = record.options.get("columns", {})
    at = Positions(trials, "time" in chosen)
    if not at.doubtful:
        return trials
    findings = Findings()
    copies.check_people(at)
    if at.row is None:
        _check_numbered_once(at)
    elif not from_one_reading(trials):
        people.check_namesakes(at, (), findings)
    if (positions := true_order(at, record.options.get("order", "columns"), findings)) is not None:
        at = Positions(trials.iloc[positions], "time" in chosen)
    readings = codes_of(at.trials, KEY_COLUMN) if "block" in record.roles else None
    table = label_blocks(at, readings, findings)
    return trials if table is trials else attach_record(table.copy(deep=False), record.finding(findings))


def _check_numbered_once(at: Positions) -> None:
    """Refuse simulations that were joined although they use the same ids."""
    if at.count is None:
        return
    if (again := repeats(at.person, at.session, at.block, at.count, at.stimulus)).any():
        row = at.trials.iloc[again.argmax()]
        raise InputError(
            f"{place(at.trials, again)}: Participant {row['participant']} has this trial of block "
            f"{row['block']} twice. If tables of different people were joined, give them different ids; if "
            "they are the same people, add a column named session."
        )
