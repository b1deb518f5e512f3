import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logsumexp

from inducta import InputError
from inducta.beliefs import MODELS, predict, read_judgements
from inducta.beliefs.models import TAUBER_COUNTS
from inducta.binomial import log_bayes_factor

# Computed independently, for the paper's two group values of (retention, odds against an effect).
REFERENCE = {
    ("thinning", 0.43, 4): [0.0713, 0.0648, 0.0851, 0.1423, 0.2540, 0.5823, 0.9977, 1],
    ("plug-in", 0.43, 4): [0.0482, 0.0452, 0.0548, 0.0852, 0.1649, 0.5973, 0.9999, 1],
    ("power-law", 0.43, 4): [0.0992, 0.0933, 0.1121, 0.1695, 0.3042, 0.7718, 1, 1],
    ("optimal", 0.43, 4): [0.0358, 0.0307, 0.0486, 0.1349, 0.4785, 0.9907, 1, 1],
    ("thinning", 0.23, 51): [0.0103, 0.0094, 0.0120, 0.0193, 0.0350, 0.1039, 0.6836, 0.9925],
    ("plug-in", 0.23, 51): [0.0051, 0.0050, 0.0055, 0.0071, 0.0104, 0.0294, 0.7975, 0.9997],
    ("power-law", 0.23, 51): [0.0125, 0.0120, 0.0134, 0.0173, 0.0258, 0.0732, 0.9278, 0.9999],
    ("optimal", 0.23, 51): [0.0029, 0.0025, 0.0040, 0.0121, 0.0671, 0.8934, 1, 1],
}


@pytest.mark.parametrize(("name", "weight", "odds"), REFERENCE)
def test_reference_curves(name, weight, odds):
    values = dict(zip(MODELS[name].names[:-1], (-np.log(odds), weight), strict=False))
    assert predict(name, TAUBER_COUNTS, **values) == pytest.approx(REFERENCE[name, weight, odds], abs=6e-5)


def test_thinning_agrees_with_listing_every_subset_of_draws():
    draws, expected = np.array([1, 1, 1, 1, 0, 0]), 0
    for kept in map(np.array, product([0, 1], repeat=len(draws))):
        ratio = np.where(draws, 0.7 / 0.4, 0.3 / 0.6) ** kept
        expected += np.where(kept, 0.3, 0.7).prod() * expit(0.5 + np.log(ratio.prod()))
    found = predict("thinning", 4, 6, rate=0.7, chance=0.4, retention=0.3, log_prior_odds=0.5)
    assert found == pytest.approx(expected, rel=1e-12)


@given(
    st.integers(0, 130),
    st.integers(0, 70),
    st.floats(-70, 70),
    st.sampled_from([0, 1e-6, 0.23, 0.9, 1]),
    st.floats(0.01, 0.6),
    st.floats(0, 1),
)
def test_the_thinning_likelihood_is_a_mixture_of_normals(k, failures, prior, retention, noise, response):
    s, f = np.arange(k + 1)[:, None], np.arange(failures + 1)
    weights = stats.binom.logpmf(s, k, retention) + stats.binom.logpmf(f, failures, retention)
    expected = logsumexp(
        weights + stats.norm.logpdf(response, expit(prior + log_bayes_factor(s, s + f)), noise)
    )
    scorer = MODELS["thinning"].bind(pd.DataFrame({"k": [k], "n": k + failures, "response": response}))
    assert scorer.pointwise(np.array([[prior, retention, noise]]))[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["thinning", "thinning-mean", "plug-in", "power-law"])
def test_conservatism_runs_from_the_prior_to_the_optimal_observer(name):
    weight = MODELS[name].names[1]
    optimal = predict("optimal", TAUBER_COUNTS, log_prior_odds=-2)
    assert predict(name, TAUBER_COUNTS, log_prior_odds=-2, **{weight: 1}) == pytest.approx(optimal)
    assert predict(name, TAUBER_COUNTS, log_prior_odds=-2, **{weight: 0}) == pytest.approx([expit(-2)] * 8)


def test_simulated_thinning_has_the_exact_mean():
    table = MODELS["thinning"].simulate(np.tile([-np.log(4), 0.43, 0.01], (4000, 1)), seed=1)
    assert table.groupby("k")["response"].mean().tolist() == pytest.approx(
        REFERENCE["thinning", 0.43, 4], abs=0.015
    )


def test_a_stated_prior_joins_the_persons_own():
    table = pd.DataFrame({"k": [3], "n": 4, "rate": 2 / 3, "prior": 0.2, "response": 0.5})
    optimal = MODELS["optimal"]
    assert optimal.belief(optimal.encode(optimal.read(table)), np.array([[0, 0.1]])) == pytest.approx([0.5])


def test_the_scorer_counts_repeated_missing_and_left_out_rows():
    table = pd.DataFrame(
        {"subject": list("babab"), "k": [6, 7, 6, 9, 2], "n": 10, "response": [0.4, 0.6, 0.4, None, 0.1]}
    )
    scorer, values = MODELS["power-law"].bind(table), np.array([[0.3, 0.5, 0.1], [-1, 2, 0.2]])
    own, data = values[[0, 0, 0, 1, 1]].T, scorer.table
    expected = stats.norm.logpdf(
        data["response"], expit(own[0] + own[1] * log_bayes_factor(data["k"], 10)), own[2]
    )
    assert scorer.participants == ["b", "a"]
    np.testing.assert_allclose(scorer.pointwise(values), expected)
    assert scorer.log_likelihood(np.array([1, 0]), values[::-1]) == pytest.approx(
        [expected[3], expected[:3].sum()]
    )
    counted = np.array([True, False, True, False, True])
    assert scorer.log_likelihood(np.arange(2), values, counted) == pytest.approx([expected[[0, 2]].sum(), 0])
    assert scorer.select(np.array([1])).log_likelihood(np.array([0]), values[1:]) == pytest.approx(
        expected[3]
    )
    assert scorer.resample(values, 0)["response"].isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(
    "text",
    [
        "participant,k,n,response\n1,60,100,0.05\n1,70,100,0.8\n1,80,100,\n",
        "Subject;Heads;Tails;Judgement\n1;60;40;5\n1;70;30;80\n1;80;20;NA\n",
        "id,K of 100,response\n1,60,5%\n1,70,80%\n1,80,-999\n",
    ],
)
def test_judgements_as_people_record_them(tmp_path, text):
    (tmp_path / "j.csv").write_text(text)
    table = read_judgements(tmp_path / "j.csv", missing=["-999"])
    np.testing.assert_allclose(
        table[["k", "n", "response"]], [[60, 100, 0.05], [70, 100, 0.8], [80, 100, np.nan]]
    )
    assert set(table["participant"]) == {"1"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("k,n,response\n5,10,0.5\n11,10,0.5", "row 3: k 11 is above n"),
        ("k,n,response\n2.5,10,0.5", "row 2: k 2.5 is not a count"),
        ("k,n,response\n5,10,-1", "row 2: response -1 is not a probability"),
        ("k,n,response\n5,10,1\n9,10,7", "row 3: response 7 is above 1"),
        ("k,n,response\n5,10,0.2\n6,10,0.4\n9,10,70", "row 4: response 70 is above 1"),
        ("k,n,rate,response\n5,10,1,0.5", "row 2: rate 1 must be above 0 and below 1"),
        ("k,response\n5,0.5", "'n': 'NAME'"),
        ("n_red,n_blue,response\n1,2,0.5", "'rate': '2/3'"),
        ("session,id,k,n,response\na,1,5,10,0.5", "'session.id'"),
        ("k,n,response\n5,10,", "No row has a response"),
    ],
)
def test_impossible_or_ambiguous_judgements_are_refused(tmp_path, text, cause):
    (tmp_path / "j.csv").write_text(text)
    with pytest.raises(InputError, match=f"j.csv.*{cause}"):
        read_judgements(tmp_path / "j.csv")


def test_the_predict_command(cli, tmp_path):
    settings = "--set", f"log_prior_odds={-np.log(51)}", "--set", "retention=0.23"
    result = cli("conservatism", "predict", 70, 87, *settings, "--json", "--plot", tmp_path / "p.svg")
    assert json.loads(result.out)["belief"]["thinning"] == pytest.approx([0.1039, 0.6836], abs=1e-4)
    assert "k 101 is above n" in cli("conservatism", "predict", 101).err
    assert "n up to 2,000" in cli("conservatism", "predict", 5000, "--n", 10_000).err
    assert (
        "retention must lie between 0 and 1" in cli("conservatism", "predict", 5, "--set", "retention=2").err
    )
