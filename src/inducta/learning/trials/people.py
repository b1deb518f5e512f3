"""Who is who."""

import pandas as pd


def summarise(trials: pd.DataFrame) -> pd.DataFrame:
    """A line for each person."""
    people = trials.groupby("participant", sort=False, observed=True)
    lines = {"blocks": people["block"].nunique(), "trials": people.size()}
    return pd.DataFrame(lines).assign(misses=people.size() - people["response"].count()).reset_index()
