"""A study's claims, each with what the run found."""

from collections.abc import Iterable

import pandas as pd

from inducta.report import Section


def add_claims(section: Section, name: str, claims: Iterable[tuple[str, str, object]]) -> None:
    """Show each claim, its finding and whether that bears it out, as the table `name`-claims."""
    table = pd.DataFrame(claims, columns=["claim", "found", "borne_out"]).astype({"borne_out": bool})
    section.table(f"{name}-claims", table)
