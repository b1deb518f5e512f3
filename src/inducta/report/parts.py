"""One thing that stands in a section."""

from dataclasses import dataclass
from typing import Any

_ENDINGS = {"figure": ".svg", "file": ""}


@dataclass(frozen=True)
class Part:
    """A paragraph, figure, table or the like. One with a `name` is also written as a file."""

    kind: str
    text: str
    name: str = ""
    content: Any = None

    @property
    def file(self) -> str:
        return self.name and self.name + _ENDINGS.get(self.kind, ".csv")

    @property
    def words(self) -> str:
        """All that a reader sees of it in which a term may need defining."""
        if self.kind == "table":
            return " | ".join([self.text, *map(str, self.content.columns)])
        if self.kind == "verdicts":
            return " | ".join([self.text, *self.content.to_numpy().ravel()])
        return self.text
