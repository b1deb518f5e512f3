import json
from fractions import Fraction
from math import comb, exp, log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inducta import InputError
from inducta.coincidences import coin

REFERENCE = {
    47: -1.905927,
    51: -2.064441,
    55: -1.588399,
    59: -0.471737,
    63: 1.300151,
    70: 6.057502,
    87: 28.199243,
    99: 60.094427,
}


@pytest.mark.parametrize(("k", "expected"), REFERENCE.items())
def test_the_papers_design(k, expected):
    assert coin(k, 100).log_bayes_factor == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 40), st.integers(0, 40), st.fractions("1/50", "49/50", max_denominator=50))
def test_any_chance_rate_against_exact_fractions(hits, misses, chance):
    n = hits + misses
    exact = Fraction(1, n + 1) / (comb(n, hits) * chance**hits * (1 - chance) ** misses)
    assert coin(hits, n, chance=float(chance)).log_bayes_factor == pytest.approx(log(exact), abs=1e-9)


@pytest.mark.parametrize(
    ("odds", "verdict"),
    [(1e-6, "mere coincidence"), (0.01, "suspicious coincidence"), (1, "evidence of a regularity")],
)
def test_ten_heads_under_different_priors(odds, verdict):
    result = coin(10, 10, prior_odds=odds)
    assert result.posterior == pytest.approx(1024 * odds / (1024 * odds + 11))
    assert result.verdict == verdict


def test_overwhelming_evidence_does_not_overflow():
    assert coin(10**6, 10**6).posterior == 1
    assert coin(50, 100).verdict == "unremarkable"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"k": 11, "n": 10}, "above n"),
        ({"k": 1.5, "n": 10}, "whole number"),
        ({"k": 1, "n": float("nan")}, "whole number"),
        ({"k": 1, "n": 2, "chance": 1}, "chance rate"),
        ({"k": 1, "n": 2, "prior_odds": 0}, "prior odds"),
    ],
)
def test_impossible_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        coin(**arguments)


def test_command(cli, tmp_path):
    ran = cli(
        "coincidence",
        "coin",
        3,
        3,
        "--chance",
        "1/6",
        "--prior-odds",
        "1:54",
        "--json",
        "--plot",
        tmp_path / "a.svg",
    )
    printed = json.loads(ran.out)
    assert exp(printed["log_bayes_factor"]) == pytest.approx(54)
    assert printed["posterior"] == pytest.approx(0.5)
    assert "3 successes observed" in (tmp_path / "a.svg").read_text()
    assert "got -1" in cli("coincidence", "coin", -1, 3).err


@pytest.mark.parametrize("typed", [["HHTHT"], ["hht", "ht"], ["H,H,T,H,T"], ["3", "5"]])
def test_flips_can_be_typed(cli, typed):
    printed = json.loads(cli("coincidence", "coin", *typed, "--json").out)
    assert (printed["k"], printed["n"]) == (3, 5)
    assert exp(printed["log_bayes_factor"]) == pytest.approx(2**5 / (6 * 10))


@pytest.mark.parametrize("typed", [["11010"], ["HHXT"], ["HHT", "5"], ["3", "5", "7"], ["1.5", "3"], [""]])
def test_what_is_neither_flips_nor_two_counts_is_refused(cli, typed):
    ran = cli("coincidence", "coin", *typed)
    assert ran.status == 1 and "such as HHTHT" in ran.err
