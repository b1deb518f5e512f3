import numpy as np
import pytest
from fitting.toys import ONE, tosses
from scipy.special import ndtr, xlogy
from scipy.stats import gamma, norm

import inducta

HEADS = np.array([3, 9, 5, 6, 12, 4, 7, 8])


def test_group_posterior_and_evidence_match_quadrature():
    fit = inducta.fit(ONE, tosses(**{f"p{i}": (h, 20 - h) for i, h in enumerate(HEADS)}), "hierarchical")
    mean, sd = np.meshgrid(np.linspace(-2, 1.5, 141), np.linspace(0.005, 2, 200))
    z, weights = np.polynomial.hermite_e.hermegauss(61)
    p = ndtr(mean[..., None] + sd[..., None] * z)
    each = np.array([np.exp(xlogy(h, p) + xlogy(20 - h, 1 - p)) @ weights / weights.sum() for h in HEADS])
    joint = norm.pdf(mean) * gamma.pdf(sd, 2, scale=1 / 3) * each.prod(axis=0)
    draws = fit.posterior()
    average = (joint * ndtr(mean / np.sqrt(1 + sd**2))).sum() / joint.sum()
    assert draws["p_group_mean"].mean() == pytest.approx(average, abs=0.01)
    spread = np.sqrt(p**2 @ weights / weights.sum() - (p @ weights / weights.sum()) ** 2)
    assert draws["p_group_sd"].mean() == pytest.approx((joint * spread).sum() / joint.sum(), abs=0.01)
    given_the_others = np.log(joint.sum() / (joint / each).sum(axis=(1, 2)))
    assert fit.scores["log_evidence"].to_numpy() == pytest.approx(given_the_others, abs=0.25)
    assert (abs(fit.table["p"] - average) < abs(HEADS / 20 - average) + 0.01).all()


def test_groups_have_priors_of_their_own_and_are_contrasted(tmp_path):
    data = ONE.simulate(np.repeat([[0.3], [0.7]], 6, axis=0), 40)
    data["story"] = np.where(data["participant"].astype(int) <= 6, "low", "high")
    fit = inducta.fit(ONE, data, "hierarchical", by="story")
    contrast = fit.contrasts.iloc[0]
    assert (contrast["a"], contrast["b"]) == ("high", "low")
    assert 0 < contrast["lower"] < 0.4 < contrast["upper"]
    assert dict(fit.posterior().sizes) == {"chain": 4, "draw": 250, "story": 2, "participant": 12}
    fit.write(tmp_path)
    assert (tmp_path / "groups.csv").is_file()


def test_one_person_is_no_group():
    with pytest.raises(inducta.InputError, match="at least 2 people"):
        inducta.fit(ONE, tosses(a=(3, 4)), "hierarchical")
