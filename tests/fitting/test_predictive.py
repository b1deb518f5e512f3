import pandas as pd
import pytest
from fitting.toys import TWO, CoinScorer, tosses

import inducta
from inducta.errors import InputError, UnknownScheduleError

DATA = tosses(a=(2, 18, 16, 4), b=(4, 16, 18, 2))


def texts(fit):
    return " ".join(part.text for section in fit.report().sections for part in section.parts)


def test_several_statistics_each_get_a_plot(monkeypatch):
    def curves(scorer, table):
        points = table.assign(panel="coins", name=table["coin"].map({0: "penny", 1: "dime"}))
        found = {x: points[["participant", "panel", x, "heads"]] for x in ("coin", "name")}
        return found | ({"times": found["coin"]} if table is scorer.table else {})

    monkeypatch.setattr(CoinScorer, "curves", curves)
    monkeypatch.setattr(CoinScorer, "replay", "The coins are the same.")
    fit = inducta.fit(TWO, DATA, jobs=1)
    assert {"predictive", "predictive-name"} == {
        name for name in fit.report().figures if "predictive" in name
    }
    named = fit.checks.tables["name"].set_index(["source", "name"])
    assert named.loc["people", "penny"][["heads", "lower", "upper"]].tolist() == pytest.approx(
        [0.15, 0.1, 0.2]
    )
    assert (
        named.loc["two", "dime"]["heads"]
        == fit.predictive.set_index(["source", "coin"]).loc["two", 1]["heads"]
    )
    assert [label.get_text() for label in fit.plot("name").axes[0].get_xticklabels()] == ["dime", "penny"]
    assert "The coins are the same." in texts(fit)


def test_an_unknown_schedule_is_explained_and_nothing_is_drawn(monkeypatch):
    def resample(scorer, values, seed):
        raise UnknownScheduleError("Nobody knows what the other coin would have shown.")

    monkeypatch.setattr(CoinScorer, "resample", resample)
    fit = inducta.fit(TWO, DATA, jobs=1)
    pd.testing.assert_frame_equal(fit.predictive, pd.DataFrame())
    assert "predictive" not in fit.report().figures
    assert "Nobody knows" in texts(fit)
    with pytest.raises(InputError, match="Nobody knows"):
        fit.plot()
