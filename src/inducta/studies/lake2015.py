"""Lake, Salakhutdinov & Tenenbaum (2015), Bayesian Program Learning, with which the lecture ends.

Everything but the benchmark runs on characters that the model itself drew, and so needs no data.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import stats

from inducta import datasets
from inducta.characters.classification import Classifier, benchmark
from inducta.characters.classification.hausdorff import distances
from inducta.characters.generation.drawings import Drawings
from inducta.characters.generation.examples import generate
from inducta.characters.generation.inventing import invent
from inducta.characters.model.library import LESIONS
from inducta.characters.parsing.agreement import agreement, random_strokes
from inducta.characters.parsing.parses import parse, plot_program
from inducta.report import Section, intervals, new_figure
from inducta.report.verdicts import Verdict
from inducta.studies.claims import add_claims, estimated, tested

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WAYS = 20
MODELS = {"whole model": None, **{f"no {lesion}": lesion for lesion in LESIONS}}

#: The files of real data, each of which adds to the report if it is at hand.
OFFICIAL_RUNS = "all_runs.zip"
DATA = (OFFICIAL_RUNS,)


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    """`runs` is the number of new examples of each of the 20 characters, up to 50."""
    characters = invent(count=WAYS, seed=seed, jobs=jobs)
    found = [
        _inventing(characters, seed, jobs),
        _parsing(characters, seed),
        _drawing(characters, seed),
        _classifying(characters, min(runs or 5, 50), seed, jobs),
    ]
    if datasets.at_hand(OFFICIAL_RUNS):
        found.append(benchmark("official", seed=seed, jobs=jobs).section())
    return found


def _rows(rows: dict[str, np.ndarray]) -> Figure:
    """Labelled rows of images."""
    figure, axes = new_figure(len(rows), 1, (8, 0.2 + 1.05 * len(rows)), squeeze=False)
    for panel, (label, images) in zip(axes[:, 0], rows.items(), strict=True):
        panel.imshow(np.hstack(list(images)), cmap="Greys", interpolation="none")
        panel.set(xticks=[], yticks=[])
        panel.set_title(label, loc="left", fontsize=9, pad=2)
        panel.spines[:].set_visible(False)
    return figure


def _inventing(characters: Drawings, seed: int, jobs: int | None) -> Section:
    section = Section("New characters")
    section.text(
        "A character is a small program: strokes made of sub-strokes from a shared library, and relations "
        "that say where each stroke begins. The library was learned from people's pen movements in Omniglot, "
        "a collection of handwritten letters from 50 alphabets."
    )
    section.caution(
        "Bayesian Program Learning is tested on characters that it invented, and no people judged them. "
        "Only a section on Omniglot's runs, if there is one, tests it on people's handwriting."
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
    own = int(np.sum(nearest // 10 == np.repeat([0, 1], 15)))
    claim = estimated(
        "Characters invented for an alphabet resemble it more than another alphabet.",
        f"{own / len(nearest):.0%} lie nearest to their own",
        intervals.of_share(own, len(nearest)),
        f"over {len(nearest)} characters",
        above=0.5,
        style=".0%",
    )
    add_claims(section, "bpl-invented", [claim])
    return section


def _parsing(characters: Drawings, seed: int) -> Section:
    section = Section("From ink back to strokes")
    section.text(
        "A parse is a program that could have drawn an image. It is compared with the strokes that did: in "
        "their number, in the share of the path that both travel in the same direction, and in the share of "
        "pairs of points that both reach in the same order. A random walk over the ink is the baseline."
    )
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
        {"method": method, "character": character, **agreement(guess, characters.strokes[character])}
        for method, each in guesses.items()
        for character, tries in enumerate(each)
        for guess in tries
    )
    means = table.drop(columns="character").groupby("method", as_index=False).mean()
    section.table("bpl-parses", means, "Agreement with the strokes that drew the images.")
    scores = table.groupby(["method", "character"])[["direction", "order"]].mean().mean(axis=1)
    best, walk = scores["best parse"], scores["random walk"]
    claim = estimated(
        "Parses recover the pen's direction and order better than a random walk over the ink.",
        f"{best.mean():.0%} against {walk.mean():.0%}",
        intervals.of_mean(best - walk),
        f"for the difference, over {len(best)} characters",
        above=0,
        style=".0%",
    )
    add_claims(section, "bpl-parses", [claim])
    return section


def _drawing(characters: Drawings, seed: int) -> Section:
    section = Section("Write nine more")
    section.text(
        "From one image, the model draws new examples: whole, and with each of the paper's lesions. A lesion "
        "takes one ingredient away. Without learning-to-learn, the model knows nothing of how people wrote "
        "other alphabets. Without compositionality, a character is one unbroken stroke with no shared parts."
    )
    by_strokes = np.argsort([len(strokes) for strokes in characters.strokes], kind="stable")
    for number, i in enumerate(by_strokes[[12, 17]], 1):  # one of middling complexity, and one of more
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
    section.text(
        f"Each new drawing is matched to one of {WAYS} characters, from a single example of each. The "
        "baseline, the Hausdorff distance, measures only how far the ink of one lies from that of the other."
    )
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
        "This alphabet is built from the parts of only three characters, and the model drew every example. "
        "So these errors cannot be compared with those on Omniglot, where the lesions are better judged."
    )
    rivals = {"Programs classify from one example better than ink distance does.": "Hausdorff distance"}
    rivals |= {f"Classification is worse without {lesion}.": f"no {lesion}" for lesion in LESIONS}
    claims = [_fewer_errors(claim, wrong["whole model"], wrong[rival]) for claim, rival in rivals.items()]
    add_claims(section, "bpl-one-shot", claims)
    section.finding(
        f"From one example of each of {WAYS} invented characters, Bayesian Program Learning misclassifies "
        f"{wrong['whole model'].mean():.0%} of new drawings, and a plain comparison of the ink "
        f"{wrong['Hausdorff distance'].mean():.0%}."
    )
    return section


def _fewer_errors(claim: str, ours: np.ndarray, theirs: np.ndarray) -> Verdict:
    """A sign test over characters, since the trials of one character share its example."""
    saved = theirs.reshape(WAYS, -1).sum(axis=1) - ours.reshape(WAYS, -1).sum(axis=1)
    better, worse = int(np.sum(saved > 0)), int(np.sum(saved < 0))
    p = stats.binomtest(better, better + worse).pvalue if better + worse else 1.0
    found = f"the whole model makes {ours.mean():.1%} errors, against {theirs.mean():.1%}"
    return tested(claim, found, p, f"by a sign test over {WAYS} characters", as_claimed=better > worse)
