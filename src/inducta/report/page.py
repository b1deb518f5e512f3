"""What a report holds, and how it becomes files."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from inducta import __version__, progress
from inducta.files import PathLike, replacing_in
from inducta.tables import write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROWS_SHOWN = 40


@dataclass(frozen=True)
class Part:
    """A paragraph, warning, figure or table. One with a `name` is also written as a file."""

    kind: str
    text: str
    name: str = ""
    content: Any = None


@dataclass
class Section:
    """A heading and what stands under it. Every string is plain text, never markup."""

    title: str
    parts: list[Part] = field(default_factory=list)

    def text(self, text: str) -> None:
        self.parts.append(Part("text", text))

    def warning(self, text: str) -> None:
        self.parts.append(Part("warning", text))

    def figure(self, name: str, figure: Figure, caption: str = "") -> None:
        """Show a figure, and write it as `name`.svg."""
        self.parts.append(Part("figure", caption, name, figure))

    def table(self, name: str, table: pd.DataFrame, caption: str = "", *, show: bool = True) -> None:
        """Show a table's first rows, and write it whole as `name`.csv unless the name is empty."""
        self.parts.append(Part("table" if show else "file", caption, name, table))


@dataclass
class Report:
    """A titled list of sections, with the settings (the seed among them) that produced it.

    In a folder it replaces only a report of the same `kind`, which is the title unless it is given.
    """

    title: str
    settings: Mapping[str, object] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    kind: str = ""

    def section(self, title: str) -> Section:
        self.sections.append(Section(title))
        return self.sections[-1]

    def _named(self, *kinds: str) -> Iterator[tuple[str, Any]]:
        for section in self.sections:
            yield from (
                (part.name, part.content) for part in section.parts if part.kind in kinds and part.name
            )

    @property
    def figures(self) -> dict[str, Figure]:
        return dict(self._named("figure"))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return dict(self._named("table", "file"))

    def write(self, folder: PathLike) -> Path:
        """Write report.html, the figures and the tables into `folder`; return the page's path."""
        drawings = self._drawings()
        with replacing_in(folder, self.kind or self.title) as scratch:
            for name, svg in drawings.items():
                (scratch / f"{name}.svg").write_bytes(svg)
            for name, table in self.tables.items():
                write_table(table, scratch / f"{name}.csv")
            (scratch / "report.html").write_text(self._render("page.html", drawings), encoding="utf-8")
        return Path(folder) / "report.html"

    def _repr_html_(self) -> str:
        return self._render("body.html", self._drawings())

    def _drawings(self) -> dict[str, bytes]:
        drawings = {}
        with progress.bar("Drawing figures", len(self.figures)) as advance:
            for name, figure in self.figures.items():
                svg = BytesIO()
                figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
                drawings[name] = svg.getvalue()
                advance(1)
        return drawings

    def _render(self, template: str, drawings: Mapping[str, bytes]) -> str:
        from jinja2 import Environment, PackageLoader

        environment = Environment(
            loader=PackageLoader("inducta.report", "templates"), autoescape=True, trim_blocks=True
        )
        environment.filters["cell"] = _cell
        pictures = {name: b64encode(svg).decode() for name, svg in drawings.items()}
        return environment.get_template(template).render(
            report=self, pictures=pictures, version=__version__, rows_shown=ROWS_SHOWN
        )


def _cell(value: Any) -> str:
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        return f"{number:.1f}".removesuffix(".0") if 100 <= abs(number) < 1e9 else f"{number:.3g}"
    return str(value)
