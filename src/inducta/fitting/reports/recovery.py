"""The report of a recovery study."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from inducta.errors import listing
from inducta.fitting import plots
from inducta.fitting.comparison import TITLES
from inducta.fitting.recoverability import LEAST_COVERAGE, LEAST_R, MEASURES, MOST_BIAS, conditions
from inducta.fitting.reports.settings import file_stem
from inducta.fitting.terms import RECOVERY_TERMS, TERMS
from inducta.record import Record
from inducta.report import Report, Section, Verdict, cell, judge
from inducta.report.intervals import FEW_PEOPLE, of_share
from inducta.report.record import reading_settings, record_section
from inducta.report.verdicts import NO, UNDECIDED, YES, all_hold

if TYPE_CHECKING:
    from inducta.fitting.recovery import Recovery

RECOGNISED = 0.8  # the share of a model's own people for whom it must be chosen
_OUTCOMES = {
    YES: "This design recovers {}.",
    NO: "This design does not recover {}.",
    UNDECIDED: "Recovery is undecided for {}.",
}
_FAULTS = {"r": "r is too low", "bias": "its bias is too large", "coverage": "its coverage is too low"}


def recovery_report(recovery: Recovery) -> Report:
    record, people = recovery.record or Record(), recovery.settings["participants"]
    sections = [_simulation_section(recovery)]
    for model, parameters in recovery.parameters.groupby("model", sort=False):
        estimates = recovery.table[recovery.table["model"] == model]
        sections.append(_parameter_section(str(model), parameters, estimates))
    sections.append(_confusion_section(recovery))
    if record != Record():
        sections.append(record_section(record))
    return Report(
        "Parameter and model recovery",
        {**recovery.settings, **reading_settings(record)},
        sections,
        about=f"{people:,} participants were simulated from each model, and fitted. {recovery.design}",
        command=recovery.command,
        terms=TERMS | RECOVERY_TERMS,
    )


def _simulation_section(recovery: Recovery) -> Section:
    section, people = Section("What was simulated"), recovery.settings["participants"]
    section.text(
        f"The true values come from the {recovery.settings['true values']}. The results hold for people like "
        "these, who behave just as a model says. Real people's parameters are recovered less well."
    )
    for sentence in recovery.simulated:
        section.text(sentence)
    if people < FEW_PEOPLE:
        section.caution(
            f"With {people} simulated participants, another seed may give quite other figures. No verdict is "
            f"given on fewer than {FEW_PEOPLE}; simulate 50 or more."
        )
    for model, fit in recovery.fits.items():
        if poor := fit.table["participant"][fit.table["status"] != "ok"].nunique():
            section.caution(f"A fit failed or did not converge for {poor} of the {people} people of {model}.")
        for sentence in fit.population.unconverged if fit.posteriors else ():
            section.caution(sentence)
    section.table("estimates", recovery.table, "Each person's true values and estimates.", show=False)
    section.table("recovery", recovery.parameters, "Each parameter's figures and verdict.", show=False)
    return section


def _parameter_section(model: str, parameters: pd.DataFrame, estimates: pd.DataFrame) -> Section:
    section, rows = Section(f"Parameters of {model}"), parameters.to_dict("records")
    names = parameters.groupby("verdict")["parameter"].agg(", ".join)
    outcomes = [words.format(names[word]) for word, words in _OUTCOMES.items() if word in names]
    section.finding(f"{model}: {' '.join(outcomes)}")
    for row in rows:
        faults = [
            f"{_FAULTS[name]} ({cell(row[name])})" for name, met in conditions(row).items() if met is False
        ]
        if faults:
            section.caution(
                f"Do not rely on {row['parameter']} of {model} in this design: {listing(faults)}."
            )
    section.verdicts(
        "",
        map(_recovered, rows),
        f"Brackets hold 95% intervals. A verdict is undecided while a threshold lies in one; more simulated "
        f"people narrow them. The bias allowed is {MOST_BIAS:g} of the true values' standard deviation.",
    )
    shown = parameters[["parameter", "n", "r", "bias", "rmse", "coverage", "verdict"]]
    section.table("", shown, "Each parameter's recovery.")
    caption = "Each dot is a simulated person. Perfect estimates would lie on the line."
    section.figure(f"recovery-{file_stem(model)}", plots.plot_recovery(estimates, parameters), caption)
    return section


def _recovered(row: Mapping[Any, Any]) -> Verdict:
    found = [
        f"{name} {cell(row[name])} ({cell(row[f'{name}_lower'])} to {cell(row[f'{name}_upper'])})"
        for name in MEASURES
    ]
    return Verdict(
        f"{row['parameter']} is recovered.",
        ", ".join(found),
        f"r at least {LEAST_R}, bias within ±{cell(row['bias_limit'])}, coverage at least {LEAST_COVERAGE}, "
        f"and at least {FEW_PEOPLE} people",
        all_hold(conditions(row).values()),
    )


def _confusion_section(recovery: Recovery) -> Section:
    section, confusion = Section("Model recovery"), recovery.confusion
    if len(recovery.fits) == 1:
        section.text("Name two or more models to see how often one is mistaken for another.")
    else:
        own = confusion[confusion["simulated"] == confusion["fitted"]].set_index("fitted")["log_evidence"]
        shares = ", ".join(f"{share:.0%} of those from {model}" for model, share in own.items())
        section.finding(f"The {TITLES['log_evidence']} picks the true model for {shares}.")
        verdicts = {model: _recognised(recovery, str(model), share) for model, share in own.items()}
        for model in (model for model, verdict in verdicts.items() if verdict.holds is False):
            section.caution(f"In this design a person who uses {model} is often taken to use another model.")
        section.verdicts("", verdicts.values())
        caption = "The share of each model's simulated people (rows) for whom each model (columns) is chosen."
        section.figure("confusion", plots.plot_confusion(confusion, recovery.criteria), caption)
    section.table("confusion", confusion, "How often each criterion picks each model.", show=False)
    return section


def _recognised(recovery: Recovery, model: str, share: float) -> Verdict:
    people = len(recovery.scores(model)["log_evidence"])
    claim, interval = f"A person who uses {model} is recognised.", of_share(round(share * people), people)
    verdict = judge(claim, share, interval, above=RECOGNISED, what="share", style=".0%")
    return verdict if people >= FEW_PEOPLE else replace(verdict, holds=None)
