"""Bayes' rule, with the broken glass of Danielle Navarro's lecture "Statistical learning"."""

import numpy as np

from inducta.beliefs.hypotheses import bayes
from inducta.report import Section
from inducta.studies.claims import add_claims

BROKEN_GLASS = {"hypothesis": ["wine glass", "window"], "prior": [10, 1], "likelihood": [0.001, 0.15]}
FLIPS, TRUE_RATE = 10_000, 0.6


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    return [_broken_glass(), _long_sequence(seed)]


def _broken_glass() -> Section:
    section = Section("Bayes' rule: the broken glass")
    section.text(
        "There is broken glass on the floor. A dropped wine glass is ten times as plausible as a broken "
        "window, until you see a cricket ball. That has probability 0.001 beside a wine glass and 0.15 "
        "beside a window (Navarro, Statistical learning)."
    )
    beliefs = bayes(BROKEN_GLASS)
    section.figure(
        "bayes-glass", beliefs.plot(), "The posterior is the prior times the likelihood, rescaled."
    )
    section.table("bayes-glass", beliefs.table, show=False)
    found = beliefs.odds("window", "wine glass")
    stated = {
        "The prior odds of the window are 1 to 10.": 0.1,
        "The ball is 150 times as likely if the window broke.": 150,
        "The posterior odds of the window are 15.": 15,
    }
    both = zip(stated.items(), found, strict=True)
    add_claims(
        section, "bayes-glass", [(text, f"{odds:g}", np.isclose(odds, to)) for (text, to), odds in both]
    )
    return section


def _long_sequence(seed: int) -> Section:
    section = Section("Bayes' rule: a sequence of observations")
    section.text(
        f"A coin lands heads with probability {TRUE_RATE}. An observer starts 97% sure that it is fair, and "
        f"watches {FLIPS:,} simulated flips. Each posterior is the prior for the next flip."
    )
    rates = np.array([0.4, 0.5, TRUE_RATE, 0.7])
    names = [f"heads {rate:.0%}" for rate in rates]
    coins = {"hypothesis": names, "prior": [0.01, 0.97, 0.01, 0.01], "heads": rates, "tails": 1 - rates}
    flips = np.where(np.random.default_rng(seed).random(FLIPS) < TRUE_RATE, "heads", "tails")
    section.figure("bayes-sequence", bayes(coins, flips[:1000]).plot(), "The first 1,000 flips.")
    beliefs = bayes(coins, flips)
    section.table(
        "bayes-sequence", beliefs.table, f"After all {FLIPS:,}. The logs outlast the probabilities."
    )
    belief = beliefs.posterior.iloc[2]
    claims = [
        (
            "Enough data overcome a mistaken prior.",
            f"the true rate has posterior {belief:.4f}",
            belief > 0.99,
        ),
        (
            "Nothing underflows, though the data's probability is below the smallest float, 1e-324.",
            f"P(data) is about 1e{beliefs.log_evidence / np.log(10):.0f}",
            np.isfinite(beliefs.table["log_posterior"]).all(),
        ),
    ]
    add_claims(section, "bayes-sequence", claims)
    return section
