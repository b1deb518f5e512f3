"""Quantiles of reaction times over the course of learning, for predictive checks."""

import numpy as np
import pandas as pd

from inducta.learning.curves.behaviour import Behaviour
from inducta.learning.curves.checks import STEP_NAMES
from inducta.learning.curves.plan import Plan
from inducta.learning.curves.rows import Rows

QUANTILES = {0.1: "fast (10%)", 0.5: "median", 0.9: "slow (90%)"}
STAGES = 6  # of learning, at most
LONGEST = 3


def stages_of(trials: pd.DataFrame, plan: Plan) -> pd.Series:
    """For each step of people's curves, the mean step of its stage. Stages have about as many trials each."""
    steps = pd.Series(Behaviour(Rows(trials), plan).step)
    stage = (steps.rank(pct=True) * STAGES).astype(int).clip(upper=STAGES - 1)
    return steps.groupby(stage).transform("mean").round(1).groupby(steps).first()


def time_quantiles(trials: pd.DataFrame, plan: Plan, stages: pd.Series, usual: float) -> pd.DataFrame:
    """Each person's quantiles for each kind of answer in each stage, in the columns of `Scorer.curves`.

    A stage has few trials, so one pause could swamp the mean over people. No time counts for more than
    `LONGEST` times the `usual` longest of people's.
    """
    behaviour = Behaviour(Rows(trials), plan)
    rows, right = behaviour.rows, behaviour.score("correct")
    rt = np.where(rows.answered, rows.numbers("rt"), np.nan)
    if plan.two_step:
        kinds = {"first stage": rt, "second stage": rows.numbers("rt_2")}
    elif plan.scores[0] == "correct":
        kinds = {"right": np.where(right == 1, rt, np.nan), "wrong": np.where(right == 0, rt, np.nan)}
    else:
        kinds = {"all answers": rt}

    stage = stages.reindex(behaviour.step).to_numpy()
    tables: dict[str, pd.Series] = {}
    for kind, times in kinds.items():
        cells = pd.Series(times).clip(upper=LONGEST * usual).groupby([rows.person, stage])
        tables |= {f"{kind}, {name}": cells.quantile(share) for share, name in QUANTILES.items()}
    points = pd.concat(tables, names=["panel", "person", "stage"]).dropna().reset_index(name="time")
    return pd.DataFrame(
        {
            "participant": pd.Categorical.from_codes(points["person"], rows.people),
            "panel": pd.Categorical(points["panel"], list(tables)),
            STEP_NAMES[plan.step]: points["stage"],
            "reaction time (s)": points["time"],
        }
    )
