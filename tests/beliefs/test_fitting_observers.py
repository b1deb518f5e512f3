import numpy as np
import pandas as pd
import pytest

import inducta
from inducta.beliefs import MODELS, fitted_curves, read_judgements
from inducta.report import Report
from inducta.studies import bayes, tauber2017

URNS = {"participant": "session+id", "response": "actualprediction", "rate": "2/3"}


@pytest.mark.parametrize("name", MODELS)
def test_simulate_then_fit(name):
    model = MODELS[name]
    truth = np.array([-1.0, 0.4, 0.03] if len(model.names) == 3 else [-1.0, 0.03])
    asked = pd.DataFrame({"k": np.tile(np.arange(10, 18), 25), "n": 20})
    table = model.simulate(truth[None], asked, seed=2)
    found = inducta.fit(name, table, starts=3, jobs=1).table[model.names].iloc[0]
    assert found.tolist() == pytest.approx(truth, rel=0.2)


def test_fitted_curves_keep_each_conditions_own_parameters():
    table = MODELS["power-law"].simulate(np.array([[0, 0.1, 0.01], [-3, 1, 0.01]]))
    table = table.assign(story=table["participant"], participant="one")
    curves = fitted_curves(inducta.fit("power-law", table, by="story", jobs=1), table)
    assert len(curves.table) == len(table)
    assert curves.errors["squared_error"].item() < 0.005


def test_thinning_halves_the_squared_error_of_the_27_curves(shared, cli, tmp_path):
    file = shared / "judgements" / "tauber2017_individuals_digitised.csv"
    fit = inducta.fit(["optimal", "thinning-mean", "plug-in"], file, jobs=1)
    fit.table.to_csv(tmp_path / "fits.csv", index=False)
    assert cli("conservatism", "curves", file, "--fits", tmp_path, "--out", tmp_path / "curves").status == 0
    errors = pd.read_csv(tmp_path / "curves" / "summary.csv")
    assert errors["participants"].tolist() == [27] * 3
    assert errors["mean_squared_error"].tolist() == pytest.approx([0.136, 0.062, 0.069], abs=0.001)


def test_holt_and_smiths_people_are_not_conservative(shared):
    urns = read_judgements(shared / "judgements" / "holt_smith2016_urns.csv", URNS)
    assert urns["participant"].nunique() == 144
    optimal = MODELS["optimal"].curves(urns).iloc[:, 2]
    assert optimal.tolist() == pytest.approx(urns["bayesprediction"].astype(float) / 100, abs=0.011)
    pooled = inducta.fit("power-law(log_prior_odds=0)", urns.assign(participant="all"), jobs=1)
    assert pooled.table["power"].item() == pytest.approx(0.98, abs=0.005)


def test_the_studies_need_no_data(monkeypatch):
    monkeypatch.delenv("INDUCTA_DATA", raising=False)
    sections = [*bayes.sections(runs=2, seed=0, jobs=1), *tauber2017.sections(runs=2, seed=0, jobs=1)]
    tables = Report("", sections=sections).tables
    for name in ("bayes-glass", "bayes-sequence", "conservatism-observers", "conservatism-averaging"):
        assert set(tables[f"{name}-claims"]["verdict"]) == {"yes"}
    assert len(tables["conservatism-simulated"]) == 4 and "conservatism-errors" not in tables


def test_the_study_uses_real_data_at_hand(shared):
    tables = Report("", sections=tauber2017.sections(runs=2, seed=0, jobs=1)).tables
    for name in ("stories", "urns"):
        assert set(tables[f"conservatism-{name}-claims"]["verdict"]) == {"yes"}
    errors = tables["conservatism-errors"].set_index("model")["mean_squared_error"]
    assert errors["thinning-mean"] < errors["optimal"] / 2
    assert tables["conservatism-people-claims"]["verdict"].item() == "undecided"  # 27 people are too few
