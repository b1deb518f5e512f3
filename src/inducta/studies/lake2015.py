"""Lake, Salakhutdinov & Tenenbaum (2015), Bayesian Program Learning, with which the lecture ends.

Everything but the benchmark runs on characters that the model itself drew, and so needs no data.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from inducta import datasets
from inducta.characters.classification import Classifier, benchmark
from inducta.characters.classification.hausdorff import distances
from inducta.characters.generation.drawings import Drawings
from inducta.characters.generation.examples import generate
from inducta.characters.generation.inventing import invent
from inducta.characters.model.library import LESIONS
from inducta.characters.parsing.agreement import agreement, random_strokes
from inducta.characters.parsing.parses import parse, plot_program
from inducta.report import Section, new_figure
from inducta.studies.claims import add_claims

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WAYS = 20
MODELS = {"whole model": None, **{f"no {lesion}": lesion for lesion in LESIONS}}


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    """`runs` is the number of new examples of each of the 20 characters, up to 50."""
    characters = invent(count=WAYS, seed=seed, jobs=jobs)
    found = [
        _inventing(characters, seed, jobs),
        _parsing(characters, seed),
        _drawing(characters, seed),
        _classifying(characters, min(runs or 5, 50), seed, jobs),
    ]
    if datasets.at_hand("all_runs.zip"):
        found.append(benchmark("official", seed=seed, jobs=jobs).section())
    return found


def _rows(rows: dict[str, np.ndarray]) -> Figure:
    """Labelled rows of images."""
    figure, axes = new_figure(len(rows), 1, (9.5, 0.2 + 0.9 * len(rows)), squeeze=False)
    for panel, (label, images) in zip(axes[:, 0], rows.items(), strict=True):
        panel.imshow(np.hstack(list(images)), cmap="Greys", interpolation="none")
        panel.set(xticks=[], yticks=[])
        panel.set_ylabel(label, rotation=0, ha="right", va="center", fontsize=9)
        panel.spines[:].set_visible(False)
    return figure


def _inventing(characters: Drawings, seed: int, jobs: int | None) -> Section:
    section = Section("Bayesian Program Learning: new characters")
    section.text(
        "A character is a small program: strokes made of sub-strokes from a shared library, and relations "
        "that say where each stroke begins. The library was learned from people's pen movements in Omniglot. "
        "The model invented every character in this section and the next three, and no people judged them."
    )
    alphabets = {"A": characters.images[:10], "B": characters.images[10:]}
    made = {name: invent(images, 15, seed=seed, jobs=jobs).images for name, images in alphabets.items()}
    rows = {
        label: images[:10]
        for name in alphabets
        for label, images in ((f"alphabet {name}", alphabets[name]), (f"more like {name}", made[name]))
    }
    caption = "Two sets of characters from the prior, and more that reuse the parts of each."
    section.figure("bpl-invented", _rows(rows), caption)
    nearest = distances(np.concatenate(list(made.values())), characters.images).argmin(axis=1)
    own = float(np.mean(nearest // 10 == np.repeat([0, 1], 15)))
    claim = "Characters invented for an alphabet resemble it more than another alphabet."
    add_claims(section, "bpl-invented", [(claim, f"{own:.0%} of 30 lie nearest to their own", own > 0.5)])
    return section


def _parsing(characters: Drawings, seed: int) -> Section:
    section = Section("From ink back to strokes")
    parsed = [parse(ink, seed=seed) for ink in characters.images]
    figure, axes = new_figure(2, 5, (9.5, 4))
    for panel, parses in zip(axes.flat, parsed, strict=False):
        plot_program(panel, parses[0].program, parses.ink)
    section.figure(
        "bpl-parses", figure, "The best parse of each image. Numbers mark where the strokes begin."
    )
    rng = np.random.default_rng(seed)
    guesses = {
        "best parse": [[parses[0].program.strokes()] for parses in parsed],
        "random walk": [[random_strokes(ink, rng) for _ in range(10)] for ink in characters.images],
    }
    table = pd.DataFrame(
        {"method": method, **agreement(guess, truth)}
        for method, each in guesses.items()
        for tries, truth in zip(each, characters.strokes, strict=True)
        for guess in tries
    )
    means = table.groupby("method").mean()
    section.table("bpl-parses", means.reset_index(), "Agreement with the strokes that drew the images.")
    best, walk = means[["direction", "order"]].mean(axis=1)
    claim = "Parses recover the pen's direction and order better than a random walk over the ink."
    add_claims(section, "bpl-parses", [(claim, f"{best:.0%} against {walk:.0%}", best > walk)])
    return section


def _drawing(characters: Drawings, seed: int) -> Section:
    section = Section("Write nine more")
    section.text("From one image, the model draws new examples: whole, and with each of the paper's lesions.")
    for number, i in enumerate(np.argsort(list(map(len, characters.strokes)), kind="stable")[[12, 17]], 1):
        ink = characters.images[i]
        rows = {
            model: np.array([ink, *generate(ink, lesion=lesion, seed=seed).images])
            for model, lesion in MODELS.items()
        }
        section.figure(
            f"bpl-examples-{number}", _rows(rows), "One image, on the left, and nine new examples."
        )
    return section


def _classifying(characters: Drawings, runs: int, seed: int, jobs: int | None) -> Section:
    """Within an alphabet, as in the paper: its characters share parts, and are easy to confuse."""
    section = Section("Classifying from one example")
    alphabet = invent(characters.images[:3], WAYS, seed=seed, jobs=jobs).images
    drawn = np.array([generate(ink, runs + 1, seed=seed + i).images for i, ink in enumerate(alphabet)])
    shown, tests, answers = drawn[:, 0], np.concatenate(drawn[:, 1:]), np.repeat(np.arange(WAYS), runs)
    caption = "Half of an invented alphabet, as two simulated writers drew it."
    section.figure("bpl-episode", _rows({"examples": shown[:10], "to classify": drawn[:10, 1]}), caption)
    examples = {str(i): ink for i, ink in enumerate(shown)}
    wrong = {}
    for model, lesion in MODELS.items():
        classifier = Classifier(examples, method="generative", lesion=lesion, seed=seed, jobs=jobs)
        wrong[model] = classifier.probabilities(tests).argmax(axis=1) != answers
    wrong["Hausdorff distance"] = distances(tests, shown).argmin(axis=1) != answers
    table = pd.DataFrame({"classifier": list(wrong), "error": [100 * each.mean() for each in wrong.values()]})
    section.table("bpl-errors", table, f"Per cent errors on {len(answers)} new examples, 20-way.")
    section.text(
        "The model's own examples are easier than people's, and may not tell the lesions apart. For that, "
        "run the benchmark on Omniglot with each lesion."
    )

    def versus(claim: str, rival: str) -> tuple[str, str, bool]:
        """Borne out if the trials on which the two differ favour the whole model, by a sign test."""
        ours, theirs = wrong["whole model"], wrong[rival]
        p = special.bdtr(np.sum(ours & ~theirs), np.sum(ours != theirs), 0.5)
        return claim, f"{ours.mean():.1%} errors against {theirs.mean():.1%} (p = {p:.2g})", p < 0.05

    claims = [
        versus("Programs classify from one example better than ink distance does.", "Hausdorff distance")
    ]
    claims += [versus(f"Classification is worse without {lesion}.", f"no {lesion}") for lesion in LESIONS]
    add_claims(section, "bpl-one-shot", claims)
    return section
