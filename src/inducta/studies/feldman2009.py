"""Feldman, Griffiths & Morgan (2009), the perceptual magnet, as Danielle Navarro's lecture shows it.

The full paper was not at hand. Its parameter values here, and its rule for "same", are recalled or
second-hand, and unverified.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from inducta import datasets
from inducta.fitting.fit import fit_models
from inducta.perception.magnet import Magnet
from inducta.perception.models import CONTINUUM, MODELS, read_responses
from inducta.perception.plots import plot_matrices
from inducta.perception.productions import read_productions
from inducta.perception.reports import TERMS, add_agreement
from inducta.report import COLOURS, Section, intervals, new_figure
from inducta.report.verdicts import Verdict
from inducta.studies.claims import add_claims, correlated, estimated, exact
from inducta.tables import read_table

MEANS, VARIANCE, SCALING_NOISE = (45.0, 352.0), 5873.0, 4443.0  # mels along the continuum, and mels squared
CONDITIONS = {"no_noise": (878.0, 76.0), "noise": (2129.0, 111.0)}  # noise variance and threshold
BOUNDARY = sum(MEANS) / 2

#: The files of real data, each of which adds to the report if it is at hand.
GREY_LEVELS = "feldman2009_ax_greylevels_digitised.csv"
VOWELS = "hillenbrand1995.csv"
STOPS = "kleinschmidt_vot_identification.csv"
DATA = (GREY_LEVELS, VOWELS, STOPS)


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    found = [_moving_the_stimulus(), _changing_the_noise(), _noise_experiment()]
    if path := datasets.find(VOWELS):
        found.append(_vowels(path))
    if path := datasets.find(STOPS):
        found.append(_stops(path, seed, jobs))
    return found


def _listener(noise: float) -> Magnet:
    return Magnet(MEANS, VARIANCE, noise, names=["/i/", "/e/"], dimensions=["Mels from the first stimulus"])


def _one_category(section: Section, name: str, cases: dict[str, tuple[float, float]]) -> np.ndarray:
    """Draw the inference for each (stimulus, noise variance) under one category at 0; give the percepts."""
    percepts = np.array([Magnet(0, VARIANCE, noise).percept(stimulus) for stimulus, noise in cases.values()])
    figure, axes = new_figure(1, len(cases), (9.5, 3), sharex=True, sharey=True)
    x = np.linspace(-250, 400, 400)
    for panel, percept, (title, (stimulus, noise)) in zip(axes, percepts, cases.items(), strict=True):
        normals = {
            "category (prior)": (0, VARIANCE),
            "sound (likelihood)": (stimulus, noise),
            "percept (posterior)": (percept, VARIANCE * noise / (VARIANCE + noise)),
        }
        for colour, (label, (mean, variance)) in zip(COLOURS, normals.items(), strict=False):
            panel.plot(
                x, np.exp(-0.5 * (x - mean) ** 2 / variance) / np.sqrt(variance), color=colour, label=label
            )
            panel.axvline(mean, color=colour, linewidth=0.7, linestyle=":")
        panel.set(title=title, xlabel="Mels from the mean", yticks=[])
    axes[0].set_ylabel("Density")
    axes[-1].legend(fontsize=9, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    section.figure(
        name, figure, "With one category, the percept lies between the sound and the category's mean."
    )
    return percepts


def _listed(values: np.ndarray | pd.Series) -> str:
    return ", ".join(f"{value:.0f}" for value in values)


def _growing_pulls(claim: str, pulls: np.ndarray) -> Verdict:
    growing = (np.diff(pulls, prepend=0) > 0).all()
    return exact(claim, f"by {_listed(pulls)} mels", "each pull is larger than the last", growing)


def _moving_the_stimulus() -> Section:
    section = Section("Moving the stimulus")
    section.text(
        "A listener infers what was meant from a noisy sound, with the language's categories as the prior "
        "(Feldman, Griffiths & Morgan 2009). The percept is the listener's best guess at the sound that was "
        "meant. Warping is how far the percept moves for each step of the sound: below 1, neighbouring "
        "sounds seem more alike than they are, and above 1 they seem more different. Sounds are placed in "
        "mels, a scale of pitch."
    )
    section.caution(
        "The magnet's means, variances and thresholds, and its rule for 'same', are recalled or second-hand. "
        "They were not checked against the full paper."
    )
    stimuli = np.array([40.0, 120.0, 200.0])
    cases = {f"Stimulus at {stimulus:.0f}": (stimulus, SCALING_NOISE) for stimulus in stimuli}
    pulls = stimuli - _one_category(section, "magnet-stimulus", cases)
    listener = _listener(SCALING_NOISE)
    section.figure("magnet-warping", listener.plot(CONTINUUM), "Two categories, and 13 evenly spaced sounds.")
    section.table("magnet-warping", listener.table(CONTINUUM), "How each sound is perceived.", show=False)
    centre, boundary = listener.warping([MEANS[0], BOUNDARY])
    claims = [
        _growing_pulls("One category pulls farther sounds more.", pulls),
        exact("Space shrinks near a category's mean.", f"warping {centre:.2f}", "below 1", centre < 1),
        exact("Space stretches at the boundary.", f"warping {boundary:.2f}", "above 1", boundary > 1),
    ]
    add_claims(section, "magnet-stimulus", claims)
    section.finding(
        f"To a listener who knows two vowels, a step in the sound seems {centre:.2f} times its size at a "
        f"vowel's centre, and {boundary:.2f} times its size at the boundary between them."
    )
    return section


def _changing_the_noise() -> Section:
    section = Section("Changing the noise")
    section.text(
        "The noisier a sound is beside the spread of its category, the more the listener relies on the "
        "category. The noise is given here as its variance divided by the category's."
    )
    ratios, stimulus = (0.15, 1, 6), 150.0
    cases = {f"Noise / category: {ratio:g}": (stimulus, ratio * VARIANCE) for ratio in ratios}
    pulls = stimulus - _one_category(section, "magnet-noise", cases)
    figure, (left, right) = new_figure(1, 2, (9, 3.3))
    x = np.linspace(-50, 450, 300)
    for ratio in ratios:
        left.plot(x, _listener(ratio * VARIANCE).warping(x), label=f"{ratio:g}")
    left.legend(title="Noise / category\nvariance", frameon=False, fontsize=9, title_fontsize=9)
    left.set(xlabel="Mels from the first stimulus", ylabel="Warping")
    levels = np.geomspace(0.01, 100, 81)
    strength = np.array(
        [np.subtract(*_listener(level * VARIANCE).warping([BOUNDARY, MEANS[0]])) for level in levels]
    )
    right.semilogx(levels, strength, color="black")
    right.xaxis.set_major_formatter("{x:g}")
    right.set(xlabel="Noise / category variance", ylabel="Warping at boundary − at mean")
    section.figure(
        "magnet-strength", figure, "With two categories, the effect needs noise, but not too much."
    )
    peak = f"it peaks at {levels[strength.argmax()]:.2f} times the category's variance"
    claims = [
        _growing_pulls("More noise pulls a sound farther.", pulls),
        exact(
            "The effect is strongest in moderate noise.",
            peak,
            "under half of that peak in the least and the most noise",
            strength[[0, -1]].max() < strength.max() / 2,
        ),
    ]
    add_claims(section, "magnet-noise", claims)
    return section


def _noise_experiment() -> Section:
    section = Section("The noise experiment")
    section.text(
        "Listeners judged pairs from the 13 sounds as same or different, with and without noise. The model "
        "draws a target from each sound's posterior, and says 'same' if they are within a threshold (a "
        "reconstructed rule)."
    )
    steps = pd.RangeIndex(1, len(CONTINUUM) + 1, name="Sound")
    same = {
        name: _listener(noise).same(CONTINUUM[:, None], CONTINUUM, threshold)
        for name, (noise, threshold) in CONDITIONS.items()
    }
    matrices = {f"Model, {name.replace('_', ' ')}": pd.DataFrame(p, steps, steps) for name, p in same.items()}
    quiet, noisy = (p[0, 2] - p[5, 7] for p in same.values())
    claims = [
        exact(
            "Sounds are confused more within a category than across the boundary.",
            f"P(same) is higher for sounds 1 and 3 than for 6 and 8 by {quiet:.2f}; in noise, {noisy:.2f}",
            "both above 0",
            min(quiet, noisy) > 0,
        ),
        exact("Noise strengthens that effect.", f"by {noisy - quiet:.2f}", "above 0", noisy > quiet),
    ]
    if path := datasets.find(GREY_LEVELS):
        section.warning(
            "People's same/different responses are uncalibrated grey levels, model-digitised from a "
            "figure. Neighbouring cells are not independent, so the intervals of r are too narrow."
        )
        for name, p in same.items():
            first, second, darkness = _grey_levels(path, name)
            seen, label = np.zeros_like(p), name.replace("_", " ")
            seen[first, second] = seen[second, first] = darkness
            matrices[f"People, {label}"] = pd.DataFrame(seen, steps, steps)
            claim = f"The model follows people's confusions with {label}."
            claims.append(correlated(claim, darkness, p[first, second], "pairs of sounds", above=0.9))
    caption = "How often each pair of sounds is called the same. The boundary lies between sounds 7 and 8."
    section.figure("magnet-same", plot_matrices(matrices, "P(same)"), caption)
    add_claims(section, "magnet-same", claims)
    return section


def _grey_levels(path: Path, condition: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two sounds of each pair, counted from 0, and how dark people's cell is in the paper's figure."""
    table = read_table(path)
    rows = ((table.text("source") == "human") & (table.text("condition") == condition)).to_numpy()
    first, second = (table.numbers(name)[rows].astype(int) - 1 for name in ("stim_a", "stim_b"))
    return first, second, table.numbers("darkness")[rows]


def _vowels(path: Path) -> Section:
    noise = CONDITIONS["no_noise"][0]
    tokens = read_productions(path, mels=True, votes="heard_")
    section = Section("The vowels of American English", terms={"token": TERMS["token"]})
    section.text(
        f"The categories are the means and covariances of F1 and F2, the two lowest resonances of the "
        f"voice, in {len(tokens.points):,} vowels that Hillenbrand et al. (1995) recorded from men, women "
        f"and children. The noise variance, {noise:g} mels squared, is assumed: recordings do not reveal it."
    )
    listener, agreement = tokens.magnet(noise), tokens.agreement(noise)
    section.figure(
        "magnet-vowels",
        listener.plot(),
        "The vowels, each ellipse holding half of one, and an even grid as it is perceived.",
    )
    add_agreement(section, agreement, "magnet-vowels-")
    richer = read_productions(path, ["f1", "f2", "f3", "f0", "dur"], mels=True, votes="heard_")
    plain, rich = agreement.summary, richer.agreement([noise] * 4 + [0]).summary
    shrunk = (listener.warping(listener.means) < 1).sum()
    accuracy = (
        f"listeners {plain['listener_accuracy']:.0%}, model {plain['model_accuracy']:.0%}; "
        f"{rich['model_accuracy']:.0%} with F3, pitch and duration too"
    )
    errors, shortfall = agreement.errors, agreement.shortfall.groupby(tokens.talker).mean()
    claims = [
        exact(
            "Space shrinks at every vowel's mean.",
            f"at {shrunk} of {len(listener.names)}",
            "warping below 1 at all of them",
            shrunk == len(listener.names),
            "given the assumed noise",
        ),
        correlated(
            "The model's errors resemble the listeners'.",
            errors["model"],
            errors["listeners"],
            "kinds of error",
            above=0.3,
        ),
        estimated(
            "F1 and F2 are not all that listeners use: they are right more often than the model.",
            f"{accuracy}. Listeners lead by {shortfall.mean():.0%}",
            intervals.of_mean(shortfall),
            f"over {len(shortfall)} talkers",
            above=0.1,
            style=".0%",
        ),
    ]
    add_claims(section, "magnet-vowels", claims)
    return section


def _stops(path: Path, seed: int, jobs: int | None) -> Section:
    responses = read_responses(path)
    fit = fit_models([MODELS["magnet"]], responses, by="b_mean_vot", seed=seed, jobs=jobs)
    section = Section("The /b/–/p/ boundary moves with the talker")
    section.text(
        f"Each of Dave Kleinschmidt's {len(fit.table)} listeners heard a talker whose /b/ had one of several "
        "mean voice onset times (VOT), and is fitted alone, over the whole session. The boundary is the VOT "
        "that is heard as /b/ and /p/ equally often, the slope is how sharply the one gives way to the "
        "other, and lapse is the share of random responses."
    )
    section.warning("Listeners adapted during the session, so each boundary is an average over a moving one.")
    people = fit.table.astype({"b_mean_vot": float})
    groups = people.groupby("b_mean_vot")
    medians = groups[["boundary", "slope", "lapse"]].median().assign(listeners=groups.size())
    figure, (left, right) = new_figure(1, 2, (9, 3.4))
    heard = (responses["response"] == "2").groupby(
        [responses["b_mean_vot"].astype(float), responses["stimulus"]]
    )
    for condition, shares in heard.mean().groupby(level=0):
        left.plot(shares.droplevel(0), "o-", markersize=3, label=f"{condition:g}")
    left.legend(title="Talker's /b/ (ms)", frameon=False, fontsize=9, title_fontsize=9)
    left.set(xlabel="VOT (ms)", ylabel="Share heard as /p/")
    right.plot(people["b_mean_vot"], people["boundary"], ".", color="0.7", label="listener")
    right.plot(medians["boundary"], "o-", color="black", label="median")
    right.legend(frameon=False, fontsize=9)
    right.set(xlabel="Talker's mean VOT for /b/ (ms)", ylabel="Fitted boundary (ms)", xticks=medians.index)
    section.figure("magnet-stops", figure, "What each talker's listeners heard, and their fitted boundaries.")
    section.table("magnet-stops", medians.reset_index(), "Medians over listeners.")
    slope, _, low, high = stats.theilslopes(people["boundary"], people["b_mean_vot"])
    found, over = (
        f"it moves {slope:.2f} ms for each ms",
        f"of the Theil-Sen slope over {len(people)} listeners",
    )
    claims = [
        estimated("The boundary follows the talker.", found, (low, high), over, above=0),
        estimated("Listeners adapt only partly.", found, (low, high), over, below=1),
    ]
    add_claims(section, "magnet-stops", claims)
    return section
