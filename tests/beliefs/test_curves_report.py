"""What the report on fitted curves says, on people whose truth is known."""

import numpy as np
import pandas as pd

from inducta.beliefs import fitted_curves, predict
from inducta.beliefs.models import TAUBER_COUNTS


def curves(people, counts=TAUBER_COUNTS):
    """People who follow a power law of 0.3, beside that curve and the optimal one."""
    rows = pd.MultiIndex.from_product([range(people), counts], names=["participant", "k"]).to_frame(False)
    scatter = np.random.default_rng(0).normal(0, 0.02, len(rows))
    judged = rows.assign(n=100, response=np.clip(predict("power-law", rows["k"], power=0.3) + scatter, 0, 1))
    fits = pd.MultiIndex.from_product(
        [range(people), ["optimal", "power-law"]], names=["participant", "model"]
    )
    return fitted_curves(fits.to_frame(False).assign(log_prior_odds=0, power=0.3, noise=0.1), judged)


def test_only_the_wrong_model_is_said_to_miss():
    report = curves(12).report()
    assert report.tables["verdicts"]["verdict"].item() == "yes"
    assert report.tables["verdicts"]["claim"].item().startswith("power-law")
    assert [text.split()[0] for text in report.cautions if "misses" in text] == ["optimal"]
    assert not any("fewer than" in text for text in report.cautions)
    assert "96 trials of 12 participants" in report.about


def test_few_people_and_few_judgements_are_cautions():
    cautions = " ".join(curves(3, counts=(50, 60, 70)).report().cautions)
    assert "(3 here)" in cautions and "3 of 3 people gave fewer than 8" in cautions
