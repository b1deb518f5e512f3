"""The report of a fit."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.fitting import cautions, plots, stored
from inducta.fitting.draws import netcdf
from inducta.fitting.estimates import Estimates
from inducta.fitting.methods import as_text, methods, references_of
from inducta.fitting.reports.comparison import comparison_section
from inducta.fitting.reports.population import population_sections
from inducta.fitting.reports.predictive import check_sections
from inducta.fitting.reports.settings import file_stem
from inducta.fitting.terms import TERMS
from inducta.report import Report, Section, cell
from inducta.report.record import describe_data, reading_settings, record_section

if TYPE_CHECKING:
    from inducta.fitting.fit import Fit


def fit_report(fit: Fit) -> Report:
    by, scorer = fit.settings.get("by"), next(iter(fit.scorers.values()))
    sections = population_sections(fit.population, by) if fit.posteriors else []
    sections.append(comparison_section(fit.scores, fit.comparison, by))
    sections += check_sections(fit.checks)
    for model in fit.models:
        if len(intervals := fit.intervals[fit.intervals["model"] == model].dropna(subset="estimate")):
            leads = model == fit.comparison["model"].iloc[0] and not fit.posteriors
            sections.append(_parameter_section(model, intervals, by, leads))
    sections += [section for part in fit.parts for section in _own_sections(part)]
    sections += [_people_section(fit), record_section(fit.record, len(scorer.table)), _methods_section(fit)]
    settings = {**fit.about.models, **reading_settings(fit.record), **fit.settings, **fit.about.reused}
    about = describe_data(fit.record, len(scorer.participants), len(scorer.table))
    shown = [section for section in sections if section.parts]
    return Report("Model fits", settings, shown, about=about, command=fit.command, terms=TERMS)


def _parameter_section(model: str, intervals: pd.DataFrame, by: str | None, leads: bool) -> Section:
    section, summary = Section(f"Parameters of {model}"), cautions.parameter_summary(intervals, by)
    if leads and not by:
        medians = [
            f"{row.Index} {cell(row.median)} ({cell(row.lower_quartile)} to {cell(row.upper_quartile)})"
            for row in summary.itertuples()
        ]
        section.finding(f"The median estimates of {model}, with their quartiles, are {', '.join(medians)}.")
    for sentence in cautions.weak_parameters(model, summary, by):
        section.caution(sentence)
    caption = "Estimates across people, and the number of people for whom each is at bound or unidentified."
    section.table("", summary.reset_index(), caption)
    caption = "Estimates and 95% credible intervals. Orange estimates are unidentified."
    section.figure(f"parameters-{file_stem(model)}", plots.plot_estimates(intervals, by), caption)
    return section


def _own_sections(part: Estimates) -> list[Section]:
    """What a model adds about the people whom it could be fitted to, under its own label."""
    people = np.flatnonzero(np.isfinite(part.log_likelihood))
    if not len(people):
        return []
    sections = part.problem.select(people).scorer.sections(part.space.values(part.unit[people]))
    for section in sections:
        section.title = f"{part.label}: {section.title}"
        section.parts = [
            replace(each, name=each.name and f"{each.name}-{file_stem(part.label)}") for each in section.parts
        ]
    return sections


def _people_section(fit: Fit) -> Section:
    section, by = Section("Each participant"), fit.settings.get("by")
    for sentence in cautions.failures(fit.table, fit.scores, by):
        section.caution(sentence)
    caption = "Each person's fit under each model: the estimates, the scores, and any flags."
    section.table("fits", fit.table, caption, show=False)
    if len(fit.conditions):
        section.table("conditions", fit.conditions, "Each person's estimates in each condition.", show=False)
    section.table("scores", fit.scores, "Each person's score by every criterion.", show=False)
    section.table("intervals", fit.intervals, "Each estimate's 95% credible interval.", show=False)
    for model in dict.fromkeys(part.model for part in fit.parts if part.space.size):
        caption = f"Draws from the posterior of {model}, for ArviZ."
        section.file(f"posterior-{file_stem(model)}.nc", partial(_draws, fit, model), caption)
    section.file(
        stored.FILE,
        lambda: replace(fit.about, cautions=fit.cautions).to_json().encode(),
        "How the fit was made, for programs.",
    )
    return section


def _draws(fit: Fit, model: str) -> bytes:
    return netcdf(fit.inference_data(model))


def _methods_section(fit: Fit) -> Section:
    section, paragraphs = Section("Methods, to adapt for a paper"), methods(fit)
    for paragraph in paragraphs:
        section.equations(paragraph.equations, paragraph.text)
    section.references(references_of(paragraphs))
    section.file("methods.txt", as_text(paragraphs).encode, "The same as plain text.")
    return section
