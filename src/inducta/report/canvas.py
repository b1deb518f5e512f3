"""The figure class behind `new_figure`, apart so that Matplotlib loads only when something is drawn."""

from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text


class HouseFigure(Figure):
    """A figure that shows itself in a notebook without pyplot, and draws users' labels literally."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        for text in self.findobj(Text):
            if "$" in text.get_text() and "mathdefault" not in text.get_text():  # as on a logarithmic axis
                text.set_parse_math(False)
        # Left to itself, Matplotlib would draw the whole figure once more just to lay it out.
        if engine := self.get_layout_engine():
            engine.execute(self)
        self.set_layout_engine(None)
        try:
            with rc_context({"svg.fonttype": "none", "svg.hashsalt": "inducta", "pdf.fonttype": 42}):
                super().savefig(*arguments, **options)
        finally:
            self.set_layout_engine(engine)

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()
