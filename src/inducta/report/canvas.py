"""The figure class behind `new_figure`, apart so that Matplotlib loads only when something is drawn."""

import sys
import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from inducta.errors import listing


class HouseFigure(Figure):
    """A figure that shows itself in a notebook without pyplot, and draws users' labels literally."""

    def savefig(self, fname: Any, **options: Any) -> None:
        for text in self.findobj(Text):
            if "$" in text.get_text() and "mathdefault" not in text.get_text():  # as on a logarithmic axis
                text.set_parse_math(False)
        engine = self.get_layout_engine()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            # Left to itself, Matplotlib would draw the whole figure once more just to lay it out.
            if engine:
                engine.execute(self)
            families, undrawn = _fonts_for("".join(text.get_text() for text in self.findobj(Text)))
            if families:
                for text in self.findobj(Text):
                    text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
                if engine:
                    engine.execute(self)
            self.set_layout_engine(None)
            try:
                with rc_context({"svg.fonttype": "none", "svg.hashsalt": "inducta", "pdf.fonttype": 42}):
                    super().savefig(fname, **options)
            finally:
                self.set_layout_engine(engine)
        if undrawn and (options.get("format") or Path(str(fname)).suffix[1:]).lower() != "svg":
            print(
                f"No font on this computer has {listing(sorted(undrawn), 8)}, so the plot shows boxes in "
                "their place. Save it as .svg, which keeps the text.",
                file=sys.stderr,
            )

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


def _fonts_for(text: str) -> tuple[list[str], set[str]]:
    """Installed fonts with the characters that the usual one lacks, and the characters that none has."""

    def lacking(font: str, characters: set[str]) -> set[str]:
        return {each for each in characters if not get_font(font).get_char_index(ord(each))}

    missing = lacking(findfont(FontProperties()), set(filter(str.isprintable, text)))
    families = []
    # "Last Resort" has a box for every character.
    regular = {font.name for font in fontManager.ttflist if (font.weight, font.style) == (400, "normal")}
    for family in sorted(name for name in regular if "Last Resort" not in name):
        if missing and (left := lacking(findfont(FontProperties(family=[family])), missing)) != missing:
            families.append(family)
            missing = left
    return families, missing
