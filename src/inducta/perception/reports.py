"""The sections of the report on categories estimated from productions."""

import numpy as np
import pandas as pd

from inducta.errors import listing
from inducta.perception.agreement import Agreement
from inducta.perception.magnet import Magnet
from inducta.perception.plots import plot_matrices
from inducta.report import Section, intervals
from inducta.report.verdicts import judge

FEW_TOKENS = 20  # From so many, a variance has a standard error of a third of itself.
AS_ACCURATE = 0.05  # the most by which a model may fall short of listeners and still count as accurate
TERMS = {
    "token": "one recording of one category",
    "percept": "the listener's best guess at the sound that was meant",
    "warping": "how far the percept moves for each step of the sound. Below 1, neighbouring sounds seem more "
    "alike than they are; above 1, more different",
    "noise variance": "how far a sound is blurred between the talker and the listener, in squared units",
    "mel": "a unit of pitch, 1000 log₂(1 + hertz / 1000)",
}


def space_section(magnet: Magnet, points: pd.DataFrame, category: pd.Series) -> Section:
    """`points` and `category` are the tokens' measurements and categories."""
    section = Section("The perceptual space", terms=dict(TERMS))
    at_means = _warping_at_means(magnet)
    section.finding(
        f"Perceptual space shrinks at the means of {np.sum(at_means < 1)} of the {len(at_means)} categories. "
        f"The median warping there is {np.median(at_means):.2f}."
    )
    halved, doubled = (np.median(_warping_at_means(magnet, factor)) for factor in (0.5, 2))
    section.caution(
        "The noise variance is assumed, since recordings do not reveal it. With half of it that median would "
        f"be {halved:.2f}, and with twice as much, {doubled:.2f}."
    )
    counts = category.value_counts()
    if few := counts.index[counts < FEW_TOKENS].tolist():
        section.caution(
            f"These categories have fewer than {FEW_TOKENS} tokens, so their spread is poorly known: "
            f"{listing(few, 10)}."
        )
    section.figure("space", magnet.plot(), _caption(magnet.dimensions))
    categories = magnet.categories.assign(tokens=counts[magnet.names].to_numpy(), warping=at_means)
    section.table(
        "categories", categories, "Each category's mean and covariance, and the warping at its mean."
    )
    tokens = magnet.table(points)
    tokens.insert(0, "category", category.to_numpy())
    tokens.insert(0, "row", points.index)
    section.table("tokens", tokens, "How each token is perceived.", show=False)
    return section


def _warping_at_means(magnet: Magnet, noise_factor: float = 1) -> np.ndarray:
    listener = Magnet(magnet.means, magnet.variances, noise_factor * magnet.noise, magnet.priors)
    return np.ravel(listener.warping(magnet.means))


def _caption(dimensions: list[str]) -> str:
    if len(dimensions) == 1:
        return "How each sound is identified, how space is warped, and where each sound is perceived."
    alone = f" Only {dimensions[0]} and {dimensions[1]} are used here." if len(dimensions) > 2 else ""
    return f"The categories, each ellipse holding half of one, and an even grid as it is perceived.{alone}"


def listeners_section(agreement: Agreement, talker: pd.Series) -> Section:
    section = Section("Listeners")
    summary = agreement.summary
    section.finding(
        f"The model identifies {summary['model_accuracy']:.0%} of the tokens rightly, and listeners "
        f"{summary['listener_accuracy']:.0%}."
    )
    # With one talker there is nothing to generalise over but the tokens.
    several = talker.nunique() > 1
    shortfall = agreement.shortfall.groupby(talker).mean() if several else agreement.shortfall
    verdict = judge(
        "The model identifies tokens about as well as listeners, or better.",
        shortfall.mean(),
        intervals.of_mean(shortfall),
        below=AS_ACCURATE,
        what="listeners' lead",
        style=".0%",
    )
    section.verdicts("verdicts", [verdict], f"The interval is over {'talkers' if several else 'tokens'}.")
    if verdict.holds is False:
        section.caution("Listeners are clearly more accurate than the model, so they use cues that it lacks.")
    add_agreement(section, agreement)
    return section


def add_agreement(section: Section, agreement: Agreement, prefix: str = "") -> None:
    section.text("The model identifies each token with categories estimated without that token's talker.")
    caption = (
        "Shares of tokens identified rightly, or as most listeners did; and correlations between the model's "
        "probabilities and listeners' votes, for each token and for each kind of error."
    )
    section.table(f"{prefix}agreement", agreement.summary.reset_index(), caption)
    confusions = agreement.confusions
    matrices = {
        name.capitalize(): confusions.pivot(index="meant", columns="heard", values=name) ** 0.5
        for name in ("listeners", "model")
    }
    caption = "What each category is heard as. The square root makes rare errors visible."
    section.figure(f"{prefix}confusions", plot_matrices(matrices, "√ share"), caption)
    section.table(f"{prefix}confusions", confusions, "The shares in that figure.", show=False)
