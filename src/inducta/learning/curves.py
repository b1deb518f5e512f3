"""Learning curves, as posterior predictive plots show them."""

import pandas as pd

MAX_PANELS = 9


def learning_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """Each answered trial's score, and how often its stimulus had been shown in the block.

    The columns are those of `Scorer.curves`. There is a panel for each set size, mapping or block: the
    first of these that varies and has few enough values.
    """
    shown = trials.groupby(["participant", "block", "stimulus"], observed=True, sort=False).cumcount() + 1
    panel: pd.Series | str = "all blocks"
    for column, title in (("set_size", "set size "), ("mapping", ""), ("block", "block ")):
        if column in trials and 1 < trials[column].nunique() <= MAX_PANELS:
            panel = trials[column].astype("category").cat.rename_categories(f"{title}{{}}".format)
            break
    curves = {
        "participant": trials["participant"],
        "panel": panel,
        "presentation of the stimulus": shown,
        "proportion correct": trials["correct"].astype(float),
    }
    return pd.DataFrame(curves).dropna()
