"""How a study's claims are judged."""

import numpy as np
import pytest

from inducta.report import Report, Section, intervals
from inducta.studies import claims
from inducta.studies.overview import overview


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((0.95, 1.05), "yes"),
        ((0.85, 1.05), "undecided"),
        ((0.5, 1.5), "undecided"),
        ((1.15, 1.3), "no"),
        ((0.1, 0.2), "no"),
        (intervals.of_mean([1.0]), "undecided"),
    ],
)
def test_an_interval_that_straddles_the_threshold_decides_nothing(interval, verdict):
    claim = claims.estimated("It is near 1.", "1.0", interval, "over runs", above=0.9, below=1.1)
    assert claim.word == verdict
    assert claim.threshold == "the whole interval above 0.90 and below 1.10"


@pytest.mark.parametrize(
    ("p", "as_claimed", "verdict"),
    [(0.009, True, "yes"), (0.019, True, "undecided"), (0.009, False, "no")],
)
def test_a_test_shows_its_level(p, as_claimed, verdict):
    claim = claims.tested("A beats B.", "by 2", p, "by a sign test", as_claimed=as_claimed, level=0.01)
    assert claim.word == verdict
    assert "p < 0.01" in claim.threshold and f"p = {p}" in claim.found


def test_intervals_agree_with_their_closed_forms():
    assert intervals.of_mean([1, 3]) == pytest.approx((2 - 12.706, 2 + 12.706), abs=1e-3)
    assert intervals.of_share(0, 10) == pytest.approx((0, 1 - 0.025**0.1))
    x, y = [-1, -1, 1, 1], [-1, 1, -1, 1]
    assert intervals.of_correlation(x, y) == pytest.approx(np.tanh([-1.96, 1.96]), abs=1e-4)


def test_the_opening_counts_the_claims_and_names_those_that_did_not_hold():
    section = Section("Results")
    results = {"Up.": (1, 2), "Also up.": (2, 3), "Unsure.": (-1, 1), "Down.": (-2, -1)}
    found = [claims.estimated(text, "", interval, "", above=0) for text, interval in results.items()]
    claims.add_claims(section, "toy", found)
    report = Report("", sections=[overview({"A study": [section], "One with no claims": []})])
    assert report.findings == ["Of 4 claims, this run bears out 2, leaves 1 undecided and contradicts 1."]
    assert report.cautions == [
        "This run contradicts: “Down.”",
        "This run is too uncertain to settle: “Unsure.”",
    ]
