"""`analyze` with no option on real studies, against published values and a few lines of pandas."""

import numpy as np
import pandas as pd
import pytest

import inducta
from inducta.errors import InputError
from inducta.learning.analysis import analyze


@pytest.fixture(scope="module")
def study(shared):
    def load(name):
        (file,) = shared.glob(f"*/{name}.csv.gz")
        return analyze(file), pd.read_csv(file).dropna(subset="response")

    return load


def over_people(values, trials, *keys):
    """Means and standard errors, sorted by the keys."""
    each = values.astype(float).groupby([*(trials[key] for key in keys), trials["participant"]]).mean()
    return each.groupby(list(keys)).agg(["mean", "sem"]).to_numpy()


def assert_means(table, expected):
    np.testing.assert_allclose(table[["mean", "se"]].to_numpy(float), expected)


def test_reversals_staying_and_times(study):
    result, d = study("reversal")
    d["lag"] = (d["trial"] - 1) % 15
    after = d[d["phase"] > 1]
    assert_means(result.reversals.query("lag >= 0"), over_people(after["correct"], after, "lag"))
    last = d.groupby("participant")[["response", "outcome"]].shift()
    d["loss"] = 1 - last["outcome"]
    as_the_rule_says = (d["response"] == last["response"]) == (last["outcome"] == 1)
    assert_means(result.win_stay, over_people(as_the_rule_says, d, "loss"))
    medians = d.groupby("participant")["rt"].median()
    assert_means(result.reaction_times.query("responses == 'all'"), [[medians.mean(), medians.sem()]])
    assert set(result.report.figures) == {"curves", "reversals", "win-stay", "reaction-times"}
    assert result.ratios.empty


def test_the_stay_plot_agrees_with_the_file_s_own_transitions(study):
    result, d = study("twostep")
    last = d.groupby("participant")[["response", "outcome", "transition"]].shift()
    d = d.assign(loss=1 - last["outcome"], transition=last["transition"])
    assert_means(result.two_step, over_people(d["response"] == last["response"], d, "loss", "transition"))
    stay = result.by_participant("two_step").pivot(index="participant", columns=["after", "transition"])[
        "value"
    ]
    effects = result.report.tables["two-step-effects"].groupby("effect")["value"].mean()
    assert effects.tolist() == pytest.approx(
        (stay.mean().to_numpy() @ [[0.5, 1], [0.5, -1], [-0.5, -1], [-0.5, 1]]).tolist()
    )


def test_transfer_follows_the_trained_structure_as_published(study):
    """Tomov, Dorfman & Gershman (2018): x1 c1, x1 c3, x3 c1 and x3 c3 in each condition."""
    sick = study("contexts")[0].transfer.query("response == 'sick'")
    found = sick.pivot(index="condition", columns="stimulus", values="mean")
    published = [[0.97, 0.23, 0.83, 0.17], [0.95, 0.87, 0.27, 0.25], [0.88, 0.27, 0.20, 0.45]]
    np.testing.assert_allclose(found.loc[["additive", "irrelevant", "modulatory"]], published, atol=0.0051)


@pytest.mark.parametrize(
    ("name", "conditions", "series"),
    [
        ("gonogo", ["win", "correct_response"], ["session", "block", "stimulus"]),
        ("rlwmp", ["set_size", "reliable"], ["block", "stimulus"]),
        ("fontanesi2019", ["option_1", "option_2"], ["block", "option_1", "option_2"]),
    ],
)
def test_curves_by_the_design_s_conditions(shared, name, conditions, series):
    file = shared / "rewards" / f"{name}.csv.gz"
    d = pd.read_csv(file)
    d["presentation"] = d.groupby(["participant", *series]).cumcount()
    d = d.dropna(subset="response")
    curves = analyze(file).curves.query("measure == 'proportion correct'")
    assert_means(curves, over_people(d["correct"], d, *conditions, "presentation"))


def test_a_schedule_s_columns_show_the_best_choice(study):
    result, d = study("gershman2018")
    d = d[d["mean_1"] != d["mean_2"]]
    best = (d["response"] == 1) == (d["mean_1"] > d["mean_2"])
    assert_means(result.curves.query("measure == 'proportion correct'"), over_people(best, d, "trial"))
    assert result.reversals.empty


def test_graded_outcomes_as_published(study):
    """Schulz, Franklin & Gershman (2020): 35.3 points a choice in random rounds."""
    performance = study("arms")[0].performance.set_index(["measure", "condition"])["mean"]
    assert performance["mean outcome", "random"] == pytest.approx(35.3, abs=0.05)


def test_shifts_of_a_rule_are_told_apart_by_kind(study):
    result, d = study("shifts")
    first = d[d["shift_type"].isin(["intra", "extra"])]
    assert_means(result.reversals.query("lag == 0"), over_people(first["correct"], first, "shift_type"))


def test_a_fit_s_checks_show_the_people_as_analyze_does(shared):
    trials = inducta.read_trials(shared / "rewards/reversal.csv.gz", where={"participant": range(1, 9)})
    checks = inducta.fit("q-learning", trials, starts=1, jobs=1).checks.tables
    assert list(checks) == ["correct", "reversals", "staying"]
    curves = checks["reversals"].pivot(index="trials since the reversal", columns="source")[
        "proportion correct"
    ]
    assert curves["people"].tolist() == analyze(trials).reversals["mean"].tolist()
    assert curves["q-learning"][0] < 1 / 3 < 0.5 < curves["q-learning"][14]


def test_a_file_of_choices_and_outcomes_alone(cli, tmp_path):
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"subjID": np.repeat(np.arange(6), 30), "choice": rng.integers(1, 3, 180)})
    d = d.assign(outcome=rng.choice([-1, 1], 180), drug=np.where(d["subjID"] < 3, "on", "off"))
    d.to_csv(tmp_path / "bandit.txt", sep="\t", index=False)
    assert cli("analyze", tmp_path / "bandit.txt", "--by", "drug", "--out", tmp_path / "out").status == 0
    d = d.assign(participant=d["subjID"], trial=np.arange(180) % 30)
    choices = pd.read_csv(tmp_path / "out/choices.csv").query("response == 1")
    assert_means(choices, over_people(d["choice"] == 1, d, "drug", "trial"))
    assert pd.read_csv(tmp_path / "out/tests.csv")[["test", "n"]].to_numpy().tolist() == [["rank-sum", 6]]
    assert "How the data were read" in (tmp_path / "out/report.html").read_text()

    result = analyze(tmp_path / "bandit.txt", where={"drug": "on"}, by="choice")
    assert result.record.roles["response"] == ("choice",)
    assert result.performance[["response", "participants"]].astype(int).to_numpy().tolist() == [
        [1, 3],
        [2, 3],
    ]
    with pytest.raises(InputError, match="Did you mean 'win_stay'"):
        result.by_participant("win-stay")
