"""From a report to its page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from inducta import __version__, progress
from inducta.repeat import Script
from inducta.report.grids import ROWS_SHOWN, pieces, width_of
from inducta.report.narrow import WIDTH, narrowed
from inducta.report.terms import Glossary

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.figure import Figure


class Drawing(NamedTuple):
    """A figure as SVG: as it was made, and for a phone if that is too wide."""

    wide: bytes
    narrow: bytes | None


def draw(figures: Mapping[str, Figure], narrow: bool = True) -> dict[str, Drawing]:
    drawings = {}
    with progress.bar("Drawing figures", len(figures)) as advance:
        for name, figure in figures.items():
            drawings[name] = Drawing(_svg(figure), None)
            if narrow and figure.get_figwidth() > WIDTH:
                with narrowed(figure):
                    drawings[name] = Drawing(drawings[name].wide, _svg(figure))
            advance(1)
    return drawings


def _svg(figure: Figure) -> bytes:
    svg = BytesIO()
    figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
    return svg.getvalue()


def render(report: Any, drawings: Mapping[str, Drawing], script: Script, written: bool) -> str:
    """The HTML of a `Report`: a whole page with links if it is `written`, and else a notebook's cell."""
    numbered = list(enumerate(report.sections, start=1))
    terms = {term: meaning for section in report.sections for term, meaning in section.terms.items()}

    def gathered(kind: str) -> list[tuple[int, str]]:
        return [(n, part.text) for n, section in numbered for part in section.parts if part.kind == kind]

    template = _environment().get_template("page.html" if written else "body.html")
    return template.render(
        report=report,
        chapters=[(name, list(own)) for name, own in groupby(numbered, lambda pair: pair[1].chapter)],
        findings=gathered("finding"),
        cautions=gathered("caution"),
        glossary=Glossary({**report.terms, **terms}),
        drawings=drawings,
        script=script,
        written=written,
        version=__version__,
    )


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("inducta.report", "templates"), autoescape=True, trim_blocks=True
    )
    environment.filters["embedded"] = lambda svg: "data:image/svg+xml;base64," + b64encode(svg).decode()
    environment.globals.update(rows_shown=ROWS_SHOWN, pieces=pieces, width_of=width_of)
    return environment
