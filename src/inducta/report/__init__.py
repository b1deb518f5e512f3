"""Reports: one self-contained HTML page, with its figures (SVG) and tables (CSV) beside it."""

from inducta.report.figures import COLOURS, new_figure, save_figure
from inducta.report.grids import cell
from inducta.report.page import Report, Section
from inducta.report.verdicts import Verdict, judge

__all__ = ["COLOURS", "Report", "Section", "Verdict", "cell", "judge", "new_figure", "save_figure"]
