import pandas as pd

from inducta.report import Report
from inducta.studies.griffiths2007 import sections


def claims():
    report = Report("", sections=sections(runs=2, seed=0, jobs=1))
    return pd.concat(table for name, table in report.tables.items() if name.endswith("-claims"))


def test_claims_are_borne_out_without_data(monkeypatch):
    monkeypatch.delenv("INDUCTA_DATA", raising=False)
    assert claims()["borne_out"].tolist() == [True] * 8


def test_real_data_add_the_digitised_dots_and_the_pump(shared, monkeypatch):
    monkeypatch.setenv("INDUCTA_DATA", str(shared))
    assert claims()["borne_out"].tolist() == [True] * 10
