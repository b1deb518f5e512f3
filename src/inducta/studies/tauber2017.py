"""Tauber, Navarro, Perfors & Steyvers (2017), case study 1: conservatism in judging coincidences.

The group parameters are those of the authors' manuscript. The mean judgements were read from its figure
(model-digitised). The raw data were not to be had.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from inducta import datasets
from inducta.beliefs.conservatism import FittedCurves, fitted_curves, predict, read_judgements
from inducta.beliefs.models import MODELS, TAUBER_COUNTS
from inducta.beliefs.plots import plot_observers
from inducta.binomial import log_bayes_factor
from inducta.fitting.fit import Fit, fit_models
from inducta.report import COLOURS, Section, intervals, new_figure
from inducta.report.verdicts import Verdict
from inducta.studies.claims import add_claims, estimated, exact

PUBLISHED = pd.DataFrame(
    {"log_prior_odds": -np.log([4, 51]), "retention": [0.43, 0.23]}, ["genetics", "psychokinesis"]
)
MEANS = {
    "genetics": [0.229, 0.196, 0.226, 0.296, 0.448, 0.588, 0.718, 0.809],
    "psychokinesis": [0.128, 0.144, 0.133, 0.159, 0.261, 0.333, 0.475, 0.576],
}
NOISE = 0.1  # shared by everyone, as in the paper, which does not give its value
LARGEST_GROUP = 45  # the paper kept 89 people
_FINE = np.arange(45, 101)

#: The files of real data, each of which adds to the report if it is at hand.
PEOPLE = "tauber2017_individuals_digitised.csv"
URNS = "holt_smith2016_urns.csv"
DATA = (PEOPLE, URNS)


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    """`runs` is the number of simulated people for each story, at most the paper's."""
    found = [
        _observers(),
        _averaging(seed),
        _simulated_stories(min(max(runs or LARGEST_GROUP, 2), LARGEST_GROUP), seed, jobs),
    ]
    if path := datasets.find(PEOPLE):
        found.append(_people(path, seed, jobs))
    if path := datasets.find(URNS):
        found.append(_urns(path, seed, jobs))
    return found


def _rise(beliefs: np.ndarray) -> float:
    """How many more successes take a belief from 0.25 to 0.75."""
    low, high = np.interp([0.25, 0.75], beliefs[_FINE >= 50], _FINE[_FINE >= 50])
    return high - low


def _observers() -> Section:
    section = Section("Optimal and conservative observers")
    section.text(
        "People judge whether k successes in 100 show a real effect: of a drug on the sex of rats "
        "(genetics), or of the mind on a coin (psychokinesis). In Tauber et al.'s (2017) thinning model, "
        "they keep each observation with some probability, the retention, and are optimal about those that "
        "they keep. Their log prior odds say how far they believe in the effect beforehand: 0 is even odds."
    )
    curves, claims = {}, []
    for story, (prior, retention) in PUBLISHED.iterrows():
        optimal = curves[f"{story}, optimal"] = predict("optimal", _FINE, log_prior_odds=prior)
        thinned = curves[f"{story}, thinning"] = predict(
            "thinning", _FINE, log_prior_odds=prior, retention=retention
        )
        slow, quick = _rise(thinned), _rise(optimal)
        found = f"belief goes from 0.25 to 0.75 in {slow:.1f} successes, against {quick:.1f}"
        claims.append(
            exact(
                f"Thinning flattens the curve for {story}.",
                found,
                "more successes than the optimal observer",
                slow > quick,
            )
        )
    caption = "Belief in an effect, at the paper's group values for each story."
    section.figure("conservatism-observers", plot_observers(_FINE, curves), caption)
    add_claims(section, "conservatism-observers", claims)
    section.finding(
        "An observer who keeps only some of the evidence is slow to be convinced. To take belief in the drug "
        f"from 0.25 to 0.75 needs {_rise(curves['genetics, thinning']):.1f} more successes, where an optimal "
        f"observer needs {_rise(curves['genetics, optimal']):.1f}."
    )
    return section


def _averaging(seed: int) -> Section:
    section = Section("An average of steep curves is shallow")
    section.text(
        "Each grey curve is an optimal observer. They differ only in their log prior odds, which are spread "
        "around -8 with a standard deviation of 12 (our choice, for illustration). Their mean looks "
        "conservative, so conservatism has to be judged person by person. The power-law model measures it "
        "as the power to which the likelihood is raised: 1 is optimal, and less is conservative."
    )
    priors = -8 + 12 * ndtri((np.arange(60) + 0.5) / 60)
    each = expit(priors[:, None] + log_bayes_factor(_FINE, 100))
    mean = each.mean(axis=0)
    figure, panel = new_figure(size=(7.5, 3.7))
    panel.plot(_FINE, each.T, color="0.82", linewidth=0.7)
    panel.plot(_FINE, mean, color="black", linewidth=2.5, label="mean of optimal observers")
    for colour, (story, judged) in zip(COLOURS, MEANS.items(), strict=False):
        panel.plot(TAUBER_COUNTS, judged, "o--", color=colour, label=f"people, {story}")
    panel.set(xlabel="Successes in 100", ylabel="Belief in an effect")
    panel.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    section.figure(
        "conservatism-averaging",
        figure,
        "Optimal observers and their mean, beside people's means, read from the paper's figure.",
    )
    widest = max(_rise(curve) for curve in each if curve.min() < 0.25)
    average = pd.DataFrame({"k": _FINE, "n": 100, "response": mean})
    power = fit_models([MODELS["power-law"]], average, seed=seed, jobs=1).table["power"][0]
    rises = (
        f"it goes from 0.25 to 0.75 in {_rise(mean):.1f} successes; "
        f"no observer who starts below 0.25 takes more than {widest:.1f}"
    )
    claims = [
        exact(
            "The mean is shallower than any observer's curve.",
            rises,
            "more successes than any of them",
            _rise(mean) > widest,
        ),
        exact(
            "A fit to the mean finds conservatism that no one has.",
            f"power {power:.2f}",
            "below 0.5",
            power < 0.5,
        ),
    ]
    add_claims(section, "conservatism-averaging", claims)
    return section


def _by_story(section: Section, name: str, table: pd.DataFrame, seed: int, jobs: int | None) -> None:
    model = MODELS["thinning"].fix(noise=NOISE)
    groups = fit_models([model], table, method="hierarchical", by="condition", seed=seed, jobs=jobs)
    means = groups.groups.query("statistic == 'mean'").drop(columns=["model", "statistic"])
    published = PUBLISHED.stack().rename_axis(["condition", "parameter"]).rename("paper")
    means = means.join(published, on=["condition", "parameter"])
    section.table(name, means, f"Group means with 95% credible intervals, with the noise held at {NOISE}.")
    for caution in groups.population.unconverged:
        section.caution(caution)
    texts = {
        "log_prior_odds": "People start out more doubtful of psychokinesis.",
        "retention": "People also give evidence for psychokinesis less weight.",
    }
    add_claims(
        section, name, [_genetics_higher(text, groups, parameter) for parameter, text in texts.items()]
    )


def _genetics_higher(claim: str, fit: Fit, parameter: str) -> Verdict:
    contrast = fit.contrasts.set_index("parameter").loc[parameter]
    found = f"genetics minus psychokinesis, in {parameter.replace('_', ' ')}: {contrast['estimate']:.2f}"
    over = f"from a hierarchical fit of {len(fit.table)} people"
    return estimated(claim, found, (contrast["lower"], contrast["upper"]), over, above=0)


def _simulated_stories(people: int, seed: int, jobs: int | None) -> Section:
    section = Section("Telling priors from the weight of evidence")
    section.text(
        f"For each story, {people} simulated people vary around the paper's group values (standard "
        "deviations of 0.7 in log prior odds and 0.07 in retention, our choice). A hierarchical fit, which "
        "estimates the groups and their people together, should find both differences."
    )
    section.caution(
        "The simulated people in the study of conservatism check the method, and are no evidence about "
        "people."
    )
    centres = PUBLISHED.loc[PUBLISHED.index.repeat(people)]
    values = np.random.default_rng(seed).normal(centres, [0.7, 0.07]).clip([-70, 0], [70, 1])
    table = MODELS["thinning"].simulate(np.column_stack([values, np.full(len(values), NOISE)]), seed=seed)
    table["condition"] = centres.index.repeat(len(TAUBER_COUNTS))
    _by_story(section, "conservatism-simulated", table, seed, jobs)
    return section


def _people(path: Path, seed: int, jobs: int | None) -> Section:
    judgements = read_judgements(path)
    section = Section("The people in the paper's figures")
    section.text(
        "Each person's curve is fitted by least squares. 'thinning-mean' is the thinning model's average "
        "belief, and 'plug-in' keeps exactly the same share of the successes and of the failures."
    )
    section.caution(
        f"The {judgements['participant'].nunique()} people in the study of conservatism are model-digitised "
        "from figures for which the authors chose them, so they need not give the group's values. Their "
        "errors are those of the fit itself, which favours thinning, with its one parameter more."
    )
    models = [model for name, model in MODELS.items() if name != "thinning"]
    curves = fitted_curves(fit_models(models, judgements, seed=seed, jobs=jobs), judgements)
    section.table("conservatism-errors", curves.summary, "Each person's sum of squared errors.")
    shown = FittedCurves(curves.table.query("model in ('optimal', 'thinning-mean')"))
    section.figure("conservatism-people", shown.plot(), "Judgements (dots) and fitted curves.")
    errors = shown.errors.pivot(index="participant", columns="model", values="squared_error")
    optimal, thinning = errors["optimal"], errors["thinning-mean"]
    claim = estimated(
        "Thinning leaves under half of the optimal model's squared error (paper, 89 people: 0.10 and 0.41).",
        f"{thinning.mean():.3f} and {optimal.mean():.3f}, a ratio of {thinning.mean() / optimal.mean():.2f}",
        intervals.resampled(lambda own, rival: own.mean() / rival.mean(), thinning, optimal, seed=seed),
        f"from resampling {len(errors)} people",
        below=0.5,
    )
    add_claims(section, "conservatism-people", [claim])
    known = judgements[judgements["condition"] != ""]
    section.text(f"The story is known for {known['participant'].nunique()} of them.")
    _by_story(section, "conservatism-stories", known, seed, jobs)
    return section


def _urns(path: Path, seed: int, jobs: int | None) -> Section:
    judgements = read_judgements(
        path, {"participant": "session+id", "response": "actualprediction", "rate": "2/3"}
    )
    section = Section("A negative control")
    section.text(
        f"Holt & Smith's (2016) {judgements['participant'].nunique()} people judged which of two urns gave "
        "up to four draws. A model of conservatism should find next to none here."
    )
    fit = partial(fit_models, [MODELS["power-law"].fix(log_prior_odds=0)], seed=seed, jobs=jobs)
    pooled = fit(judgements.assign(participant="all")).table["power"][0]
    powers = fit(judgements).table["power"]
    figure, (left, right) = new_figure(1, 2)
    curve = MODELS["optimal"].curves(judgements)
    x, y = curve.columns[2:]
    left.plot([0, 1], [0, 1], color="0.7", linewidth=0.8)
    left.plot(curve.groupby(x)[y].mean(), "o")
    left.set(xlabel=x, ylabel="Mean judgement")
    right.hist(powers, np.linspace(0, 3, 16))
    right.axvline(1, color="black", linewidth=0.8)
    right.set(xlabel="Fitted power (at most 3)", ylabel="People")
    section.figure(
        "conservatism-urns", figure, "Mean judgements against Bayes' rule, and each person's power."
    )
    claim = estimated(
        "The typical person's power is within 0.1 of 1.",
        f"median {powers.median():.2f}; with everyone pooled, {pooled:.2f}",
        intervals.resampled(np.median, powers, seed=seed),
        f"from resampling {len(powers)} people",
        above=0.9,
        below=1.1,
    )
    add_claims(section, "conservatism-urns", [claim])
    return section
