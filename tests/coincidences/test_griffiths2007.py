import pandas as pd

from inducta.report import Report
from inducta.studies.griffiths2007 import sections


def run():
    """The study's tables, and all its claims."""
    tables = Report("", sections=sections(runs=5, seed=0, jobs=1)).tables
    return tables, pd.concat(table for name, table in tables.items() if name.endswith("-claims"))


def test_claims_are_borne_out_without_data(monkeypatch):
    monkeypatch.delenv("INDUCTA_DATA", raising=False)
    tables, claims = run()
    of_ratings = claims["threshold"].str.endswith(("above 0.950", "above 0.800"))
    assert claims["verdict"][of_ratings].tolist() == ["undecided"] * 2  # so few stimuli leave r loose
    assert claims["verdict"][~of_ratings].tolist() == ["yes"] * 6
    dates, space = tables["coincidences-dates"], tables["coincidences-space"]
    assert dates["model"].corr(dates["people"]) >= 0.95
    assert space["log_bayes_factor"].corr(space["people"]) >= 0.8


def test_real_data_add_the_digitised_dots_and_the_pump(shared, monkeypatch):
    monkeypatch.setenv("INDUCTA_DATA", str(shared))
    tables, claims = run()
    assert claims["verdict"].tolist()[8:] == ["undecided", "yes"]
    space = tables["coincidences-space"]
    assert space["on_digitised_dots"].corr(space["people"]) >= 0.8
