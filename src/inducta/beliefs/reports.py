"""The report on people's judgements and the curves fitted to them."""

import pandas as pd

from inducta.beliefs.models import axis
from inducta.beliefs.plots import plot_people
from inducta.report import Section, cell, intervals
from inducta.report.verdicts import judge, within

FEW_PEOPLE = 10
FEW_JUDGEMENTS = 8  # of one person
MISS = 0.05  # a gap in probability between a model's curve and people's that matters
_OBSERVERS = {
    "optimal": "an observer who follows Bayes' rule",
    "thinning": "an observer who keeps each observation with some probability, and is optimal about those "
    "kept",
    "thinning-mean": "the average belief of an observer who keeps each observation with some probability",
    "plug-in": "an observer who keeps a fixed share of the successes and of the failures",
    "power-law": "an observer who raises the likelihood to a power, which is 1 in Bayes' rule",
}


def curves_section(table: pd.DataFrame, errors: pd.DataFrame, summary: pd.DataFrame) -> Section:
    """The three tables are those of `FittedCurves`."""
    section = Section("How closely the curves fit", terms=dict(_OBSERVERS))
    section.define("squared error", "the squared gaps between a person's judgements and a curve, added up")
    ranked = summary.sort_values("mean_squared_error", kind="stable")
    each = ", ".join(f"{cell(row.mean_squared_error)} under {row.model}" for row in ranked.itertuples())
    section.finding(f"The mean squared error of a person is {each}.")
    section.table(
        "summary", summary, "Each model's squared error: its mean and standard deviation over people."
    )
    if len(ranked) > 1:
        _compare(section, errors, *ranked["model"].iloc[:2])
    _add_cautions(section, table)
    caption = "Judgements (dots) and each model's mean belief (lines), for at most 30 people."
    section.figure("curves", plot_people(table), caption)
    section.table("errors", errors, "Each person's squared error under each model.", show=False)
    section.table("curves", table, "Every judgement beside each model's belief.", show=False)
    return section


def _compare(section: Section, errors: pd.DataFrame, best: str, second: str) -> None:
    by_model = errors.groupby(["participant", "model"])["squared_error"].sum().unstack()
    saved = (by_model[second] - by_model[best]).dropna()
    if len(saved) > 1:
        claim = f"{best} follows people's judgements more closely than {second}."
        verdict = judge(claim, saved.mean(), intervals.of_mean(saved), above=0, what="mean error saved")
        section.verdicts("verdicts", [verdict], "The interval is over people.")
        lead = "is more than" if verdict.holds else "is within"
        section.finding(f"The lead of {best} over {second} {lead} the noise between people: {verdict.found}.")
    section.caution(
        "These errors are on the judgements that were fitted, so they favour a model with more parameters. "
        "To choose among models, read the comparison in the report of the fit."
    )


def _add_cautions(section: Section, table: pd.DataFrame) -> None:
    judged = table.dropna(subset="response")
    counts = judged.groupby(["participant", "model"]).size().groupby("participant").max()
    if len(counts) < FEW_PEOPLE:
        section.caution(f"With fewer than {FEW_PEOPLE} people ({len(counts)} here), the means are rough.")
    if few := int((counts < FEW_JUDGEMENTS).sum()):
        section.caution(
            f"{few} of {len(counts)} people gave fewer than {FEW_JUDGEMENTS} judgements. A curve can follow "
            "so few closely even if its model is wrong."
        )
    x = axis(judged)
    gaps = (judged["belief"] - judged["response"]).groupby([judged["model"], x, judged["participant"]]).mean()
    for model, own in gaps.groupby(level="model"):
        missed = {
            place: gap.mean()
            for place, gap in own.groupby(level=1)
            if within(*intervals.of_mean(gap), -MISS, MISS) is False
        }
        if missed:
            worst = max(missed, key=lambda place: abs(missed[place]))
            side = "above" if missed[worst] > 0 else "below"
            section.caution(
                f"{model} misses people's mean judgement by clearly more than {MISS} at {len(missed)} of "
                f"{x.nunique()} points. At its worst ({x.name}: {worst:g}) it is {abs(missed[worst]):.2f} "
                f"{side}."
            )
