"""Feldman, Griffiths & Morgan (2009), the perceptual magnet, as Danielle Navarro's lecture shows it.

The full paper was not at hand. Its parameter values here, and its rule for "same", are recalled or
second-hand, and unverified.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from inducta import datasets
from inducta.fitting.fit import fit_models
from inducta.perception.magnet import Magnet
from inducta.perception.models import CONTINUUM, MODELS, read_responses
from inducta.perception.plots import plot_matrices
from inducta.perception.productions import read_productions
from inducta.perception.reports import add_agreement
from inducta.report import COLOURS, Section, new_figure
from inducta.studies.claims import add_claims
from inducta.tables import read_table

MEANS, VARIANCE, SCALING_NOISE = (45.0, 352.0), 5873.0, 4443.0  # mels along the continuum, and mels squared
CONDITIONS = {"no_noise": (878.0, 76.0), "noise": (2129.0, 111.0)}  # noise variance and threshold
BOUNDARY = sum(MEANS) / 2


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    found = [_moving_the_stimulus(), _changing_the_noise(), _noise_experiment()]
    if path := datasets.find("hillenbrand1995.csv"):
        found.append(_vowels(path))
    if path := datasets.find("kleinschmidt_vot_identification.csv"):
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


def _moving_the_stimulus() -> Section:
    section = Section("Perceptual magnet: moving the stimulus")
    section.text(
        "A listener infers what was meant from a noisy sound, with the language's categories as the prior "
        "(Feldman, Griffiths & Morgan 2009). The full paper was not at hand: the means, variances and "
        "thresholds used here are recalled or second-hand, and unverified."
    )
    stimuli = np.array([40.0, 120.0, 200.0])
    cases = {f"Stimulus at {stimulus:.0f}": (stimulus, SCALING_NOISE) for stimulus in stimuli}
    pulls = stimuli - _one_category(section, "magnet-stimulus", cases)
    listener = _listener(SCALING_NOISE)
    section.figure("magnet-warping", listener.plot(CONTINUUM), "Two categories, and 13 evenly spaced sounds.")
    section.table("magnet-warping", listener.table(CONTINUUM), show=False)
    centre, boundary = listener.warping([MEANS[0], BOUNDARY])
    claims = [
        (
            "One category pulls farther sounds more.",
            f"by {_listed(pulls)} mels",
            (np.diff(pulls, prepend=0) > 0).all(),
        ),
        ("Space shrinks near a category's mean.", f"warping {centre:.2f}", centre < 1),
        ("Space stretches at the boundary.", f"warping {boundary:.2f}", boundary > 1),
    ]
    add_claims(section, "magnet-stimulus", claims)
    return section


def _changing_the_noise() -> Section:
    section = Section("Perceptual magnet: changing the noise")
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
        ("More noise pulls a sound farther.", f"by {_listed(pulls)} mels", (np.diff(pulls) > 0).all()),
        ("The effect is strongest in moderate noise.", peak, strength[[0, -1]].max() < strength.max() / 2),
    ]
    add_claims(section, "magnet-noise", claims)
    return section


def _noise_experiment() -> Section:
    section = Section("Perceptual magnet: the noise experiment")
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
    gaps = {name: p[0, 2] - p[5, 7] for name, p in same.items()}
    found = (
        "P(same) is higher for sounds 1 and 3 than for 6 and 8 by {no_noise:.2f}, and in noise by {noise:.2f}"
    )
    claims = [
        (
            "Sounds are confused more within a category than across the boundary.",
            found.format(**gaps),
            min(gaps.values()) > 0,
        ),
        (
            "Noise strengthens that effect.",
            f"by {gaps['noise'] - gaps['no_noise']:.2f}",
            gaps["noise"] > gaps["no_noise"],
        ),
    ]
    caption = ""
    if path := datasets.find("feldman2009_ax_greylevels_digitised.csv"):
        caption = "People's matrices are uncalibrated grey levels, model-digitised from the paper's figure."
        table = read_table(path)
        first, second = (table.numbers(name).astype(int) - 1 for name in ("stim_a", "stim_b"))
        for name, p in same.items():
            rows = ((table.text("source") == "human") & (table.text("condition") == name)).to_numpy()
            seen, darkness, label = np.zeros_like(p), table.numbers("darkness")[rows], name.replace("_", " ")
            seen[first[rows], second[rows]] = seen[second[rows], first[rows]] = darkness
            matrices[f"People, {label}"] = pd.DataFrame(seen, steps, steps)
            r = np.corrcoef(darkness, p[first[rows], second[rows]])[0, 1]
            claims.append((f"The model follows people's confusions with {label}.", f"r = {r:.3f}", r > 0.9))
    section.figure("magnet-same", plot_matrices(matrices, "P(same)"), caption)
    add_claims(section, "magnet-same", claims)
    return section


def _vowels(path: Path) -> Section:
    noise = CONDITIONS["no_noise"][0]
    tokens = read_productions(path, mels=True, votes="heard_")
    section = Section("Perceptual magnet: the vowels of American English")
    section.text(
        f"The categories are the means and covariances of F1 and F2 in {len(tokens.points):,} vowels that "
        f"Hillenbrand et al. (1995) recorded from men, women and children. The noise variance, {noise:g} "
        "mels squared, is assumed: productions do not reveal it."
    )
    listener, agreement = tokens.magnet(noise), tokens.agreement(noise)
    section.figure("magnet-vowels", listener.plot(), "Each ellipse holds half of its category.")
    add_agreement(section, agreement, "magnet-vowels-")
    richer = read_productions(path, ["f1", "f2", "f3", "f0", "dur"], mels=True, votes="heard_")
    plain, rich = agreement.summary, richer.agreement([noise] * 4 + [0]).summary
    shrunk = (listener.warping(listener.means) < 1).sum()
    accuracy = (
        f"listeners {plain['listener_accuracy']:.0%}, model {plain['model_accuracy']:.0%}; "
        f"{rich['model_accuracy']:.0%} with F3, pitch and duration too"
    )
    errors = f"r = {plain['correlation_of_errors']:.2f}; {rich['correlation_of_errors']:.2f} with those cues"
    claims = [
        (
            "Space shrinks at every vowel's mean.",
            f"at {shrunk} of {len(listener.names)}",
            shrunk == len(listener.names),
        ),
        ("The model's errors resemble the listeners'.", errors, plain["correlation_of_errors"] > 0.3),
        (
            "F1 and F2 are not all that listeners use.",
            accuracy,
            plain["model_accuracy"] < plain["listener_accuracy"] - 0.1,
        ),
    ]
    add_claims(section, "magnet-vowels", claims)
    return section


def _stops(path: Path, seed: int, jobs: int | None) -> Section:
    responses = read_responses(path)
    fit = fit_models([MODELS["magnet"]], responses, by="b_mean_vot", seed=seed, jobs=jobs)
    section = Section("Perceptual magnet: the /b/–/p/ boundary moves with the talker")
    section.text(
        f"Each of Dave Kleinschmidt's {len(fit.table)} listeners heard a talker whose /b/ had one of several "
        "mean voice onset times (VOT), and is fitted alone, over the whole session."
    )
    section.text(fit.notes[-1])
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
    section.figure("magnet-stops", figure)
    section.table("magnet-stops", medians.reset_index(), "Medians over listeners.")
    slope = np.polyfit(medians.index, medians["boundary"], 1)[0]
    claims = [
        (
            "The boundary follows the talker.",
            f"{_listed(medians['boundary'])} ms",
            medians["boundary"].is_monotonic_increasing,
        ),
        ("Listeners adapt only partly.", f"{slope:.2f} ms for each ms", 0 < slope < 1),
    ]
    add_claims(section, "magnet-stops", claims)
    return section
