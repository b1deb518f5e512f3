"""The report on categories estimated from productions."""

import numpy as np
from numpy.typing import ArrayLike

from inducta.perception.plots import plot_matrices
from inducta.perception.productions import Agreement, Productions
from inducta.report import Report, Section


def productions_report(productions: Productions, noise: ArrayLike, weighted: bool) -> Report:
    magnet = productions.magnet(noise, weighted=weighted)
    settings = {"noise variance": np.squeeze(noise).tolist(), "priors": "by count" if weighted else "equal"}
    report = Report("Categories from productions", settings)
    section = report.section("The perceptual space")
    for note in productions.notes:
        section.text(note)
    section.text("Productions do not reveal the noise variance: the warping below rests on the value given.")
    caption = "Each ellipse holds half of its category." if len(magnet.dimensions) > 1 else ""
    section.figure("space", magnet.plot(), caption)
    section.table("categories", magnet.categories, "The tokens' means and covariances.")
    tokens = magnet.table(productions.points)
    tokens.insert(0, "category", productions.category.to_numpy())
    tokens.insert(0, "row", productions.points.index)
    section.table("tokens", tokens, "How each token is perceived.", show=False)
    if productions.votes is not None:
        add_agreement(report.section("Listeners"), productions.agreement(noise, weighted=weighted))
    return report


def add_agreement(section: Section, agreement: Agreement, prefix: str = "") -> None:
    section.text("The model identifies each token with categories estimated without that token's talker.")
    caption = "The correlation of errors is over the confusion matrices without their diagonals."
    section.table(f"{prefix}agreement", agreement.summary.reset_index(), caption)
    confusions = agreement.confusions
    matrices = {
        name.capitalize(): confusions.pivot(index="meant", columns="heard", values=name) ** 0.5
        for name in ("listeners", "model")
    }
    caption = "What each category is heard as. The square root makes rare errors visible."
    section.figure(f"{prefix}confusions", plot_matrices(matrices, "√ share"), caption)
    section.table(f"{prefix}confusions", confusions, show=False)
