"""The first section of a replication, which counts its claims and names those that did not hold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from inducta.report import Section
from inducta.report.verdicts import NO, UNDECIDED, YES
from inducta.studies.claims import claims_in

_NAMED = 3  # claims in one caution
_TERMS = {
    "model-digitised": "read off a printed figure by an AI model, and not taken from the authors' own files",
    "r": "Pearson's correlation, which is 1 if two sets of values rise together in a straight line",
}


def overview(studies: Mapping[str, Sequence[Section]]) -> Section:
    """`studies` holds each study's sections under its title."""
    claims = pd.concat(claims_in(sections).assign(study=title) for title, sections in studies.items())
    counts = pd.crosstab(claims["study"], claims["verdict"])
    counts = counts.reindex(index=list(studies), columns=[YES, UNDECIDED, NO], fill_value=0)
    held, undecided, failed = counts.sum()
    section = Section("The claims at a glance", terms=dict(_TERMS))
    section.finding(
        f"Of {len(claims)} claims, this run bears out {held}, leaves {undecided} undecided and contradicts "
        f"{failed}."
    )
    caption = (
        "Each study's claims by their verdict. Every claim stands with its threshold in its own section."
    )
    section.table("verdict-counts", counts.rename_axis(index="study", columns=None).reset_index(), caption)
    for verdict, opening in (
        (NO, "This run contradicts"),
        (UNDECIDED, "This run is too uncertain to settle"),
    ):
        texts = claims.loc[claims["verdict"] == verdict, "claim"].tolist()
        if texts:
            named = " ".join(f"“{text}”" for text in texts[:_NAMED])
            more = f" and {len(texts) - _NAMED} more." if len(texts) > _NAMED else ""
            section.caution(f"{opening}: {named}{more}")
    section.table("verdicts", claims[["study", *claims.columns[:-1]]], "Every claim.", show=False)
    return section
