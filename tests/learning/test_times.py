"""The response rules, against reference values, long series, SciPy and their own simulations."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import inducta
from inducta import Block, InputError, Learner, Parameter, Task
from inducta.learning import environments
from inducta.learning.learners import get_learner

DIFFUSION, RACE = "q-learning+diffusion", "q-learning+race"


@pytest.fixture(scope="module")
def real(shared):
    return cache(lambda name: inducta.read_trials(shared / "rewards" / f"{name}.csv.gz"))


def log_likelihoods(model, trials, **values):
    learner = get_learner(model).fix(**values).for_data(trials)
    scorer = learner.bind(trials)
    people = np.arange(len(scorer.participants))
    scores = scorer.log_likelihood(people, np.tile(learner.defaults, (len(people), 1)))
    assert scorer.machines[0].in_lanes
    return scores


def bandit(payoffs, trials, **more):
    return Task(environment=environments.bandit(payoffs), groups={"1": [Block(trials=trials)]}, **more)


def probes(times, options):
    """Each response at each time, without feedback. The first trial makes option 1 worth 1."""
    grid = pd.MultiIndex.from_product([range(1, options + 1), times], names=["response", "rt"])
    lesson = pd.DataFrame({"response": [1], "outcome": [1.0]})
    return pd.concat([lesson, grid.to_frame(index=False)], ignore_index=True).assign(participant="a", block=1)


def densities(model, times, options, **values):
    """[response, time], where the first option's logit leads by beta."""
    trace = inducta.predict(model, probes(times, options), alpha=1, initial=0, **values).iloc[1:]
    return trace["p_response"].to_numpy().reshape(options, -1), trace["p_choice"].to_numpy()[:: len(times)]


def wiener(t, away, threshold, w):
    """Feller's series for the boundary at 0, with a drift away from it, summed to 3,000 terms."""
    k = np.arange(1, 3001)[:, None]
    terms = k * np.sin(k * np.pi * w) * np.exp(-((k * np.pi / threshold) ** 2) * t / 2)
    return np.pi / threshold**2 * np.exp(-away * threshold * w - away**2 * t / 2) * terms.sum(axis=0)


@pytest.mark.parametrize(
    ("model", "data", "values", "expected"),
    [
        (
            DIFFUSION,
            "fontanesi2019",
            {"alpha": 0.1, "beta": 5, "threshold": 2, "ndt": 0.8, "bias": 0.45, "max_rt": 4},
            -130.416627,
        ),
        (
            RACE,
            "reversal",
            {"alpha": 0.3, "beta": 2, "threshold": 1, "ndt": 0.1, "urgency": 1, "max_rt": 10},
            -105.357671,
        ),
    ],
)
def test_reference_values(real, model, data, values, expected):
    assert log_likelihoods(model, real(data), **values)[0] == pytest.approx(expected, abs=1e-6)


@cache
def probed(model, times, options):
    return get_learner(model).fix(initial=0).bind(probes(times, options))


def log_densities(model, times, options, **values):
    """Like `densities`, but the trials are read once for all of a property's examples."""
    values = get_learner(model).fix(alpha=1, initial=0, contaminant=0, **values).defaults
    return probed(model, tuple(times), options).pointwise(values[None])[1:].reshape(options, -1)


@given(st.floats(0, 6), st.floats(0.5, 3), st.floats(0.05, 0.95))
def test_diffusion_is_the_long_series(beta, threshold, bias):
    """The grid is fine enough to have a time just either side of where the two short series meet."""
    t = np.geomspace(0.01, 13.5, 4000)
    found = log_densities(DIFFUSION, t + 0.2, 2, beta=beta, threshold=threshold, bias=bias, ndt=0.2)
    places = np.searchsorted(t, threshold**2 * np.array([0.04, 0.0798, 0.08, 0.2, 0.5, 1.49]))
    found, t = np.exp(found[:, places]), t[places]
    expected = [wiener(t, -beta, threshold, 1 - bias), wiener(t, beta, threshold, bias)]
    assert found == pytest.approx(np.array(expected), rel=1e-8)


@given(st.floats(0, 8), st.floats(0.3, 4), st.floats(-3, 6))
def test_race_is_scipys_inverse_gaussians(beta, threshold, urgency):
    t, values = np.array([0.05, 0.3, 1, 4]), {"beta": beta, "threshold": threshold, "urgency": urgency}
    found = log_densities(RACE, t, 3, ndt=0, **values)
    drifts = np.logaddexp(0, urgency + beta * (np.eye(3)[0] - 1 / 3))
    racers = stats.invgauss(1 / (threshold * drifts[:, None]), scale=threshold**2)
    expected = racers.logpdf(t) + racers.logsf(t).sum(axis=0) - racers.logsf(t)
    assert found == pytest.approx(expected, abs=1e-8)


def one_pays(options):
    """A design for twins, who need no environment to be compiled."""
    trial = np.arange(1, 30001)
    response = trial % options + 1
    means = {f"mean_{option}": float(option == 1) for option in range(1, options + 1)}
    columns = {"trial": trial, "response": response, "outcome": 1.0 * (response == 1), **means}
    return pd.DataFrame({"participant": "a", "block": 1, **columns})


CASES = [
    (DIFFUSION, 2, {"beta": 2, "threshold": 1.5, "bias": 0.3}),
    (DIFFUSION, 2, {"beta": 0, "threshold": 1, "bias": 0.9, "lapse": 0.3}),
    (RACE, 3, {"beta": 3, "threshold": 1.2, "urgency": 1}),
    (RACE, 3, {"beta": 8, "threshold": 2, "urgency": 0, "lapse": 0.2}),
]


@pytest.mark.parametrize(("model", "options", "values"), CASES)
def test_densities_integrate_to_the_chances_and_simulations_follow_them(model, options, values):
    values = values | {"ndt": 0.25, "contaminant": 0.1, "max_rt": 25}
    t = np.append(np.linspace(0, 0.25, 11)[:-1], 0.25 + np.geomspace(1e-6, 24.75, 2001))
    density, chances = densities(model, t, options, **values)
    reached = integrate.cumulative_simpson(density, x=t, initial=0)
    assert reached[:, -1].sum() == pytest.approx(1, abs=1e-6)
    assert reached[:, -1] == pytest.approx(chances, abs=1e-6)

    # Option 1 alone pays, so once it has been chosen, the logits are those of `densities`.
    trials = inducta.simulate(model, design=one_pays(options), alpha=1, initial=0, **values)
    trials = trials.query("trial > 100")
    for response, rows in trials.groupby("response"):
        own = reached[response - 1]
        assert stats.binomtest(len(rows), len(trials), own[-1]).pvalue > 0.001
        assert stats.kstest(np.interp(rows["rt"], t, own / own[-1]), "uniform").pvalue > 0.001


def test_a_deadline_makes_misses_that_teach_nothing():
    values = {"alpha": 1, "initial": 0, "beta": 1, "threshold": 2, "contaminant": 0}
    trials = inducta.simulate(DIFFUSION, 20, task=bandit([1, 0], 600, deadline=1.2), **values)
    missed = trials["response"].isna()
    assert trials["rt"].max() <= 1.2
    assert trials.loc[missed, ["rt", "outcome", "correct"]].isna().all(axis=None)
    assert trials.loc[~missed, ["rt", "outcome", "correct"]].notna().all(axis=None)
    t = np.linspace(0.02, 0.9, 401)
    in_time = integrate.simpson(wiener(t, -1, 2, 0.5) + wiener(t, 1, 2, 0.5), x=t)
    assert missed[trials["trial"] > 100].mean() == pytest.approx(1 - in_time, abs=0.015)
    assert inducta.predict(DIFFUSION, trials, **values)["log_p_response"].isna().equals(missed)


def test_bias_is_towards_the_first_option_listed_or_else_sorted():
    values = {"beta": 0, "bias": 0.8, "contaminant": 0}
    trials = pd.DataFrame({"response": ["z", "m"], "outcome": [1, 0], "rt": 1.0})
    task = replace(bandit([1, 0], 2), responses=["z", "m"])
    for found in (inducta.predict(DIFFUSION, trials, task=each, **values) for each in (None, task)):
        assert found["p_choice"].tolist() == pytest.approx([0.2, 0.8])
    listed = inducta.predict(DIFFUSION, trials.assign(option_1="z", option_2="m"), **values)
    assert listed["p_choice"].tolist() == pytest.approx([0.8, 0.2])


def test_each_stage_has_its_own_time_and_a_response_without_one_only_teaches(real):
    trials = real("twostep").query("participant == participant.iloc[0]").dropna(subset="response_2").copy()
    trials.loc[trials.index[::3], "rt"] = np.nan
    trials.loc[trials.index[::4], "rt_2"] = np.nan
    values = {"alpha": 0.4, "beta": 2, "stick": 0.5}
    choices = inducta.predict("q-learning", trials, **values)
    second = choices["p_response_2"]
    expected = 0
    for chance, rt in ((choices["p_response"] / second, trials["rt"]), (second, trials["rt_2"])):
        t, away = rt.dropna().to_numpy() - 0.1, -special.logit(chance[rt.notna()].to_numpy())
        decided = np.where(t > 0, wiener(np.abs(t), away, 1.5, 0.5), 0)
        expected += np.log(0.98 * decided + 0.01 / trials[["rt", "rt_2"]].max(axis=None)).sum()
    assert log_likelihoods(DIFFUSION, trials, ndt=0.1, **values) == pytest.approx([expected])
    first_only = get_learner(DIFFUSION).bind(trials.drop(columns="rt_2"))
    assert any("second stage has no times" in note for note in first_only.record.notes)


def test_long_products_of_densities_neither_overflow_nor_underflow():
    trials = pd.DataFrame({"participant": "a", "block": 1, "response": [1, 2] * 500, "outcome": 1.0})
    values = {"beta": 0, "ndt": 0, "contaminant": 0}
    sharp = log_likelihoods(DIFFUSION, trials.assign(rt=0.001), threshold=0.1, **values)
    assert sharp == pytest.approx(1000 * np.log(wiener(0.001, 0, 0.1, 0.5)))
    slow = log_likelihoods(DIFFUSION, trials.assign(rt=5.0), threshold=0.1, **values)
    assert slow == pytest.approx([1000 * (np.log(100 * np.pi) - np.pi**2 * 250)])


def _start(m, p, block):
    pass


def _weigh(m, p, block, stimulus, weights):
    for response in range(block.responses):
        weights[response] = 7 * p.bias**response * (response < 2)


def _update(m, p, block, stimulus, response, outcome):
    pass


def test_an_own_learner_may_write_weights_of_zero_and_have_a_name_of_the_rules():
    own = Learner("own", (Parameter("bias", 0, 1, 0.25),), _start, _weigh, _update).with_rule("diffusion")
    pairs = {"option_1": [1, 1, 1, 1], "option_2": [2, 2, 3, 3], "response": [1, 2, 1, 3]}
    trials = pd.DataFrame({"participant": "a", "block": 1, "outcome": 1.0, "rt": 0.6, **pairs})
    found = log_likelihoods(own, trials, diffusion_bias=0.4, drift_scale=0.5, max_rt=2)
    drifts = 0.5 * np.log([4, 1 / 4, 1e9, 1e-9])
    decided = wiener(0.3, -drifts, 1.5, np.array([0.6, 0.4, 0.6, 0.4]))
    assert found == pytest.approx([np.log(0.98 * decided + 0.005).sum()])


@pytest.fixture(scope="module")
def trials():
    return inducta.simulate(DIFFUSION, 4, task=bandit([0.8, 0.2], 300), alpha=0.2, beta=2, ndt=0.4)


@pytest.fixture(scope="module")
def fit(trials):
    return inducta.fit(DIFFUSION, trials, jobs=1)


def test_a_fit_finds_the_parameters_in_spite_of_fast_guesses(trials, fit):
    assert trials["rt"].min() < 0.3
    assert fit.table["ndt"].to_numpy() == pytest.approx(0.4, abs=0.03)
    assert fit.table["threshold"].to_numpy() == pytest.approx(1.5, abs=0.15)
    assert (fit.table["max_rt"] == trials["rt"].max()).all()


def test_like_keeps_the_fits_longest_time(trials, fit):
    quickest = trials.groupby("participant", observed=True)["rt"].max().argmin()
    own = trials[trials["participant"] == fit.table["participant"][quickest]]
    trace = inducta.predict(DIFFUSION, own, like=fit)
    assert trace["log_p_response"].sum() == pytest.approx(fit.table["log_likelihood"][quickest])


def test_twins_have_times_of_their_own(trials, fit):
    twins = inducta.simulate(DIFFUSION, design=trials, like=fit)
    assert not twins["rt"].isin(trials["rt"]).any()
    assert stats.ks_2samp(twins["rt"], trials["rt"]).pvalue > 0.01
    assert "rt" not in inducta.simulate("q-learning", design=trials)


def test_a_density_is_never_compared_with_a_probability(trials, fit):
    choices = inducta.fit("q-learning", trials, jobs=1)
    for attempt in (
        lambda: inducta.fit(["q-learning", DIFFUSION], trials),
        lambda: inducta.recover(["q-learning", RACE], task="bandit"),
        lambda: inducta.power(["q-learning", RACE], task="bandit"),
        lambda: inducta.compare(fit, choices),
        lambda: inducta.compare(*(each.table.drop(columns="fingerprint") for each in (fit, choices))),
    ):
        with pytest.raises(InputError, match="density of choices and times"):
            attempt()
    slower = inducta.fit(RACE, trials.assign(rt=trials["rt"] + 0.1), starts=1, jobs=1)
    with pytest.raises(InputError, match="different data"):
        inducta.compare(fit.table, slower.table)


TWO = pd.DataFrame({"response": [1, 2], "outcome": [1, 0], "rt": 0.5})


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: get_learner("q-learning+difusion"), "diffusion"),
        (lambda: get_learner("q-learning+race+race"), "already has"),
        (lambda: get_learner("go-no-go+race"), "do nothing"),
        (lambda: get_learner(RACE).free("max_rt"), "cannot be estimated"),
        (lambda: inducta.simulate(RACE, task="go-no-go"), "nogo"),
        (lambda: inducta.simulate(DIFFUSION, task="set-sizes"), r"not 3\. q-learning\+race"),
        (lambda: inducta.predict(DIFFUSION, probes([1.0], 3)), "2 options on offer, not 3"),
        (lambda: inducta.predict(RACE, TWO.drop(columns="rt")), "needs reaction times"),
        (lambda: inducta.predict(RACE, TWO.assign(response=["go", "nogo"])), "response nogo"),
    ],
)
def test_refusals_name_their_cause(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_checks_have_each_persons_quantiles_for_right_and_wrong_answers(trials, fit):
    table = fit.checks.tables["times"]
    people = table[(table["source"] == "people") & (table["panel"] == "wrong, slow (90%)")]
    first_stage = trials[(trials["trial"] <= 50) & (trials["correct"] == 0)]
    expected = first_stage.groupby("participant", observed=True)["rt"].quantile(0.9).mean()
    assert people.iloc[0, 2:4].tolist() == pytest.approx([25.5, expected])
    medians = table[table["panel"] == "right, median"].groupby("source")["reaction time (s)"].mean()
    assert medians[DIFFUSION] == pytest.approx(medians["people"], rel=0.05)


def test_a_design_without_times_gives_twins_with_times(trials):
    design = trials.drop(columns="rt")
    twins = inducta.simulate(DIFFUSION, design=design, alpha=0.2, beta=2, ndt=0.4)
    assert stats.ks_2samp(twins["rt"], trials["rt"]).pvalue > 0.01
    with pytest.raises(InputError, match="needs reaction times"):
        inducta.fit(DIFFUSION, design, jobs=1)

    recovery = inducta.recover(DIFFUSION, design, participants=8, starts=3, jobs=1)
    assert recovery.parameters.set_index("parameter").loc["ndt", "r"] > 0.95


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fixed": {"ndt": 300}}, "ndt is in seconds"),
        ({"fixed": {"max_rt": 0.3}, "free": ["contaminant"]}, "take decisions for guesses"),
    ],
)
def test_a_fit_refuses_values_that_leave_only_guesses(trials, options, cause):
    with pytest.raises(InputError, match=cause):
        inducta.fit(DIFFUSION, trials, jobs=1, **options)


def test_a_fit_warns_of_a_longest_guess_that_does_not_suit_the_times(trials, fit):
    def warnings(fit):
        return " ".join(finding.text for finding in fit.record.findings if finding.kind == "warning")

    assert not warnings(fit)
    paused = trials.assign(rt=trials["rt"].mask(trials.index == 5, 600))
    with_pause = inducta.fit(DIFFUSION, paused, starts=3, jobs=1)
    assert "up to 600 s" in warnings(with_pause)
    assert with_pause.checks.tables["times"]["upper"].max() < 3 * paused["rt"].quantile(0.99)
    short = inducta.fit([DIFFUSION, f"{DIFFUSION}(max_rt=1)"], trials, starts=1, jobs=1)
    assert f"{(trials['rt'] > 1).mean():.0%} of them are longer than 1 s" in warnings(short)


def test_a_formula_finds_a_difference_in_caution():
    values = {"alpha": 0.2, "beta": 2}
    groups = [
        inducta.simulate(DIFFUSION, 4, task="bandit", seed=seed, threshold=threshold, **values).assign(
            participant=lambda rows, seed=seed: rows["participant"].astype(str) + "ab"[seed], careful=seed
        )
        for seed, threshold in enumerate([1.2, 2.0])
    ]
    options = {"formula": "threshold ~ careful", "fixed": {**values, "ndt": 0.3}, "jobs": 1}
    found = inducta.fit(DIFFUSION, pd.concat(groups), "hierarchical", **options)
    planted = np.diff(special.ndtri((np.array([1.2, 2.0]) - 0.1) / 5.9))
    assert found.effects["estimate"].to_numpy() == pytest.approx(planted, abs=0.1)
