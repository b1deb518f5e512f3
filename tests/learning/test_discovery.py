"""Showing a learner's rules; and the learners of causal structures and of trends."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal, norm

import inducta
from inducta import InputError, Rules
from inducta.learning.discovery import courses
from inducta.learning.discovery.courses import Course
from inducta.learning.discovery.holding import rule_columns
from inducta.learning.learners import get_learner

CAUSAL = get_learner("causal-structures")
WORDS = {
    "cue": "cue alone decides",
    "context": "context alone decides",
    "pair": "cue and context decide together",
}


@pytest.fixture(scope="module")
def trials():
    return inducta.simulate(CAUSAL, 3, seed=1)


def by_regression(levels, happened, initial, variance, diffusion, noise):
    """The density of all earlier events, and the last trial's expectation, from one joint normal."""
    times = np.arange(1, len(levels) + 1)
    covariance = (levels[:, None] == levels) * (variance + diffusion * np.minimum.outer(times, times))
    earlier, errors = covariance[:-1, :-1] + noise * np.eye(len(levels) - 1), happened[:-1] - initial
    expected = initial + covariance[-1, :-1] @ np.linalg.solve(earlier, errors)
    return multivariate_normal(cov=earlier).logpdf(errors), expected


@pytest.mark.parametrize("features", [("food", "place"), ("food", "place", "hour")])
def test_causal_structures_agree_with_a_joint_normal(features):
    rng, values = np.random.default_rng(0), {"initial": 0.3, "variance": 0.2, "diffusion": 0.03, "noise": 0.4}
    shown = pd.DataFrame({name: rng.choice(list("abcd")[: 4 - i], 25) for i, name in enumerate(features)})
    table = shown.assign(response=rng.choice(["sick", "well"], 25), outcome=rng.integers(2, size=25))
    trace = inducta.predict(CAUSAL, table, columns={"stimulus": "+".join(features)}, beta=3, **values)
    said_sick = (table.response == "sick").to_numpy()
    happened = (said_sick == table.outcome).to_numpy(float)
    structures = [*(shown[name].to_numpy() for name in features), shown.agg("".join, axis=1).to_numpy()]
    for row in (1, 2, 9, 24):
        fits = [by_regression(levels[: row + 1], happened[: row + 1], **values) for levels in structures]
        evidence, expected = np.transpose(fits)
        columns = [*(f"p_{name}_alone" for name in features), "p_together"]
        np.testing.assert_allclose(trace[columns].iloc[row], softmax(evidence))
        sick = expit(3 * (2 * softmax(evidence) @ expected - 1))
        assert trace.p_response.iloc[row] == pytest.approx(sick if said_sick[row] else 1 - sick)


def test_causal_structures_reproduce_the_transfer_trials(shared):
    trace = inducta.predict(CAUSAL, shared / "structure/contexts.csv.gz")
    tests = trace[(trace.phase == "test") & trace.response.notna()]
    tests = tests.assign(
        people=tests.response == "sick",
        model=tests.p_response.where(tests.response == "sick", 1 - tests.p_response),
    )
    means = tests.groupby(["condition", "cue", "context"], observed=True)[["people", "model"]].mean()
    published = [0.92, 0.2, 0.92, 0.2, 0.92, 0.92, 0.2, 0.2, 0.91, 0.2, 0.2, 0.2]
    np.testing.assert_allclose(means.model, published, atol=0.006)
    assert means.people.corr(means.model) == pytest.approx(0.975, abs=0.001)
    named = {"irrelevant": WORDS["cue"], "additive": WORDS["context"], "modulatory": WORDS["pair"]}
    assert tests.rule.tolist() == tests.condition.map(named).tolist()
    assert trace.rule[trace.response.isna() & (trace.phase == "training")].notna().all()


def test_trend_bayes_agrees_with_closed_forms():
    """Without drift a filter's mean is a weighted average, and the evidence is a product of densities."""
    values = {"beta": 6, "directed": 2, "noise": 0.1, "trust": 0.2, "rate": 0.5, "pull": 3, "edge": 0.4}
    table = pd.DataFrame(
        {
            "block": [1, 1, 1, 1, 1, 2, 2, 2, 2],
            "response": [1, 2, 3, 4, 4, 2, 2, 3, 1],
            "outcome": [0.15, 0.3, 0.5, 0.8, 0.1, 0.6, 0.7, 0.45, 0.9],
        }
    )
    last = inducta.predict("trend-bayes", table, outcome_range=(0, 1), stick=0, **values).iloc[-1]

    def beliefs(options, outcomes):
        line = 0.8 * np.linspace(-0.5, 0.5, 4)[np.array(options) - 1]
        densities = [norm(0.5 + line, 0.1), norm(0.5 - line, 0.1), norm(0.5, 12**-0.5)]
        return softmax([density.logpdf(outcomes).sum() for density in densities])

    trust = 0.2 + 0.8 * 0.5 * beliefs([1, 2, 3, 4], [0.15, 0.3, 0.5, 0.8])[:2].sum()
    rising, falling, _ = beliefs([2, 3], [0.6, 0.45])
    precision = 12 + np.array([0, 2, 1, 0]) / 0.1
    mean = (12 * 0.5 + np.array([0, 1.3, 0.45, 0]) / 0.1) / precision
    ends = [0.4 + 3 * trust * falling, 0, 0, 0.4 + 3 * trust * rising]
    expected = [trust, rising, falling, softmax(6 * mean + 2 * precision**-0.5 + ends)[0]]
    np.testing.assert_allclose(last[["trust", "p_rising", "p_falling", "p_response"]].astype(float), expected)


def test_trend_bayes_learns_to_learn_only_where_there_are_trends():
    def gains(rate):
        played = inducta.simulate("trend-bayes", 300, rate=rate, jobs=1)
        thirds = played.groupby([played.trend != 0, (played.block - 1) // 10]).outcome.mean().unstack()
        return (thirds[2] - thirds[0]).tolist()

    without_trend, with_trend = gains(rate=0.05)
    assert with_trend > 2
    assert without_trend < 0.5
    assert np.abs(gains(rate=0)).max() < 0.5


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("causal-structures", {"response": list("abc"), "outcome": [0, 1, 1]}, "needs two responses"),
        ("causal-structures", {"response": list("aba"), "outcome": [0, 1, 1]}, "features"),
        ("trend-bayes", {"response": [1, 2, 3], "outcome": [0, 1, 1]}, "pay points"),
        ("trend-bayes", {"response": list("sdf"), "outcome": [3, 9, 5]}, "order of the options d, f, s"),
        ("q-learning", {"response": [1, 2], "outcome": [0, 1]}, "has no rules to show"),
    ],
)
def test_a_design_that_does_not_suit_is_refused(name, table, message):
    with pytest.raises(InputError, match=message):
        inducta.discover(name, pd.DataFrame(table))


@given(
    st.lists(
        st.tuples(st.sampled_from([0.0, 0.1, 0.5, 0.9, 1.0]), st.integers(0, 5)), min_size=1, max_size=40
    ),
    st.integers(1, 4),
    st.sampled_from([(), ("b",)]),
)
def test_a_rule_holds_in_just_the_runs_that_a_plain_loop_finds(steps, lasting, vague):
    first, breaks = np.transpose(steps)
    blocks = np.cumsum(breaks == 0)
    found = rule_columns(
        [Course(["a", "b"], np.column_stack([first, 1 - first]))], blocks, vague, 0.5, lasting
    )
    held, onsets = [], []
    for (_, side), run in groupby(zip(blocks, np.sign(first - 0.5), strict=True)):
        length = len(list(run))
        holds = length >= lasting and (side > 0 or (side < 0 and not vague))
        held += [holds] * length
        onsets += [holds] + [False] * (length - 1)
    assert found.rule_held.tolist() == held
    assert found.rule_onset.tolist() == onsets
    assert found.rule.tolist() == np.where(first >= 0.5, "a", "b").tolist()


def test_the_rule_that_takes_hold_is_the_one_that_made_the_block(trials):
    found, trace = inducta.discover(CAUSAL, trials), inducta.predict(CAUSAL, trials)
    last_held = found.held.drop_duplicates(["participant", "block"], keep="last")
    blocks = trials[trials.phase == "learning"].drop_duplicates(["participant", "block"])
    assert last_held.rule.tolist() == [WORDS[name] for name in blocks.mapping]
    for name in ("rule", "p_rule", "rule_held", "rule_onset"):
        assert trace[name].tolist() == found.trials[name].tolist()
    assert found.held.took_hold.tolist() == trace.trial[trace.rule_onset == 1].tolist()
    cue_held = trace[(trace.rule_held == 1) & (trace.rule == WORDS["cue"])]
    assert found.summary.set_index("rule").correct[WORDS["cue"]] == pytest.approx(cue_held.correct.mean())
    assert found.summary.trials.sum() == trace.rule_held.sum()

    own = trace[trace.participant == "2"]
    np.testing.assert_allclose(found.probabilities(2)[WORDS["pair"]], own.p_together)
    row = own[(own.block == 3) & (own.trial == 9)].iloc[0]
    assert found.likeliest(2, 9, block=3).iloc[0].tolist() == [row.rule, row.p_rule]
    for asked, message in {
        (2, 9): "several blocks",
        (2, 99): "no trial 99",
        (7, 1): "no participant",
    }.items():
        with pytest.raises(InputError, match=message):
            found.likeliest(*asked)


def test_each_person_has_their_own_values_in_any_order_of_rows(trials):
    like = pd.DataFrame({"participant": ["1", "2", "3"], "variance": [0.01, 0.5, 0.1]})
    like = like.assign(initial=0.2, diffusion=0.0, beta=3.0)
    mixed = trials.sort_values(["block", "trial"], kind="stable")
    trace = inducta.predict(CAUSAL, mixed, like=like)
    alone = inducta.discover(CAUSAL, trials, variance=0.5, initial=0.2, diffusion=0).probabilities(2)
    np.testing.assert_allclose(trace.p_rule[trace.participant == "2"], alone.max(axis=1))
    pd.testing.assert_frame_equal(inducta.discover(CAUSAL, mixed, like=like).probabilities(2), alone)


def test_trials_without_numbers_are_counted_within_each_block(trials):
    unnumbered = inducta.discover(CAUSAL, trials.drop(columns="trial"), task="contexts")
    pd.testing.assert_frame_equal(unnumbered.held, inducta.discover(CAUSAL, trials).held, check_dtype=False)


def _snapshot(m, p, block, out):
    for structure in range(3):
        out[structure] = m.evidence[structure]


def test_a_snapshot_gives_what_observe_does_in_batches_of_any_size(trials, monkeypatch):
    def weigh(task, evidence):
        return dict(zip(WORDS.values(), softmax(evidence, axis=1).T, strict=True))

    monkeypatch.setattr(courses, "_NUMBERS_AT_ONCE", 1500)  # two people
    own = replace(CAUSAL, rules=Rules(weigh, snapshot=_snapshot, size=lambda task: 3))
    pd.testing.assert_frame_equal(inducta.predict(own, trials), inducta.predict(CAUSAL, trials))


@pytest.mark.parametrize(
    ("weigh", "message"),
    [
        (lambda task, numbers: numbers, "must return a dictionary"),
        (lambda task, numbers: {"always": 1.0}, "for every trial"),
        (lambda task, numbers: dict.fromkeys("ab", np.ones(len(numbers))), "add up to 1 at most"),
        (lambda task, numbers: {}, "no rules to weigh"),
    ],
)
def test_faulty_rules_are_named(trials, weigh, message):
    with pytest.raises(InputError, match=message):
        inducta.discover(replace(CAUSAL, rules=Rules(weigh)), trials)


def test_a_fit_gets_a_section_only_where_there_are_rules(trials):
    values = np.tile(CAUSAL.defaults, (3, 1))
    [section] = CAUSAL.bind(trials).sections(values)
    assert "took hold for 3 of 3 participants" in section.parts[0].text
    assert replace(CAUSAL, rules=Rules(lambda task, numbers: {})).bind(trials).sections(values) == []


def test_the_command_writes_rules_as_plain_text(trials, cli, tmp_path):
    table = pd.DataFrame(trials.stimulus.str.split(" at the ").tolist(), columns=["<b>$food$", "place"])
    table.join(trials[["participant", "block", "trial", "response", "outcome"]]).to_csv(
        tmp_path / "trials.csv", index=False
    )
    reading = (tmp_path / "trials.csv", "--column", "stimulus=<b>$food$+place")
    result = cli("discover", *reading, "--model", CAUSAL.name, "--show", 2, "--out", tmp_path / "rules")
    assert "<b>$food$ alone decides" in result.out
    assert "&lt;b&gt;$food$ alone decides" in (tmp_path / "rules/report.html").read_text(encoding="utf-8")
    assert "Participant 2" in (tmp_path / "rules/rules-person-1.svg").read_text(encoding="utf-8")
    assert len(pd.read_csv(tmp_path / "rules/rules-by-trial.csv")) == len(trials)
