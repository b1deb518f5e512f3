"""Bayes' rule, with the broken glass of Danielle Navarro's lecture "Statistical learning"."""

import numpy as np

from inducta.beliefs.hypotheses import bayes
from inducta.report import Section
from inducta.studies.claims import add_claims, exact

BROKEN_GLASS = {"hypothesis": ["wine glass", "window"], "prior": [10, 1], "likelihood": [0.001, 0.15]}
FLIPS, TRUE_RATE = 10_000, 0.6


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    return [_broken_glass(), _long_sequence(seed)]


def _broken_glass() -> Section:
    section = Section("The broken glass")
    section.text(
        "There is broken glass on the floor. A dropped wine glass is ten times as plausible as a broken "
        "window, until you see a cricket ball. That has probability 0.001 beside a wine glass and 0.15 "
        "beside a window (Navarro, Statistical learning). The prior is what you believed before, the "
        "likelihood is the probability of the ball under each explanation, and the posterior is what you "
        "should believe now."
    )
    beliefs = bayes(BROKEN_GLASS)
    section.figure(
        "bayes-glass", beliefs.plot(), "The posterior is the prior times the likelihood, rescaled."
    )
    section.table("bayes-glass", beliefs.table, "Prior, likelihood and posterior.", show=False)
    found = beliefs.odds("window", "wine glass")
    stated = {
        "The prior odds of the window are 1 to 10.": 0.1,
        "The ball is 150 times as likely if the window broke.": 150,
        "The posterior odds of the window are 15.": 15,
    }
    claims = [
        exact(claim, f"{odds:g}", f"equal to {value:g}", np.isclose(odds, value))
        for (claim, value), odds in zip(stated.items(), found, strict=True)
    ]
    add_claims(section, "bayes-glass", claims)
    section.finding(
        "By Bayes' rule, a cricket ball beside broken glass makes a broken window "
        f"{found['posterior_odds']:g} times as plausible as a dropped wine glass, though it began as the "
        "less plausible."
    )
    return section


def _long_sequence(seed: int) -> Section:
    section = Section("A sequence of observations")
    section.text(
        f"A coin lands heads with probability {TRUE_RATE}. An observer starts 97% sure that it is fair, and "
        f"watches {FLIPS:,} simulated flips. Each posterior is the prior for the next flip."
    )
    rates = np.array([0.4, 0.5, TRUE_RATE, 0.7])
    names = [f"heads {rate:.0%}" for rate in rates]
    coins = {"hypothesis": names, "prior": [0.01, 0.97, 0.01, 0.01], "heads": rates, "tails": 1 - rates}
    flips = np.where(np.random.default_rng(seed).random(FLIPS) < TRUE_RATE, "heads", "tails")
    section.figure(
        "bayes-sequence", bayes(coins, flips[:1000]).plot(), "Belief in each coin over the first 1,000 flips."
    )
    beliefs = bayes(coins, flips)
    section.table(
        "bayes-sequence", beliefs.table, f"After all {FLIPS:,}. The logs stay exact where a probability is 0."
    )
    belief = beliefs.posterior.iloc[2]
    one_sequence = f"one simulated sequence of {FLIPS:,} flips"
    claims = [
        exact(
            "Enough data overcome a mistaken prior.",
            f"the true rate has posterior {belief:.4f}",
            "above 0.99",
            belief > 0.99,
            one_sequence,
        ),
        exact(
            "Beliefs can be computed even when the data's probability is too small for a computer's numbers.",
            f"P(data) is about 1e{beliefs.log_evidence / np.log(10):.0f}",
            "every log posterior is finite",
            np.isfinite(beliefs.table["log_posterior"]).all(),
            one_sequence,
        ),
    ]
    add_claims(section, "bayes-sequence", claims)
    return section
