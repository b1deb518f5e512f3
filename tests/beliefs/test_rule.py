import json
from fractions import Fraction
from math import prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inducta import InputError
from inducta.beliefs import bayes

GLASS = {"hypothesis": ["wine glass", "window"], "prior": [10, 1], "likelihood": [0.001, 0.15]}
COINS = {
    "hypothesis": ["fair", "bent", "trick"],
    "prior": [8, 1, 1],
    "heads": [0.5, 0.6, 1],
    "tails": [0.5, 0.4, 0],
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="hypotheses.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def test_the_broken_glass_has_odds_of_15():
    beliefs = bayes(GLASS)
    assert beliefs.odds("window", "wine glass").tolist() == pytest.approx([0.1, 150, 15])
    assert beliefs.odds().name == "window against wine glass"
    assert beliefs.odds(against="window").tolist() == pytest.approx([10, 1 / 150, 1 / 15])
    assert beliefs.log_evidence == pytest.approx(np.log(0.16 / 11))


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(1, 99)), min_size=2, max_size=5),
    st.lists(st.sampled_from(["yes", "no"]), max_size=12),
)
def test_updating_agrees_with_exact_fractions(rows, seen):
    priors, yes = np.array(rows).T
    table = {"hypothesis": range(len(rows)), "prior": priors, "yes": yes / 100, "no": 1 - yes / 100}
    beliefs = bayes(table, seen)
    for count in range(len(seen) + 1):
        joint = [p * prod(Fraction(y if s == "yes" else 100 - y, 100) for s in seen[:count]) for p, y in rows]
        exact = [float(weight / sum(joint)) for weight in joint]
        assert beliefs.history().loc[count].tolist() == pytest.approx(exact)
    assert beliefs.posterior.tolist() == pytest.approx(exact)
    odds = beliefs.odds("0")
    assert odds["posterior_odds"] == pytest.approx(joint[0] / sum(joint[1:]))
    assert odds["prior_odds"] * odds["bayes_factor"] == pytest.approx(odds["posterior_odds"])


def test_ten_thousand_observations_do_not_underflow():
    beliefs = bayes(COINS, ["heads", "tails"] * 5000)
    assert beliefs.log_odds("fair", "bent")["bayes_factor"] == pytest.approx(5000 * np.log(0.25 / 0.24))
    assert beliefs.log_evidence == pytest.approx(np.log(0.8) - 10_000 * np.log(2))
    assert beliefs.posterior["trick"] == 0
    sparse = beliefs.history(11)
    pd.testing.assert_frame_equal(sparse, beliefs.history().loc[sparse.index], check_index_type=False)


def test_data_that_rule_out_everything_are_named():
    table = {"hypothesis": ["a", "b", "c"], "prior": [1, 1, 0], "x": [1, 0, 1], "y": [0, 1, 1]}
    with pytest.raises(InputError, match=r"ruled out by observation 3 \('y'\)"):
        bayes(table, ["x", "x", "y", "x"])


@pytest.mark.parametrize(
    "text",
    [
        "hypothesis,prior,likelihood\nnull,0.5,0.02\nNA,0.5,0.06\n",
        "Beliefs\n\nHypothesis;Prior;Likelihood\nnull;50%;0,02\n\nNA;50%;0,06\n",
        "hypothesis,prior,likelihood\nnull,1/2,2e-400\nNA,1/2,6e-400\n",
        "hypothesis,prior,likelihood_1,likelihood_2\nnull,1,0.1,0.2\nNA,1,0.2,0.3\n",
        "hypothesis,prior,log likelihood\nnull,1,-5000\nNA,1,-4998.90138771133\nnever,1,-inf\n",
        "hypothesis,prior,observation,likelihood\nnull,1,a,0.1\nNA,1,a,0.2\nNA,,b,0.3\nnull,1,b,0.2\n",
    ],
)
def test_every_form_of_table_gives_the_same_posterior(cli, saved, text):
    posterior = json.loads(cli("bayes", saved(text), "--json").out)["posterior"]
    assert (posterior["null"], posterior["NA"]) == pytest.approx((0.25, 0.75))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no rows"),
        ("a,1,0\nb,1,0", "Every hypothesis is ruled out"),
        ("a,0,1\nb,0,1", "Every prior is 0"),
        ("a,1,1\nb,-1,1", "row 3: prior -1 is negative"),
        ("a,1,1\nb,1,-0.2", "row 3: likelihood -0.2 is negative"),
        ("a,1,1\nb,1,high", "row 3: likelihood 'high' is not a number"),
        ("a,1,\nb,1,1", "row 2: likelihood has no value"),
        ("a,1,1\na,1,1", "row 3: hypothesis a is listed twice"),
    ],
)
def test_impossible_tables_are_refused(cli, saved, rows, cause):
    result = cli("bayes", saved(f"hypothesis,prior,likelihood\n{rows}\n"))
    assert result.status == 1 and "hypotheses.csv" in result.err and cause in result.err


def test_a_long_table_must_be_complete_and_keep_its_priors(saved):
    head = "hypothesis,prior,observation,likelihood\na,1,x,1\nb,1,x,1\n"
    with pytest.raises(InputError, match="'b' has no likelihood for the observation 'y'"):
        bayes(saved(head + "a,1,y,1\n"))
    with pytest.raises(InputError, match="row 5: prior 2 differs"):
        bayes(saved(head + "a,1,y,1\nb,2,y,1\n"))


def test_the_command_follows_a_file_of_observations(cli, saved, tmp_path):
    coins = saved(pd.DataFrame(COINS).to_csv(index=False))
    flips = saved("observation\nHeads\nheads\n", "flips.csv")
    outputs = "--history", tmp_path / "history.csv", "--plot", tmp_path / "beliefs.svg"
    result = cli("bayes", coins, "--observations", flips, "--odds", "trick", "--against", "fair", *outputs)
    assert "prior odds 0.125 × Bayes factor 4 = posterior odds 0.5" in result.out
    assert pd.read_csv(tmp_path / "history.csv")["trick"].tolist() == pytest.approx([0.1, 1 / 5.6, 1 / 3.36])
    assert "trick" in (tmp_path / "beliefs.svg").read_text()
    assert "row 2: There is no outcome 'head'" in cli("bayes", coins, "--observe=tails", "--observe=head").err


def test_one_hypothesis_is_certain(cli, saved):
    result = cli("bayes", saved("hypothesis,prior,likelihood\nonly,1,0.3\n"), "--json")
    assert json.loads(result.out)["posterior"] == {"only": 1}


def test_a_hypothesis_called_average_is_no_summary_row(saved):
    rows = "hypothesis,prior,likelihood\ngood,0.25,0.2\npoor,0.25,0.2\naverage,0.5,0.3\n"
    assert bayes(saved(rows)).posterior["average"] == pytest.approx(0.6)
    assert bayes(saved(rows + "Total,1,0.7\n")).posterior["average"] == pytest.approx(0.6)


def typed(*hypotheses):
    return [word for text in hypotheses for word in ("--hypothesis", text)]


def test_hypotheses_can_be_typed(cli):
    glass = cli("bayes", *typed("wine glass=10,1/1000", "window=1,15%"), "--json")
    assert json.loads(glass.out)["posterior_odds"] == pytest.approx(15)
    coins = typed("p = 1/2=0.9,H:0.5,T:0.5", "bent=0.1,T:0.2,H:0.8")
    flips = cli("bayes", *coins, "--observe", "H", "--observe", "T", "--odds", "p = 1/2", "--json")
    assert json.loads(flips.out)["bayes_factor"] == pytest.approx(0.25 / 0.16)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either a file"),
        (["glass.csv", *typed("a=1,1")], "either a file"),
        (typed("a=1"), "NAME=PRIOR,LIKELIHOOD"),
        (typed("a=1,0.5", "b=1,0.5,0.2"), "the same observations"),
        (typed("a=1,H:0.5"), "go together"),
        ([*typed("a=1,H:0.5,H:0.2"), "--observe", "H"], "twice"),
        (typed("a=1,0.5", "b=1,often"), "often"),
    ],
)
def test_mistyped_hypotheses_are_named(cli, arguments, cause):
    ran = cli("bayes", *arguments)
    assert ran.status == 1 and cause in ran.err
