"""What was read from a user's files, and what was assumed or left out on the way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from inducta.errors import listing

#: The column by which a trial table finds its record and task. It is no data, and is never written.
KEY_COLUMN = "inducta_key"
#: What messages call a table in memory, where they would name a file.
IN_MEMORY = "The table"


@dataclass(frozen=True)
class Finding:
    """One thing that was assumed or left out.

    Attributes
    ----------
    kind
        "assumed", "left out", or "warning" for something in the data that deserves a second look.
    text
        The finding as a sentence.
    topic
        A word for programs to go by, such as "order" or "strays".
    count
        How many rows, files or people it concerns, where that can be counted.
    """

    kind: Literal["assumed", "left out", "warning"]
    text: str
    topic: str = ""
    count: int | None = None


@dataclass(frozen=True, eq=False)
class Record:
    """How a table was read.

    Attributes
    ----------
    files
        The files and sheets that gave rows.
    roles
        For each role, the columns that played it: several if the files differ.
    people
        A line for each person.
    findings
        All that was assumed or left out.
    options
        The reading options that were given.
    outcome_range
        The lowest and highest outcome, if they were given.
    features
        The features of stimuli or options, indexed by label, if they were given.

    Examples
    --------
    >>> Record().assuming("Times are in seconds.").notes
    ['Times are in seconds.']
    """

    files: tuple[str, ...] = ()
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    people: pd.DataFrame = field(default_factory=pd.DataFrame)
    findings: tuple[Finding, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    outcome_range: tuple[float, float] | None = None
    features: pd.DataFrame | None = None

    @property
    def notes(self) -> list[str]:
        """The findings as sentences."""
        return [f"Warning: {each.text}" if each.kind == "warning" else each.text for each in self.findings]

    def source(self, most: int) -> str:
        """Where the data are from, in words that name at `most` so many files."""
        return listing(["a table in memory" if file == IN_MEMORY else file for file in self.files], most)

    def assuming(self, *sentences: str) -> Record:
        """A copy with further assumptions."""
        return self.finding(Finding("assumed", sentence) for sentence in sentences)

    def finding(self, findings: Iterable[Finding]) -> Record:
        """A copy with further findings, each of which stands once."""
        return replace(self, findings=tuple(dict.fromkeys((*self.findings, *findings))))

    def to_dict(self) -> dict[str, Any]:
        """The record in the types of JSON."""
        return {
            "files": list(self.files),
            "roles": {role: list(columns) for role, columns in self.roles.items()},
            "people": _columns(self.people),
            "findings": [asdict(finding) for finding in self.findings],
            "options": dict(self.options),
            "outcome_range": list(self.outcome_range) if self.outcome_range else None,
            "features": None if self.features is None else _columns(self.features.reset_index(names="label")),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Record:
        """The record that `to_dict` described."""
        limits, features = stored["outcome_range"], stored["features"]
        return cls(
            files=tuple(stored["files"]),
            roles={role: tuple(columns) for role, columns in stored["roles"].items()},
            people=pd.DataFrame(stored["people"]),
            findings=tuple(Finding(**finding) for finding in stored["findings"]),
            options=stored["options"],
            outcome_range=(limits[0], limits[1]) if limits else None,
            features=None if features is None else pd.DataFrame(features).set_index("label"),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.to_dict() == other.to_dict()


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {
        str(name): column.astype(object).where(column.notna(), None).tolist()
        for name, column in table.items()
    }
