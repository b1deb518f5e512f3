"""How a model describes itself in the methods of a report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Description:
    """A model in words and equations, as a paper would give it.

    Attributes
    ----------
    text
        A few sentences that say what the model assumes, define the equations' symbols and cite its source,
        as in "(Rescorla & Wagner, 1972)".
    equations
        One a line, in plain Unicode. Parameters go by their own names, as the tables show them.
    references
        The full reference of each work that the text cites.

    Examples
    --------
    >>> learning = Description("Values follow the delta rule.", ["Q(a) ← Q(a) + alpha · (r − Q(a))"])
    >>> (learning + Description("Choice is by softmax.")).text
    'Values follow the delta rule. Choice is by softmax.'
    """

    text: str = ""
    equations: Sequence[str] = ()
    references: Sequence[str] = ()

    def __add__(self, other: Description) -> Description:
        return Description(
            f"{self.text} {other.text}".strip(),
            (*self.equations, *other.equations),
            tuple(dict.fromkeys((*self.references, *other.references))),
        )
