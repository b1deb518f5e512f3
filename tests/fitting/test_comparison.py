import numpy as np
import pandas as pd
import pytest
from fitting.toys import ONE, TWO, tosses
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import betaln, expit
from scipy.stats import beta

import inducta
from inducta.fitting.comparison import verdict
from inducta.fitting.selection import select


@given(st.integers(0, 40), st.integers(1, 40))
def test_selection_is_exact_when_each_persons_model_is_certain(first, second):
    found = select(np.array([[0, -np.inf]] * first + [[-500, 0]] * second))
    exceedance = beta.sf(0.5, first + 1, second + 1)
    risk = expit((first + second) * np.log(0.5) - betaln(first + 1, second + 1))
    assert found.frequency[0] == pytest.approx((first + 1) / (first + second + 2))
    assert found.omnibus_risk == pytest.approx(risk)
    assert found.protected_exceedance[0] == pytest.approx(exceedance * (1 - risk) + risk / 2, abs=1e-4)


@given(arrays(float, (12, 4), elements=st.floats(-8, 0)))
def test_exceedance_matches_draws_from_the_dirichlet(evidence):
    found = select(evidence)
    draws = np.random.default_rng(0).dirichlet(16 * found.frequency, 40_000)
    assert found.exceedance == pytest.approx(
        np.bincount(draws.argmax(axis=1), minlength=4) / 40_000, abs=0.012
    )
    assert select(np.array([evidence, evidence[:, ::-1]])).frequency[1] == pytest.approx(
        found.frequency[::-1]
    )


def test_separate_runs_compare_as_one_run_does(tmp_path):
    data = tosses(a=(3, 7, 20, 1), b=(0, 9, 5, 0), c=(30, 10, 30, 11))
    models = [TWO, ONE, ONE.fix(p=1)]
    together = inducta.fit(models, data)
    together.scores[3:].to_csv(tmp_path / "scores.csv", sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(
        inducta.compare(inducta.fit(TWO, data), tmp_path), together.comparison, check_dtype=False
    )
    assert set(inducta.compare(together.table)["selected_by"]) == {"bic"}
    with pytest.raises(inducta.InputError, match="a already has a fit of one"):
        inducta.compare(together, together)
    with pytest.raises(inducta.InputError, match="did not score the same trials of participant a"):
        inducta.compare(inducta.fit(TWO, data), inducta.fit(ONE, data[1:]))
    with pytest.raises(inducta.InputError, match="No participant has a score under every model"):
        inducta.compare(together.table[:1], together.table[4:5])
    with pytest.raises(inducta.InputError, match="row 1: Each row needs its participant and model"):
        inducta.compare(together.table.assign(model=""))


def test_aic_and_bic_judge_only_maximum_likelihood_fits():
    data = tosses(a=(3, 7, 20, 1), b=(0, 9, 5, 0))
    ml, mode = inducta.fit(TWO, data), inducta.fit(ONE, data, "map")
    scores = pd.concat([ml.scores, mode.scores.assign(aic=0, bic=0)])
    assert verdict(inducta.compare(scores)).endswith("every criterion agrees.")
    assert "AIC favours one; BIC favours one" in verdict(inducta.compare(scores.assign(estimator="ml")))
    with pytest.raises(inducta.InputError, match="BIC can stand in for it only under the method 'ml'"):
        inducta.compare(ml, mode.table)
    assert inducta.recover([TWO, ONE], participants=2, method="map", starts=2).criteria == ["log_evidence"]
