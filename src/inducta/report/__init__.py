"""Reports: one self-contained HTML page, with its figures (SVG) and tables (CSV) beside it."""

from inducta.report.figures import COLOURS, new_figure, save_figure
from inducta.report.page import Report, Section

__all__ = ["COLOURS", "Report", "Section", "new_figure", "save_figure"]
