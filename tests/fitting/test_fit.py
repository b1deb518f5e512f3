from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fitting.toys import ONE, TWO, Coins, chance, tosses
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import betaln, xlogy
from scipy.stats import beta

import inducta
from inducta import InputError, Parameter

DATA = tosses(a=(3, 7, 20, 1), b=(0, 9, 5, 0), c=(30, 10, 30, 11))
counts = st.tuples(*[st.integers(0, 60)] * 4).filter(lambda c: c[0] + c[1] and c[2] + c[3])


@given(counts)
def test_maximum_likelihood_and_map_have_their_closed_forms(count):
    h, t, k, u = count
    row = inducta.fit(TWO, tosses(a=count)).table.iloc[0]
    p, q = h / (h + t), k / (k + u)
    best = xlogy(h, p) + xlogy(t, 1 - p) + xlogy(k, q) + xlogy(u, 1 - q)
    assert row["log_likelihood"] == pytest.approx(best, abs=1e-4)
    assert row["aic"] == pytest.approx(4 - 2 * best, abs=1e-3)
    assert row["bic"] == pytest.approx(2 * np.log(sum(count)) - 2 * best, abs=1e-3)
    assert row["at_bound"].split() == [name for name, value in (("p", p), ("q", q)) if value in (0, 1)]
    mode = inducta.fit(TWO, tosses(a=count), "map").table.iloc[0]
    assert (mode["p"], mode["q"]) == pytest.approx((p, (k + 1) / (k + u + 3)), abs=2e-3)


@settings(max_examples=12)
@given(counts)
def test_evidence_and_intervals_are_those_of_the_beta_posterior(count):
    h, t, k, u = count
    fit = inducta.fit(TWO, tosses(a=count))
    evidence = betaln(h + 1, t + 1) + betaln(k + 2, u + 3) - betaln(2, 3)
    assert fit.scores["log_evidence"][0] == pytest.approx(evidence, abs=0.06)
    for row, posterior in zip(
        fit.intervals.itertuples(), (beta(h + 1, t + 1), beta(k + 2, u + 3)), strict=True
    ):
        assert posterior.cdf(row.upper) - posterior.cdf(row.lower) == pytest.approx(0.95, abs=0.035)
        assert row.lower <= row.estimate <= row.upper


def test_cross_validation_with_one_trial_a_fold_is_leave_one_out():
    held_out = inducta.fit(ONE, tosses(a=(4, 1))).scores["held_out"][0]
    assert held_out == pytest.approx(4 * np.log(4 / 6) + np.log(1 / 6), abs=0.15)  # by Laplace's rule


def test_a_whole_number_is_fitted_and_summed_over():
    die = Coins("die", (Parameter("k", 1, 99, 50, integer=True),), lambda v: v[:, [0, 0]] / 100)
    fit = inducta.fit(die, tosses(a=(37, 63)), starts=1)
    k = np.arange(1, 100) / 100
    assert fit.table["k"][0] == 37
    assert fit.scores["log_evidence"][0] == pytest.approx(np.log((k**37 * (1 - k) ** 63).mean()), abs=0.06)
    assert (fit.posterior()["k"] % 1 == 0).all()


def test_parameters_that_the_data_cannot_settle_are_flagged():
    product = Coins("product", tuple(map(chance, "abcd")), lambda v: np.c_[v[:, 0] * v[:, 1], v[:, 2]])
    assert inducta.fit(product, tosses(a=(30, 70, 50, 50))).table["unidentified"][0] == "a b d"


def needle(v):
    """A broad, poor optimum at p = 0.2, and the best at p = 0.777, too narrow to be found by chance."""
    return np.c_[np.where(abs(v[:, 0] - 0.777) < 1e-9, 0.9, 0.6 - (v[:, 0] - 0.2) ** 2), v[:, 1]]


def test_a_model_never_scores_worse_than_one_nested_in_it():
    data, large = tosses(a=(90, 10, 5, 5)), replace(TWO, name="large", chances=needle)
    small = Coins("small", (chance("q"),), lambda v: np.c_[np.full(len(v), 0.9), v])
    alone = inducta.fit(large, data).table["log_likelihood"][0]
    for pair in ([large, large.fix(p=0.777)], [replace(large, limits={"small": {"p": 0.777}}), small]):
        scores = inducta.fit(pair, data).table["log_likelihood"]
        assert scores[0] >= scores[1] - 1e-9 > alone + 10


def test_variants_are_labelled_and_fixed_parameters_are_not_charged():
    table = inducta.fit([TWO, TWO.fix(q=0.25), TWO.fix(p=0.5, q=0.5)], DATA).table.groupby("model").first()
    assert table["n_parameters"].to_dict() == {"two": 2, "two(q=0.25)": 1, "two(p=0.5, q=0.5)": 0}
    assert table["log_likelihood"]["two(p=0.5, q=0.5)"] == pytest.approx(31 * np.log(0.5))


def test_one_persons_failure_loses_no_one_else(tmp_path):
    data = pd.concat([DATA, pd.DataFrame({"participant": ["d"], "coin": 0, "heads": np.nan})])
    fit = inducta.fit([replace(TWO, breaks_for="b"), ONE], data, jobs=1, checkpoint=tmp_path / "saved")
    status = fit.table["status"][:4].tolist()
    assert status == [
        "ok",
        "failed: ZeroDivisionError: a fault in the model",
        "ok",
        "failed: no trials to score",
    ]
    assert fit.table["p"][[0, 2]].tolist() == pytest.approx([0.3, 0.75], abs=1e-3)
    assert fit.comparison["n_participants"].tolist() == [2, 2]
    assert "a fault in the model" in fit.write(tmp_path).read_text()


def test_impossible_data_count_against_a_model():
    fit = inducta.fit([ONE.fix(p=1), TWO], DATA)
    assert set(fit.table["status"][:3]) == {"impossible"}
    assert fit.comparison[["model", "best_log_evidence"]].to_numpy().tolist() == [["two", 3], ["one", 0]]


def test_results_do_not_depend_on_company_or_workers():
    together, alone = (
        inducta.fit(TWO, DATA, jobs=2),
        inducta.fit(TWO, DATA[DATA["participant"] == "c"], jobs=1),
    )
    assert together.scores.iloc[2].equals(alone.scores.iloc[0])
    assert together.table.iloc[2].equals(alone.table.iloc[0])
    assert not together.scores.equals(inducta.fit(TWO, DATA, seed=1).scores)


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    import cloudpickle
    from fitting import toys

    cloudpickle.register_pickle_by_value(toys)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        remote = inducta.fit([TWO, ONE], DATA, cluster=cluster.scheduler_address)
        scores = remote.scores
        assert cluster.scheduler.n_tasks >= 6
    local = inducta.fit([TWO, ONE], DATA, jobs=1)
    assert remote.table.equals(local.table)
    assert scores.equals(local.scores)


def test_an_interrupted_fit_resumes_but_never_from_stale_work(tmp_path, monkeypatch):
    monkeypatch.setattr("inducta.fitting.problem.SLOW", -1)  # Slow work is saved ten people at a time.
    data, rows, stop_after = TWO.simulate(np.full((25, 2), 0.4), 20), [], [np.inf]

    def counting(values):
        rows.append(len(values))
        if len(list(tmp_path.glob("*.npz"))) >= stop_after[0]:
            raise KeyboardInterrupt
        return values

    def run(model=replace(TWO, chances=counting), data=data, **options):  # noqa: B008
        rows.clear()
        return inducta.fit(model, data, jobs=1, **options).table

    whole, cost = run(), sum(rows)
    stop_after[0] = 15
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path)
    stop_after[0] = np.inf
    assert run(checkpoint=tmp_path).equals(whole)
    assert sum(rows) < 0.6 * cost
    for change in (
        {"data": data.assign(heads=1 - data["heads"])},
        {"model": replace(TWO, chances=lambda values: values**2)},
        {"model": TWO.fix(q=0.1)},
        {"method": "map"},
        {"seed": 1},
        {"starts": 1},
    ):
        assert run(checkpoint=tmp_path, **change).equals(run(**change))


def test_each_condition_gets_parameters_of_its_own():
    table = inducta.fit(ONE, DATA, by="coin").table
    assert table["coin"].tolist() == ["0"] * 3 + ["1"] * 3
    assert table["p"].tolist() == pytest.approx([0.3, 0, 0.75, 20 / 21, 1, 30 / 41], abs=1e-3)
    assert table["n_trials"].tolist() == [10, 9, 40, 21, 5, 41]


def test_arviz_opens_the_draws(tmp_path):
    import arviz

    inducta.fit(TWO, DATA).write(tmp_path)
    summary = arviz.summary(arviz.from_netcdf(tmp_path / "posterior-two.nc"))
    assert summary.loc[["p[a]", "q[c]"], "mean"].tolist() == pytest.approx([4 / 12, 32 / 46], abs=0.02)


def test_predictive_curves_follow_a_good_model_and_expose_a_bad_one():
    data = TWO.simulate(np.tile([0.2, 0.8], (10, 1)))
    curves = inducta.fit([TWO, ONE], data).predictive.set_index(["source", "coin"])
    people = curves.loc["people", "heads"]
    assert people.tolist() == pytest.approx(data.groupby("coin")["heads"].mean().tolist())
    assert people.between(curves.loc["two", "lower"], curves.loc["two", "upper"]).all()
    assert not people.between(curves.loc["one", "lower"], curves.loc["one", "upper"]).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "mle"}, "Did you mean 'ml'"),
        ({"starts": 0}, "starts must be"),
        ({"by": "story"}, "no column to fit by 'story'"),
        ({"fixed": {"r": 1}}, "no parameter 'r'"),
        ({"fixed": {"three.p": 1}}, "no model 'three'"),
        ({"fixed": {"p": 2}}, "between 0 and 1"),
        ({"task": "braun2010"}, "takes no task"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        inducta.fit(TWO, DATA, **options)
