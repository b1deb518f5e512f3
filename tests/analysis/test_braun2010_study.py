import numpy as np
import pytest

from inducta.report import Report
from inducta.studies import braun2010
from inducta.studies.braun2010_claims import model_claims


def test_the_replication_meets_the_reference_medians():
    report = Report("", sections=braun2010.sections(runs=400, seed=0, jobs=1))
    table = report.tables["facilitation"]
    assert table["median_trials"].tolist() == pytest.approx(table["reference_median"].tolist(), rel=0.08)
    assert set(table.query("condition == 'random'")["ratio"]) == {1}
    for name in ("braun2010-claims", "braun2010-grammar-claims"):
        assert set(report.tables[name]["verdict"]) == {"yes"}
    assert report.tables["braun2010-people-claims"]["threshold"].str.contains(r"\d").all()

    families = report.tables["braun2010-families"].set_index(["family", "model"])["ratio"]
    assert (
        families["quarter turns", "grammar-bayes"]
        < 0.8
        < 0.9
        < families["quarter turns", "hierarchical-bayes"]
    )
    assert report.tables["braun2010-simulated-blocks"]["participant"].nunique() == 20
    assert all(section.title.startswith("Simulated") for section in report.sections[5:])
    forgetting = report.tables["braun2010-forgetting"]
    assert forgetting["repeated_errors"].iloc[0] == 0 < forgetting["repeated_errors"].iloc[-1]


def test_verdicts_follow_the_run():
    def verdicts(runs):
        same = dict.fromkeys(braun2010.CONDITIONS, np.full(runs, 50))
        return [claim.holds for claim in model_claims({"network": same, "flat-bayes": same}, seed=0)]

    assert verdicts(100) == [True, True, False, True]
    assert verdicts(2) == [None] * 4
