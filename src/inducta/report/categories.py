"""An axis of categories."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import TextWrapper
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def label_categories(axes: Axes, names: Sequence[object]) -> None:
    """Put the names under places 0, 1, ... of the x axis: wrapped if they are few, and else slanted."""
    labels = [str(name)[:40] for name in names]
    if len(labels) > 6:
        axes.set_xticks(range(len(labels)), labels, rotation=60, ha="right", fontsize=8)
    else:
        wrap = TextWrapper(12 if len(labels) <= 4 else 10, break_long_words=False).fill
        wrapped = [",\n".join(map(wrap, label.split(", "))) for label in labels]
        axes.set_xticks(range(len(labels)), wrapped, fontsize=8.5)
    axes.set_xlim(-0.6, len(labels) - 0.4)
