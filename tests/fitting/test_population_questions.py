"""Formulas, tables of people, pairing, and what a hierarchical fit writes."""

import warnings

import arviz
import numpy as np
import pandas as pd
import pytest
from fitting.gauges import GAUGE, GAUGES, readings
from scipy import stats
from scipy.special import ndtr

import inducta
from inducta.fitting.population import sweeps
from inducta.fitting.population.covariates import variables, with_covariates
from inducta.fitting.population.formula import columns, parse
from inducta.fitting.population.question import FitWarning
from inducta.fitting.population.regressions import regressions_of
from inducta.fitting.problem import Problem
from inducta.workflow.fitted import read_fitted

RANDOM = np.random.default_rng(0)
TRAITS = RANDOM.normal(0, 0.8, (16, 1))
VISITS = pd.concat(
    readings(TRAITS + RANDOM.normal(shift, 0.1, TRAITS.shape), 0.1, drug=drug, group=np.tile(["x", "y"], 8))
    for drug, shift in (("off", 0), ("on", 0.25))
)


def regression(formula, table):
    problem = Problem(GAUGE, GAUGE.bind(table), 0)
    formulas = parse(formula)
    found = variables(problem.scorer.table, formulas[0].variables, problem.used)
    return regressions_of(problem, found, formulas, {"": problem.used}).spans[0].regression


def test_pairing_finds_a_small_change_in_people_who_differ_much():
    few = readings(np.sin(np.arange(15.0))[:, None], 0.1, drug="third")
    fit = inducta.fit(GAUGE, pd.concat([VISITS, few]), "hierarchical", by="drug", jobs=1)
    assert dict(fit.posterior()["a"].sizes) == {"chain": 4, "draw": 250, "drug": 3, "participant": 16}
    assert (fit.reliability["lower"] < 0.5).tolist() == [False, True, True]
    contrast, reliability = fit.contrasts.iloc[0], fit.reliability.iloc[0]
    assert (contrast["a"], contrast["b"]) == ("off", "on")
    assert contrast["lower"] < (ndtr(TRAITS) - ndtr(TRAITS + 0.25)).mean() < contrast["upper"] < -0.03
    assert reliability["lower"] > 0.9
    assert fit.table["a"].to_numpy()[:32] == pytest.approx(ndtr(VISITS["reading"]), abs=0.07)


def test_effects_are_written_with_what_arviz_needs_and_strangers_are_named(tmp_path):
    people = pd.DataFrame(
        {"ID": [f"sub-{i}" for i in range(2, 19)], "Age": [*(30 + 10 * TRAITS[1:, 0]), 5, 6]}
    )
    people.loc[0, "Age"] = np.nan
    people["Age"] += RANDOM.normal(0, 3, len(people))
    people.to_csv(tmp_path / "people.csv", sep=";", decimal=",", index=False)
    options = {"people": tmp_path / "people.csv", "formula": "a ~ age + drug", "jobs": 1}
    with pytest.warns(FitWarning, match="participant"):
        fit = inducta.fit(GAUGE, VISITS, "hierarchical", **options)
    named = [caution.rpartition(": ")[2] for caution in fit.cautions[:3]]
    assert named == ["participants sub-17, sub-18.", "participant 001.", "participant 002."]
    fit.write(tmp_path / "out")
    effects = pd.read_csv(tmp_path / "out/effects.csv").set_index("term")
    assert 0.05 < effects.loc["age", "lower"] < effects.loc["age", "upper"] < 0.13
    assert 0.1 < effects.loc["drug[T.on]", "lower"] < 0.25 < effects.loc["drug[T.on]", "upper"]
    assert effects["slope_sd"].notna().tolist() == [False, True]
    assert (tmp_path / "out/effects.svg").is_file()
    conditions = pd.read_csv(tmp_path / "out/conditions.csv").pivot(index="participant", columns="drug")["a"]
    assert (conditions["on"] > conditions["off"]).all()
    scorer, values = read_fitted(tmp_path / "out", GAUGE).for_scorer(fit.scorers["gauge"])
    scores = scorer.log_likelihood(np.arange(len(values)), values)
    assert scores == pytest.approx(fit.table["log_likelihood"], abs=1e-3)
    loo = arviz.loo(arviz.from_netcdf(tmp_path / "out/posterior-gauge.nc"))
    assert loo.elpd_loo == pytest.approx(fit.scores["log_evidence"].sum(), abs=1.5)
    assert fit.scores["held_out"].between(-15, 3).all()


def test_parameters_can_be_correlated_and_a_fit_resumes_to_the_same_draws(tmp_path, monkeypatch):
    data = readings(np.hstack([TRAITS, RANDOM.normal(-TRAITS, 0.4)]), 0.1)
    whole = inducta.fit(GAUGES, data, "hierarchical", correlated=True, jobs=1)
    assert whole.correlations.iloc[0]["upper"] < -0.5
    run, calls = sweeps.Stretch.run, []

    def interrupted(stretch):
        calls.append(stretch.count)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return run(stretch)

    monkeypatch.setattr(sweeps.Stretch, "run", interrupted)
    monkeypatch.setattr(sweeps, "WORTH_A_THREAD", 1e-9)
    options = {"correlated": True, "jobs": 2, "checkpoint": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        inducta.fit(GAUGES, data, "hierarchical", **options)
    assert inducta.fit(GAUGES, data, "hierarchical", **options).posterior().equals(whole.posterior())
    assert calls[3] == calls[4]


@pytest.mark.parametrize(
    ("term", "standard_error", "freedom"),
    [
        ("group", (0.34 * 4 / 30) ** 0.5, 28),
        ("condition", (2 * (0.3 * 0.25 + 0.09) / 30) ** 0.5, 29),
        ("covariate", (0.34 / 29) ** 0.5, 28),
    ],
)
def test_power_for_an_effect_is_that_of_the_t_test_where_readings_are_normal(term, standard_error, freedom):
    effect = {"a": 2.4 * standard_error}
    power = inducta.power(GAUGE, effect=effect, term=term, participants=30, pool=200, jobs=1).table.iloc[0]
    expected = stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, 2.4)
    assert power["power"] == pytest.approx(expected, abs=2.5 * (power["upper"] - power["power"]))


def test_only_terms_that_vary_within_people_get_slopes():
    found = regression("a ~ group * drug", VISITS)
    assert found.terms == ["group[T.y]", "drug[T.on]", "group[T.y]:drug[T.on]"]
    assert found.varying == ["drug[T.on]"]


def test_units_and_origins_do_not_change_the_model():
    table = VISITS.assign(age=np.tile(np.arange(16.0) ** 1.5, 2)).iloc[:-3]
    years = regression("a ~ age * drug", table)
    months = regression("a ~ age * drug", table.assign(age=12 * table["age"] + 24_000))
    assert months.between == pytest.approx(years.between, abs=1e-6)
    assert 12 * months.to_effects[0] == pytest.approx(years.to_effects[0])


def test_a_caret_is_a_power_as_in_r():
    table = pd.DataFrame({"age": [1, 2, 3], "x^y": [0, 1, 5]})
    found = columns(parse("a ~ I(age^2) + (age + `x^y`)^2"), table)
    assert found.to_numpy().T.tolist() == [[1, 4, 9], [1, 2, 3], [0, 1, 5], [0, 2, 15]]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("scale(age)", [-1, 0, 1]),
        ("center(age):`BDI total`", [-40, 0, 90]),
        ("I(scale(age) ** 2)", [1, 0, 1]),
        ("center(`BDI total`)", [-2, -1, 3]),
        ("bdi.total", [4, 5, 9]),
    ],
)
def test_a_term_gets_the_columns_that_it_names(term, expected):
    table = pd.DataFrame({"age": [20, 30, 40], "BDI total": [4, 5, 9], "bdi.total": [4, 5, 9]})
    formulas = parse(f"a ~ {term}")
    found = columns(formulas, variables(table, formulas[0].variables, np.ones(3, bool)))
    assert found.iloc[:, 0].tolist() == pytest.approx(expected)


def test_a_table_of_people_may_have_a_row_for_each_visit():
    people = pd.DataFrame(
        {"subject": [1, 1, 2, 2], "drug": ["on", "off"] * 2, "dose": ["5", "0", "7,5", "0"]}
    )
    joined, _ = with_covariates(VISITS, people, ["dose"])
    assert variables(joined, ["dose"], np.ones(4, bool))["dose"].tolist() == [0, 0, 5, 7.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "a ~ drug", "method": "ml"}, "needs the method 'hierarchical'"),
        ({"formula": "drug"}, "needs one ~"),
        ({"formula": "a ~ drug + (1 | participant)"}, "Leave the part with"),
        ({"formula": "a ~ 0 + drug"}, "keep its intercept"),
        ({"formula": "a ~ drug +"}, "cannot be read"),
        ({"formula": "a ~ reading^2"}, r"written as I\(reading"),
        ({"formula": "a ~ drug", "fixed": {"a": 0.5}}, "a is fixed"),
        ({"formula": "a ~ drugs"}, "Did you mean 'drug'"),
        ({"formula": "c ~ drug"}, "no fitted parameter 'c'"),
        ({"formula": "a ~ noise"}, "noise is the same for all"),
        ({"formula": "a ~ np.log(gauge)"}, "not a finite number"),
        ({"formula": "a ~ reading + I(2 * reading)"}, "follows from reading"),
        ({"formula": "a ~ drug", "by": "drug"}, "cannot also be in the formula"),
        ({"people": pd.DataFrame({"participant": [1]})}, "needs a formula"),
        (
            {"formula": "a ~ x", "people": pd.DataFrame({"participant": ["p"], "x": 1})},
            "None of its participants",
        ),
        (
            {"formula": "a ~ x", "people": pd.DataFrame({"participant": 1, "x": [1, 2]})},
            "row 2: This participant",
        ),
        ({"formula": "a ~ group", "people": pd.DataFrame({"participant": [1], "group": "y"})}, "differs for"),
        (
            {
                "formula": "a ~ x",
                "people": pd.DataFrame({"participant": range(1, 8), "x": [*"123456", "old"]}),
            },
            "holds numbers, and also 'old'",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_faulty_questions_are_refused(options, message):
    with pytest.raises(inducta.InputError, match=message):
        inducta.fit(GAUGE, VISITS, **{"method": "hierarchical", **options})


def test_a_learner_switches_with_the_condition_and_the_order_of_people_does_not_matter():
    visits = [
        inducta.simulate("q-learning", 6, task="bandit", seed=drug, alpha=alpha, beta=8).assign(session=drug)
        for drug, alpha in enumerate([0.1, 0.6])
    ]
    trials = pd.concat(visits)[["participant", "session", "block", "response", "outcome"]]
    backwards = trials.sort_values("participant", ascending=False, kind="stable")
    options = {"method": "hierarchical", "formula": "alpha ~ session", "sweeps": 1000, "jobs": 1}
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        first, second = (inducta.fit("q-learning", table, **options).effects for table in (trials, backwards))
    assert first["lower"][0] > 0.5
    assert first.equals(second)
