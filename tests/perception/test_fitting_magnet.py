import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import inducta
from inducta import InputError
from inducta.perception import MODELS, Magnet, read_responses

TRUTH = {"mean_1": 45, "mean_2": 352, "category_variance": 5873, "noise_variance": 2129, "threshold": 111}


def simulated(model, people=20, **values):
    """Many people's trials, pooled."""
    model = model.fix(**values)
    return model.simulate(np.tile(model.defaults, (people, 1)), seed=3).assign(participant="all")


def fitted(table, model="magnet", **fixed):
    fit = inducta.fit(model, table, fixed=fixed, starts=3, jobs=1)
    return fit.table.iloc[0], " ".join(fit.notes)


@pytest.fixture(scope="module")
def trials():
    return simulated(MODELS["magnet"], **TRUTH)


def test_the_likelihood_is_the_listeners_probability():
    model = MODELS["magnet-unequal"].fix(
        mean_1=-0.3,
        mean_2=60,
        category_variance_1=14,
        category_variance_2=254,
        noise_variance=82,
        threshold=9,
        log_prior_2=1,
        lapse=0.1,
    )
    table = pd.DataFrame(
        {
            "stimulus": [10, 30, 0, 5],
            "second": [None, None, 20, 10],
            "response": ["b", "p", "different", "same"],
        }
    )
    listener = Magnet([-0.3, 60], [14, 254], 82, [1, np.e])
    pure = [*listener.identify([10, 30]).diagonal(), 1 - listener.same(0, 20, 9), listener.same(5, 10, 9)]
    assert np.exp(model.bind(table).pointwise(model.defaults[None])) == pytest.approx(
        0.9 * np.array(pure) + 0.05
    )


def test_pairs_and_a_known_mean_recover_every_parameter(trials):
    row, notes = fitted(trials, mean_1=45)
    assert row[list(TRUTH)].tolist() == pytest.approx(list(TRUTH.values()), rel=0.15)
    assert "told apart" not in notes and "held" not in notes


def test_without_a_known_value_a_mean_is_held_at_no_cost_in_fit(trials):
    row, notes = fitted(trials)
    assert (row["mean_1"], row["n_parameters"]) == (0, 5) and "mean_1 is held at the lowest stimulus" in notes
    other, _ = fitted(trials, category_variance=5873)
    assert other["log_likelihood"] == pytest.approx(row["log_likelihood"], abs=0.01)
    assert other["mean_1"] == pytest.approx(45, abs=15)


def test_identification_alone_gives_only_what_it_determines(trials):
    singles = trials[trials["second"].isna()]
    row, notes = fitted(singles)
    assert "cannot be told apart" in notes and "noise_variance" not in row
    assert (row["boundary"], row["slope"]) == pytest.approx((198.5, 307 / 8002), rel=0.08)
    p = row["lapse"] / 2 + (1 - row["lapse"]) * expit(row["slope"] * (singles["stimulus"] - row["boundary"]))
    assert row["log_likelihood"] == pytest.approx(np.log(p.where(singles["response"] == "2", 1 - p)).sum())
    known, notes = fitted(singles, mean_1=45)
    assert "cannot be told apart" in notes
    assert known["total_variance"] == pytest.approx(2 * (row["boundary"] - 45) / row["slope"], rel=0.01)


def test_a_fit_does_not_depend_on_the_units(trials):
    row, _ = fitted(trials)
    moved, _ = fitted(trials.assign(stimulus=trials["stimulus"] / 1e4 + 7, second=trials["second"] / 1e4 + 7))
    assert moved["noise_variance"] * 1e8 == pytest.approx(row["noise_variance"], rel=0.01)


def test_three_categories():
    means = {"mean_1": 20, "mean_2": 150, "mean_3": 340}
    table = simulated(MODELS["magnet"].fix(categories=3), 10, **means, category_variance=2000)
    row, _ = fitted(table, "magnet(categories=3)")
    assert row[list(means)].tolist() == pytest.approx(list(means.values()), abs=15)
    with pytest.raises(InputError, match="'categories': 3"):
        fitted(table)


def test_recovery_runs_on_the_papers_continuum():
    recovery = inducta.recover("magnet", participants=12, starts=2, jobs=1)
    truth, found = recovery.truths["magnet"], recovery.fits["magnet"].table
    assert truth["threshold"].corr(found["threshold"]) > 0.8


def test_any_coding_of_responses_means_the_same(trials):
    codes = trials["response"].map({"1": "Z", "2": "a", "same": "0", "different": "1.0"})
    codes[::2] = codes[::2].str.lower().str.removesuffix(".0")
    assert read_responses(trials.assign(response=codes))["response"].tolist() == trials["response"].tolist()


def test_counts_stand_for_trials():
    counts = pd.DataFrame({"VOT (ms)": [0, 50], "k": [1, 3], "n": [4, 3]})
    assert read_responses(counts)["response"].tolist() == list("2111222")
    with pytest.raises(InputError, match="row 2: k 3 is above n"):
        read_responses(counts.assign(n=2))


def test_a_code_for_no_response_is_not_a_category():
    table = pd.DataFrame({"stimulus": [0, 1, 2], "response": ["b", "timeout", "p"]})
    with pytest.raises(InputError, match="missing="):
        read_responses(table)
    assert read_responses(table, missing=["Timeout"])["response"].fillna("").tolist() == ["1", "", "2"]


def test_a_negative_variance_is_refused():
    with pytest.raises(InputError, match="noise_variance must be above 0"):
        MODELS["magnet"].fix(noise_variance=-1)


def test_kleinschmidts_boundaries_follow_the_talker(shared):
    file = shared / "speech" / "kleinschmidt_vot_identification.csv"
    table = read_responses(file, {"participant": "b_mean_vot"})
    found = inducta.fit("magnet", table, jobs=1).table.set_index("participant")["boundary"]
    for condition, rows in pd.read_csv(file).groupby("b_mean_vot"):
        shares = rows.groupby("vot")["resp_p"].mean().cummax()
        assert found[str(condition)] == pytest.approx(np.interp(0.5, shares, shares.index), abs=1)


def test_the_papers_matrices_show_more_noise_in_noise(shared):
    columns = {"participant": "condition", "proportion": "darkness", "n": 100}
    table = read_responses(
        shared / "speech" / "feldman2009_ax_greylevels_digitised.csv", columns, {"source": "human"}
    )
    fit = inducta.fit("magnet", table, fixed={"mean_1": 2.5}, starts=3, jobs=1)
    noise = fit.table.set_index("participant")["noise_variance"]
    assert noise["noise"] > 1.5 * noise["no_noise"]
