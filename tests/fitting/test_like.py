"""Reading fitted values back, and simulating people like them."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from fitting.toys import ONE, TWO, Coins, chance, tosses
from scipy.special import ndtri

import inducta
from inducta import InputError, Parameter
from inducta.fitting.true_values import spread_values
from inducta.record import Finding, Record
from inducta.workflow import comparing, planning
from inducta.workflow.fitted import read_fitted

DATA = tosses(a=(3, 7, 20, 5), b=(1, 9, 5, 5), c=(30, 10, 30, 20))
P, Q = [0.3, 0.1, 0.75], [0.8, 0.5, 0.6]
USUALLY_FIXED = replace(TWO, parameters=(chance("p"), chance("q", free=False)))


@dataclass(frozen=True)
class Recorded(Coins):
    """Coins whose scorer says how its data were read, and in whose first coin `q` cannot matter."""

    def bind(self, table, task=None):
        scorer = super().bind(table)
        scorer.record = Record(("tosses.csv",), findings=(Finding("left out", "A coin rolled away."),))
        scorer.settings, scorer.replay = {"outcome_range": [0, 100]}, "The same coins are tossed."
        scorer.inert_in = lambda counted: frozenset() if scorer.coin[counted].any() else frozenset("q")
        return scorer


RECORDED = Recorded("two", TWO.parameters, TWO.chances)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    fit, folder = inducta.fit(RECORDED, DATA, by="coin", jobs=1), tmp_path_factory.mktemp("fit")
    fit.write(folder)
    return fit, folder


def test_the_record_and_settings_travel_with_a_fit(written):
    fit, folder = written
    stored = json.loads((folder / "fit.json").read_text())
    assert (stored["format"], stored["settings"]["by"]) == (1, "coin")
    assert Record.from_dict(stored["record"]) == fit.record
    assert fit.notes == ["A coin rolled away.", "q cannot matter in coin 0, so it was not fitted there."]
    assert "A coin rolled away." in (folder / "report.html").read_text()
    assert "A coin rolled away." in [
        part.text for part in comparing.comparison_report([folder]).sections[-1].parts
    ]
    for source in (fit, folder, folder / "fits.csv"):
        assert read_fitted(source, TWO).settings == {"outcome_range": [0, 100]}


def test_a_level_is_charged_only_for_what_matters_in_it_and_is_summarised_apart(written):
    fit, _ = written
    assert fit.table["n_parameters"].tolist() == [1, 1, 1, 2, 2, 2]
    assert fit.posterior()["q"].isnull().all(["chain", "draw", "participant"]).values.tolist() == [
        True,
        False,
    ]
    section = next(section for section in fit.report().sections if section.title == "Parameters of two")
    summary = next(part.content for part in section.parts if part.kind == "table")
    medians = summary.set_index(["coin", "parameter"])["median"]
    assert [medians["0", "p"], medians["1", "q"]] == pytest.approx([0.3, 0.6], abs=1e-3)
    assert [label.get_text() for label in section.parts[-1].content.axes[0].get_xticklabels()] == ["0", "1"]


def test_values_by_condition_give_back_the_fitted_likelihood(written):
    fit, folder = written
    fitted = read_fitted(folder, TWO)
    scorer, values = fitted.for_scorer(TWO.bind(DATA))
    expected = fit.table.groupby("participant")["log_likelihood"].sum().tolist()
    assert scorer.log_likelihood(np.arange(3), values) == pytest.approx(expected)
    with pytest.raises(InputError, match="participant a has a fit for each coin"):
        fitted.of(["a"])
    with pytest.raises(InputError, match="no values for participant a in coin 0"):
        read_fitted(fit.table[1:], TWO).for_scorer(TWO.bind(DATA))


def test_fixed_and_freed_parameters_come_back_too():
    freed = read_fitted(inducta.fit(TWO, DATA), USUALLY_FIXED)
    assert freed.of(["c", "a"]) == pytest.approx(np.array([[0.75, 0.6], [0.3, 0.8]]), abs=1e-3)
    assert freed.model.parameters[1].free
    held = inducta.fit(USUALLY_FIXED.fix(q=0.2), DATA).table
    assert read_fitted(held, USUALLY_FIXED).model == USUALLY_FIXED.fix(q=0.2)
    assert read_fitted(held, TWO.fix(q=0.9)).table["q"].tolist() == [0.9] * 3


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"model": ["two"], "p": 0.5}, "no fit of one, only of two"),
        ({"model": ["one(a=1)", "one(a=2)"], "p": 0.5}, "Name one of them"),
        ({"q": [0.5]}, "no column 'p'"),
        ({"p": [0.5]}, "no column 'participant'"),
        ({"participant": ["a", "b"], "p": [None, 0.5]}, "no fitted values of one for participant a"),
        ({"participant": ["a"], "p": 0.5, "status": "impossible"}, "No row has values"),
    ],
)
def test_values_that_cannot_be_had_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        read_fitted(pd.DataFrame(table), ONE).of(["a"])


def test_twins_have_their_own_persons_values_and_design_however_many_are_asked_for():
    like = pd.DataFrame({"participant": ["c", "b", "a"], "p": P[::-1], "q": Q[::-1]})
    recovery = inducta.recover(TWO, DATA, like=like, participants=7, starts=2)
    twins = recovery.truths["two"].merge(recovery.fits["two"].table[["participant", "n_trials"]])
    assert twins["participant"].tolist()[:6] == ["a", "b", "c", "a (2)", "b (2)", "c (2)"]
    assert twins["participant"].nunique() == 7
    expected = {"a": [0.3, 0.8, 35], "b": [0.1, 0.5, 20], "c": [0.75, 0.6, 90]}
    assert twins[["p", "q", "n_trials"]].values.tolist() == [expected[id[0]] for id in twins["participant"]]
    assert len(inducta.recover(TWO, DATA, participants=2, starts=2).fits["two"].table) == 2
    assert "2 of 3 twins have their own" in inducta.recover(TWO, DATA, like=like[:2], starts=2).simulated[1]


def test_recovery_reuses_the_outcome_range_and_reports_the_replay(written, monkeypatch):
    asked = []

    def get_data(models, data, task, **reading):
        asked.append(reading)
        return data, task

    monkeypatch.setattr(planning, "get_data", get_data)
    recovery = inducta.recover(RECORDED, DATA, like=written[1], starts=2)
    assert asked == [{"outcome_range": [0, 100]}] * 2  # for the people, and then for their twins
    said = [part.text for section in recovery.report().sections for part in section.parts]
    assert {"The same coins are tossed.", "A coin rolled away."} <= set(said)
    inducta.recover(RECORDED, DATA, like=written[1], starts=2, outcome_range=(0, 5))
    assert asked[2] == {"outcome_range": (0, 5)}


def test_people_scatter_round_the_given_values_by_the_stated_spread():
    parameters = (*map(chance, "abcd"), chance("e", free=False), Parameter("f", 0, 1, 1))
    model = replace(Coins("coins", parameters).fix(b=0.2, c=0, d=0.3, e=0.4), shown=("d",))
    values = spread_values(model, 4000, 0, 0.5)
    # Under a uniform prior the probit is standard normal.
    assert ndtri(values[:, :2]).std(axis=0) == pytest.approx(0.5, abs=0.02)
    assert np.median(values[:, :2], axis=0) == pytest.approx([0.5, 0.2], abs=0.015)
    assert np.median(values[:, 5]) == pytest.approx(0.99, abs=0.001)
    assert (values[:, 2:5] == [0, 0.3, 0.4]).all()
    assert (spread_values(model, 5, 0, 0) == model.defaults).all()


def test_data_given_before_the_model_are_named_as_the_cause():
    with pytest.raises(inducta.InputError, match="model first"):
        inducta.fit(pd.DataFrame({"response": [1], "outcome": [0]}), "q-learning")
