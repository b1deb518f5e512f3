"""What a report holds, and how it becomes files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from inducta.files import PathLike, replacing_in
from inducta.repeat import Command, Script, typed_command
from inducta.report.parts import Part
from inducta.report.rendering import draw, render
from inducta.report.verdicts import Verdict, verdict_table
from inducta.tables import write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Section:
    """A heading and what stands under it. Every string is plain text, never markup.

    Sections that follow each other with the same `chapter` stand under that heading, in the contents too.
    """

    title: str
    parts: list[Part] = field(default_factory=list)
    chapter: str = ""
    terms: dict[str, str] = field(default_factory=dict)

    def text(self, text: str) -> None:
        self.parts.append(Part("text", text))

    def finding(self, text: str) -> None:
        """A sentence for the report's opening, under "What was found", where it links to this section."""
        self.parts.append(Part("finding", text))

    def caution(self, text: str) -> None:
        """A reason for distrust. It stands here, and in the report's opening."""
        self.parts.append(Part("caution", text))

    def warning(self, text: str) -> None:
        """A lesser caution, which stands only here."""
        self.parts.append(Part("warning", text))

    def equations(self, lines: Iterable[str], text: str = "") -> None:
        """Equations, one a line, after the paragraph that introduces them."""
        self.parts.append(Part("equations", text, content=list(lines)))

    def references(self, works: Iterable[str]) -> None:
        self.parts.append(Part("references", "", content=list(works)))

    def define(self, term: str, meaning: str) -> None:
        """Explain a term wherever the report first uses it: in a sentence, caption, verdict or heading."""
        self.terms[term] = meaning

    def figure(self, name: str, figure: Figure, caption: str = "") -> None:
        """Show a figure, and write it as `name`.svg."""
        self.parts.append(Part("figure", caption, name, figure))

    def table(self, name: str, table: pd.DataFrame, caption: str = "", *, show: bool = True) -> None:
        """Show a table's first rows, and write it whole as `name`.csv unless the name is empty."""
        self.parts.append(Part("table" if show else "link", caption, name, table))

    def verdicts(self, name: str, verdicts: Iterable[Verdict], caption: str = "") -> None:
        """Show verdicts, and write them as `name`.csv unless the name is empty."""
        self.parts.append(Part("verdicts", caption, name, verdict_table(verdicts)))

    def file(self, name: str, contents: Callable[[], bytes], caption: str) -> None:
        """Link to any other file, which is made only when the report is written."""
        self.parts.append(Part("file", caption, name, contents))


@dataclass
class Report:
    """A titled list of sections. The page opens with their findings and cautions.

    Attributes
    ----------
    settings
        What produced it: the task, the options and the seed.
    kind
        In a folder it replaces only a report of the same kind, which is the title unless it is given.
    about
        A sentence under the title that names the data, and counts them.
    command
        What repeats it: by default the shell command that is running. See `inducta.repeat.repeating`.
    terms
        Definitions, as `Section.define` gives them.
    """

    title: str
    settings: Mapping[str, object] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    kind: str = ""
    about: str = ""
    command: Command | None = field(default_factory=typed_command)
    terms: Mapping[str, str] = field(default_factory=dict)

    def section(self, title: str, chapter: str = "") -> Section:
        self.sections.append(Section(title, chapter=chapter))
        return self.sections[-1]

    def _parts(self, *kinds: str) -> Iterator[Part]:
        return (part for section in self.sections for part in section.parts if part.kind in kinds)

    def _named(self, *kinds: str) -> dict[str, Any]:
        return {part.name: part.content for part in self._parts(*kinds) if part.name}

    @property
    def findings(self) -> list[str]:
        return [part.text for part in self._parts("finding")]

    @property
    def cautions(self) -> list[str]:
        return [part.text for part in self._parts("caution")]

    @property
    def figures(self) -> dict[str, Figure]:
        return self._named("figure")

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self._named("table", "link", "verdicts")

    def write(self, folder: PathLike) -> Path:
        """Write report.html, the figures and the tables into `folder`; return the page's path."""
        script = self.command.script(Path(folder)) if self.command else Script()
        drawings = draw(self.figures)
        with replacing_in(folder, self.kind or self.title) as scratch:
            for name, drawing in drawings.items():
                (scratch / f"{name}.svg").write_bytes(drawing.wide)
            for name, table in self.tables.items():
                write_table(table, scratch / f"{name}.csv")
            for name, contents in self._named("file").items():
                (scratch / name).write_bytes(contents())
            page = render(self, drawings, script, written=True)
            (scratch / "report.html").write_text(page, encoding="utf-8", errors="backslashreplace")
        return Path(folder) / "report.html"

    def _repr_html_(self) -> str:
        script = self.command.script() if self.command else Script()
        return render(self, draw(self.figures, narrow=False), script, written=False)
