"""How people learned: the statistics that suit a design, and the analyses of Braun et al. (2010)."""

from inducta.learning.analysis.blocks import block_table
from inducta.learning.analysis.comparisons import facilitation_ratios, facilitation_tests
from inducta.learning.analysis.result import Analysis, analyze
from inducta.learning.analysis.wilcoxon import found_negative, rank_sum, signed_rank

__all__ = [
    "Analysis",
    "analyze",
    "block_table",
    "facilitation_ratios",
    "facilitation_tests",
    "found_negative",
    "rank_sum",
    "signed_rank",
]
