"""The commands, with real learners."""

import pandas as pd
import pytest

import inducta


def test_fit_then_compare_then_recover(cli, tmp_path):
    task = inducta.Task(grid=(2, 2), groups={"1": [inducta.Block("random", 60)] * 3})
    trials = inducta.simulate("q-learning", 4, task=task, alpha=0.4, beta=6, carry=0)
    trials.to_csv(file := tmp_path / "trials.csv", index=False)
    models = "--model", "q-learning", "--model", "q-learning(beta=0)", "--set", "q-learning.carry=0"
    assert cli("fit", file, *models, "--out", tmp_path / "fit").status == 0
    fits = pd.read_csv(tmp_path / "fit" / "fits.csv")
    assert fits["beta"][:4].between(3, 12).all()
    assert fits["unidentified"][4:].eq("alpha").all()
    same = inducta.fit(["q-learning", "q-learning(beta=0)"], file, fixed={"carry": 0}).table
    assert fits["log_likelihood"].tolist() == pytest.approx(same["log_likelihood"].tolist())
    assert not (tmp_path / "fit" / ".checkpoint").exists()
    assert inducta.fit("q-learning(beta=0)", file).models == ["q-learning(beta=0)"]

    assert cli("compare", tmp_path / "fit", "--out", tmp_path / "again").status == 0
    first, again = (pd.read_csv(tmp_path / name / "comparison.csv") for name in ("fit", "again"))
    pd.testing.assert_frame_equal(first, again)
    assert first["best_held_out"].tolist() == [4, 0]

    assert (
        cli("recover", file, *models[:2], "--like", tmp_path / "fit", "--out", tmp_path / "twins").status == 0
    )
    truths = pd.read_csv(tmp_path / "twins" / "estimates.csv").query("parameter == 'beta'")["true"]
    assert truths.tolist() == pytest.approx(fits["beta"][:4].tolist())


def test_only_the_hierarchical_learner_shows_facilitation_within_a_structure(cli, tmp_path):
    sizes = "--participants", 5, "--participants", 25
    assert cli("power", "--model", "hierarchical-bayes", "--pool", 300, *sizes, "--out", tmp_path).status == 0
    table = pd.read_csv(tmp_path / "power.csv").set_index(["effect", "participants"])["power"]
    assert table["second shift / first shift", 5] == 0  # five people cannot give p below 2 / 32
    assert table["second shift / first shift", 25] > 0.95
    assert "Nine in ten have lapse from 0.0" in (tmp_path / "report.html").read_text()
    flat = inducta.power("flat-bayes", participants=[25], pool=1000).table.set_index("effect")["power"]
    assert flat["second shift / first shift"] < 0.1 < 0.95 < flat["first shift / random"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fit", "none.csv", "--model", "rlwn"), "Did you mean 'rlwm'"),
        (("fit", "none.csv", "--model", "rlwm"), "none.csv"),
        (("fit", "none.csv", "--model", "rlwm(K=three)"), "MODEL(NAME=NUMBER"),
        (("recover", "--model", "rlwm", "--model", "thinning"), "another kind of table"),
        (("recover", "--model", "rlwm", "--participants", 10**9), "from 2 to 10,000"),
        (("power", "--model", "thinning"), "a second model"),
        (("power", "--model", "rlwm", "--target", 80), "between 0 and 1"),
        (("recover", "--model", "rlwm", "--min-rt", 0.2), "min_rt is for reading trials"),
        (("power", "--model", "rlwm", "--starts", 3), "starts is for fits"),
        (("power", "--model", "rlwm", "--model", "q-learning", "--alpha", 0.01), "alpha is for the"),
        (("power", "--model", "rlwm", "--like", "fit", "--spread", 1), "spread cannot be used with like"),
        (("power", "--model", "rlwm", "--spread", -1), "spread must be from 0 to 3"),
    ],
)
def test_bad_input_gets_a_message(cli, tmp_path, arguments, message):
    result = cli(*arguments, "--out", tmp_path / "out")
    assert result.status == 1
    assert message in result.err
    assert not (tmp_path / "out").exists()


def test_collins_published_fits_are_reached(shared):
    folder = shared / "learning" / "collins"
    trials = inducta.read_trials(folder / "cf12.csv", min_rt=0.15, where={"participant": range(1, 9)})
    published = pd.read_csv(folder / "published_fits.csv").query("dataset == 'cf12' and model == 6")
    table = inducta.fit("rlwm", trials).table
    expected = published.set_index("participant")["loglik"][table["participant"].astype(int)]
    assert (table["log_likelihood"].to_numpy() > expected.to_numpy() - 0.01).all()
