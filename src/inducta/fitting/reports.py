"""The reports of a fit, a comparison, a recovery study and a power analysis."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.errors import listing
from inducta.files import PathLike, replacing_in
from inducta.fitting import plots, stored
from inducta.fitting.comparison import compare_scores, judged_by, verdict
from inducta.fitting.draws import netcdf
from inducta.fitting.population.report import population_sections
from inducta.fitting.predictive_report import check_sections
from inducta.fitting.recovery import RECOVERED, Recovery
from inducta.fitting.validation import FOLDS
from inducta.record import Record
from inducta.report import Report, Section
from inducta.report.record import record_section

if TYPE_CHECKING:
    from inducta.fitting.estimates import Estimates
    from inducta.fitting.fit import Fit
    from inducta.fitting.power import Power

FEW_DRAWS = 50  # effective draws below which a person's intervals and evidence are rough


def file_stem(model: str) -> str:
    return re.sub(r"[^\w.=-]+", "_", model).strip("_.")


def write_fit(fit: Fit, folder: PathLike) -> Path:
    report = fit.report()
    with replacing_in(folder, report.title) as scratch:
        for model in fit.models:
            if (draws := fit.inference_data(model))["posterior"].data_vars:
                (scratch / f"posterior-{file_stem(model)}.nc").write_bytes(netcdf(draws))
        (scratch / stored.FILE).write_text(fit.about.to_json(), encoding="utf-8")
        report.write(scratch)
    return Path(folder) / "report.html"


def fit_report(fit: Fit) -> Report:
    report = Report("Model fits", {**fit.settings, **fit.about.reused})
    by = fit.settings.get("by")
    if remarks := cautions(fit):
        section = report.section("Cautions")
        for remark in remarks:
            section.warning(remark)
    if fit.posteriors:
        report.sections += population_sections(fit.population, by)
    report.sections.append(comparison_section(fit.scores, fit.comparison, by))
    report.sections += check_sections(fit.checks)
    report.sections += [section for part in fit.parts for section in _own_sections(part)]
    for model in fit.models:
        if len(intervals := fit.intervals[fit.intervals["model"] == model].dropna(subset="estimate")):
            report.sections.append(_parameter_section(model, intervals, by))
    section = report.section("Each participant")
    section.table("fits", fit.table)
    if len(fit.conditions):
        section.table("conditions", fit.conditions, show=False)
    section.table("scores", fit.scores, show=False)
    section.table("intervals", fit.intervals, show=False)
    if fit.record != Record():
        report.sections.append(record_section(fit.record))
    return report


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


def cautions(fit: Fit) -> list[str]:
    """Whose results cannot be taken at face value, and why."""
    meanings = {
        "impossible": "no parameter values were found that make the data possible",
        "not converged": "the search was stopped before it converged",
    }
    rough = fit.scores["effective_draws"].fillna(0) < FEW_DRAWS
    causes = fit.table["status"].replace(meanings)
    causes[rough & (causes == "ok")] = "the posterior was hard to sample, so intervals and evidence are rough"
    fitted = fit.table["model"]
    if by := fit.settings.get("by"):
        fitted = fitted + f", {by} " + fit.table[by]
    found = [finding.text for finding in fit.findings]
    found += fit.population.unconverged if fit.posteriors else []
    for (model, cause), people in fit.table["participant"].groupby([fitted, causes], sort=False):
        if cause != "ok":
            listed = ", ".join(people.iloc[:10]) + (
                f" and {len(people) - 10} more" if len(people) > 10 else ""
            )
            found.append(f"{model}, participant{'s' * (len(people) > 1)} {listed}: {cause}.")
    return found


def comparison_section(scores: pd.DataFrame, comparison: pd.DataFrame, by: str | None = None) -> Section:
    section = Section("Model comparison")
    section.text(verdict(comparison))
    section.table("comparison", comparison, show=False)
    compared, everyone = comparison["n_participants"].iloc[0], scores["participant"].nunique()
    if compared < everyone:
        section.warning(f"{everyone - compared} of {everyone} people lack a score and are left out of this.")
    if not compared:
        return section
    criteria = judged_by(comparison)
    if "aic" in criteria:
        caption = "Sums over people. Lower is better for AIC and BIC, and higher for the rest."
    else:
        caption = "Sums over people; higher is better. AIC and BIC apply only to maximum-likelihood fits."
    if "held_out" in criteria:
        caption += f" The held-out log-likelihood is from {FOLDS}-fold cross-validation within each person."
    section.table("", comparison[["model", "n_parameters", "log_likelihood", *criteria]], caption)
    if len(comparison) > 1:
        columns = ["model", *(f"best_{name}" for name in criteria), "frequency", "protected_exceedance"]
        section.table(
            "",
            comparison[columns],
            "The number of people for whom each model is best; its estimated frequency in the population; "
            "and the probability that it is the most frequent, allowing that all may be equally so.",
        )
        section.figure("comparison", plots.plot_comparison(scores, comparison))
    if by:
        levels = compare_scores(scores, by)
        shown = [by, "model", "n_parameters", "log_likelihood", *criteria, "protected_exceedance"]
        section.table("", levels.filter(shown), f"The same for each {by}.")
        section.table("comparison-by-level", levels, show=False)
    return section


def _parameter_section(model: str, intervals: pd.DataFrame, by: str | None) -> Section:
    section = Section(f"Parameters of {model}")
    summary = intervals.groupby([by, "parameter"] if by else "parameter", sort=False).agg(
        people=("estimate", "size"),
        median=("estimate", "median"),
        lower_quartile=("estimate", lambda values: np.quantile(values, 0.25)),
        upper_quartile=("estimate", lambda values: np.quantile(values, 0.75)),
        at_bound=("at_bound", "sum"),
        unidentified=("unidentified", "sum"),
        contraction=("contraction", "median"),
    )
    weak = summary[(summary["unidentified"] > summary["people"] / 2) | (summary["contraction"] < 0.5)]
    if len(weak):
        names = [f"{name} in {by} {level}" for level, name in weak.index] if by else weak.index.tolist()
        section.warning(f"For most people these data say little about {listing(names)}.")
    section.table(
        "",
        summary.reset_index(),
        "Estimates across people; for how many each is at a bound or not identified; and the median share of "
        "the prior's variance that the data remove.",
    )
    section.figure(
        f"parameters-{file_stem(model)}",
        plots.plot_estimates(intervals, by),
        "Estimates and 95% credible intervals. Orange estimates are not identified.",
    )
    return section


def recovery_report(recovery: Recovery) -> Report:
    report = Report("Parameter and model recovery", recovery.settings)
    if recovery.simulated:
        section = report.section("What was simulated")
        for sentence in recovery.simulated:
            section.text(sentence)
    for model, parameters in recovery.parameters.groupby("model", sort=False):
        section = report.section(f"Parameters of {model}")
        if len(lost := parameters["parameter"][~parameters["recovered"]]):
            section.warning(f"This design does not recover {', '.join(lost)}: r is below {RECOVERED}.")
        section.table("", parameters.drop(columns="model"), "Coverage is that of the 95% intervals.")
        figure = plots.plot_recovery(recovery.table[recovery.table["model"] == model], parameters)
        section.figure(f"recovery-{file_stem(model)}", figure)
    section = report.section("Model recovery")
    if len(recovery.fits) > 1:
        caption = "The share of each model's simulated people (rows) for whom each model (columns) is chosen."
        section.figure("confusion", plots.plot_confusion(recovery.confusion, recovery.criteria), caption)
    else:
        section.text("Name two or more models to see how often one is mistaken for another.")
    section.table("confusion", recovery.confusion, show=False)
    section.table("recovery", recovery.parameters, show=False)
    section.table("estimates", recovery.table, show=False)
    if recovery.record and recovery.record != Record():
        report.sections.append(record_section(recovery.record))
    return report


def power_report(power: Power) -> Report:
    report = Report("Power", power.settings)
    section = report.section("How many participants?")
    section.text(power.success)
    section.text(power.people)
    section.table(
        "needed",
        power.needed,
        f"The fewest participants, of the sizes tried, who give a power of {power.target:g}. "
        "Where no size does, the power is that of the largest.",
    )
    caption = "Bands are one standard error of the simulation each way."
    section.figure("power", plots.plot_power(power.table, power.target), caption)
    section.table("power", power.table, show=False)
    return report
