"""The statistics in the form that predictive plots take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.learning.curves.behaviour import SCORE_NAMES, Behaviour
from inducta.learning.curves.plan import Plan
from inducta.learning.curves.rows import Rows

STEP_NAMES = {"trial": "trial", "presentation": "presentation of the stimulus"}
STAY = "probability of repeating the response"


def learning_curves(trials: pd.DataFrame, plan: Plan | None = None) -> dict[str, pd.DataFrame]:
    """Every statistic that applies to a trial table, by name, each in the four columns of `Scorer.curves`.

    Parameters
    ----------
    plan
        Give `plan_for` of the people's trials with a table of their twins, so that both are measured alike.
    """
    behaviour = Behaviour(Rows(trials), plan) if plan else Behaviour.of(trials)
    plan = behaviour.plan
    step, found = STEP_NAMES[plan.step], {}
    if plan.two_step:
        points = behaviour.two_step_staying()
        found["two-step"] = _form(points, ["condition"], ["after", "transition"], "the trial before", STAY)
    # The outcomes of a two-step task follow its drifting payoffs, and say next to nothing of the learner.
    scores = [score for score in plan.scores if not (plan.two_step and score == "outcome")]
    for score in scores:
        points = binned(behaviour.curve(score), plan.step, plan.width)
        found[score] = _form(points, ["condition"], [plan.step], step, SCORE_NAMES[score])
    if plan.choices:
        points = telling_responses(binned(behaviour.choices(), plan.step, plan.width), plan)
        found["choices"] = _form(points, ["condition", "response"], [plan.step], step, "share of responses")
    if plan.reversals:
        points, score_name = behaviour.around_reversals(), SCORE_NAMES[plan.scores[0]]
        found["reversals"] = _form(points, ["condition"], ["lag"], lag_name(plan), score_name)
    if not plan.two_step:
        points = _titled(behaviour.staying(), "after", "after a {}")
        panel, x = ("after", "condition") if plan.conditions else ("condition", "after")
        found["staying"] = _form(
            points, [panel], [x], "condition" if plan.conditions else "last outcome", STAY
        )
    if plan.transfer:
        found |= _transfer(behaviour)
    return found


def _transfer(behaviour: Behaviour) -> dict[str, pd.DataFrame]:
    x, y = "stimulus, without feedback", "share of responses"
    if behaviour.rows.options:
        points = _titled(behaviour.transfer_options(), "offers", "{} offers")
        choices = _form(
            points, ["condition", "offers"], ["option"], "option, without feedback", "share of its offers"
        )
    else:
        points = telling_responses(behaviour.transfer_choices(), behaviour.plan)
        choices = _form(points, ["condition", "response"], ["stimulus"], x, y)
    scores = _form(behaviour.transfer_scores(), ["condition"], ["stimulus"], x, SCORE_NAMES["correct"])
    return {"transfer": choices, "transfer-correct": scores}


def lag_name(plan: Plan) -> str:
    """What a reversal's lags count."""
    by_stimulus = plan.step == "presentation" and not (plan.reversals and plan.reversals.rule)
    return f"{'presentations' if by_stimulus else 'trials'} since the reversal"


def binned(points: pd.DataFrame, step: str, width: int) -> pd.DataFrame:
    """The points with their steps pooled, `width` at a time, at the middle of each pool."""
    if width == 1:
        return points
    return points.assign(**{step: (points[step].to_numpy() - 1) // width * width + (width + 1) / 2})


def telling_responses(points: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Of two responses, the share of the second says nothing new."""
    if len(plan.keys) == 2:
        points = points[points["response"] == plan.keys[0]]
    return _titled(points, "response", "response {}")


def _titled(points: pd.DataFrame, name: str, title: str) -> pd.DataFrame:
    return points.assign(**{name: points[name].cat.rename_categories(title.format)})


def _form(points: pd.DataFrame, panel: Sequence[str], x: Sequence[str], across: str, up: str) -> pd.DataFrame:
    columns = {"panel": _joined(points, panel), across: _joined(points, x), up: points["value"].array}
    return pd.DataFrame({"participant": points["participant"].array, **columns}, copy=False)


def _joined(points: pd.DataFrame, names: Sequence[str]) -> pd.Categorical | np.ndarray:
    """One column, or the labels of two side by side."""
    if len(names) == 1:
        return points[names[0]].values
    one, other = (points[name].array for name in names)
    labels = [f"{first}, {second}" for first in one.categories for second in other.categories]
    return pd.Categorical.from_codes(one.codes.astype(int) * len(other.categories) + other.codes, labels)
