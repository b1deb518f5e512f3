"""Griffiths & Tenenbaum (2007), From mere coincidences to meaningful discoveries. Cognition 103:180-226.

The stimuli and mean ratings were read from the paper's figures (model-digitised, good to about 0.15). Its
text was not at hand, so the priors, the link to ratings and the recipe for patterns are reconstructions.
"""

import numpy as np
import pandas as pd

from inducta import datasets
from inducta.binomial import log_bayes_factor
from inducta.coincidences.days import dates
from inducta.coincidences.plots import draw_map
from inducta.coincidences.points import SpaceCoincidence, space
from inducta.parallel import spread
from inducta.report import COLOURS, Section, intervals, new_figure
from inducta.report.verdicts import Verdict
from inducta.studies.claims import add_claims, correlated, estimated, exact
from inducta.tables import read_table

SUCCESSES = np.array([47, 51, 55, 59, 63, 70, 87, 99])
COIN_RATINGS = {
    "genetics": np.array([1.0, 1.3, 2.0, 2.7, 5.5, 7.1, 8.8, 9.9]),
    "psychokinesis": np.array([1.1, 1.1, 1.3, 1.5, 2.9, 4.6, 5.8, 8.0]),
}

BIRTHDAYS = pd.DataFrame(
    [
        ("A", "Mar 12, Apr 28, Apr 30, May 2, May 4, Aug 18", 3.8, 2.1),
        ("B", "Feb 12, Apr 6, May 6, Jun 27, Aug 6, Oct 6, Nov 15, Dec 22", 4.6, 4.2),
        ("C", "Jan 12, Mar 22, Mar 22, Jul 19, Oct 1, Dec 8", 5.0, 4.4),
        ("D", "Jan 29, Apr 26, May 5, May 5, May 5, May 5, Sep 14, Nov 1", 7.7, 8.4),
        ("E", "Jan 17, Apr 17, Jun 17, Nov 17", 7.3, 6.7),
        ("F", "Jan 2, Jan 13, Jan 21, Jan 30", 6.0, 4.9),
        ("G", "Jun 27, Jun 29, Jul 1, Jul 2", 5.5, 4.7),
        ("H", "Aug 3, Aug 3, Aug 3, Aug 3", 9.7, 9.8),
        ("I", "Sep 30, Oct 1", 5.2, 5.4),
        ("J", "May 18, May 18", 7.6, 6.2),
        ("K", "Feb 22, Mar 6, May 2, Jun 13, Jul 27, Sep 21, Oct 18, Dec 11", 2.3, 1.4),
        ("L", "Jan 23, Feb 2, Apr 9, Jul 12, Oct 17, Dec 5", 1.7, 1.6),
        ("M", "Feb 11, Apr 6, Jun 24, Sep 17", 1.6, 1.8),
        ("N", "Feb 25, Aug 10", 1.4, 2.3),
    ],
    columns=["stimulus", "dates", "people", "paper_model"],
)

WINDOW = (-5, 5, -5, 5)
BOMBINGS = pd.DataFrame(
    [
        ("A", "fewer points", 20, 0.7, 3, 0.5, 5.59, 5.10),
        ("B", "base", 50, 0.7, 3, 0.5, 6.21, 5.77),
        ("C", "more points", 200, 0.7, 3, 0.5, 7.14, 7.05),
        ("D", "smaller share", 50, 0.5, 3, 0.5, 5.61, 5.46),
        ("E", "larger share", 50, 0.9, 3, 0.5, 6.65, 5.97),
        ("F", "centre", 50, 0.7, 0, 0.5, 5.79, 5.59),
        ("G", "lower left", 50, 0.7, -3, 0.5, 5.85, 5.57),
        ("H", "wide", 50, 0.7, 3, 2.0, 5.08, 5.17),
        ("I", "tight", 50, 0.7, 3, 0.2, 5.62, 5.76),
    ],
    columns=["stimulus", "varies", "n", "share", "centre", "variance", "people", "paper_model"],
)
READING_ERROR = 0.15  # of a rating that was read from a figure
DATES_R, SPACE_R = 0.95, 0.8  # the least correlations at which the model counts as predicting ratings
SNOW_WINDOW = (3, 20, 3, 20)

#: The files of real data, each of which adds to the report if it is at hand.
DOTS = "gt2007_bombing_points_digitised.csv"
DEATHS = "snow_deaths.csv"
PUMPS = "snow_pumps.csv"
DATA = (DOTS, DEATHS, PUMPS)


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    """Three experiments, and Snow's map if it is at hand.

    `runs` patterns, up to 100, are drawn for each stimulus.
    """
    return [_coins(), _birthdays(), _bombings(min(runs or 10, 100), seed, jobs), *_cholera(seed, jobs)]


def _coin_rating(successes: np.ndarray, log_prior_odds: np.ndarray | float) -> np.ndarray:
    return 1 + 9 / (1 + np.exp(-log_bayes_factor(successes, 100) - log_prior_odds))


def _fit_prior(ratings: np.ndarray) -> tuple[float, float]:
    """The log prior odds that fit the ratings best, and the root mean square error that they leave."""
    grid = np.linspace(-30, 10, 801)
    misfit = ((_coin_rating(SUCCESSES, grid[:, None]) - ratings) ** 2).mean(axis=1)
    return grid[misfit.argmin()], np.sqrt(misfit.min())


def _coins() -> Section:
    section = Section("The same evidence under different priors")
    section.text(
        "People saw k successes in 100 trials, as the effect of a drug on the sex of rats or of a mind on a "
        "coin, and rated the claim from 1 to 10. The model's rating is 1 + 9 P(regularity | data), with "
        "prior odds fitted to each story's means. A regularity is any cause other than chance."
    )
    section.caution(
        f"The coincidences' stimuli and mean ratings are model-digitised from the paper's figures, to about "
        f"{READING_ERROR}. The priors, the link to ratings and the recipe for maps are reconstructions."
    )
    figure, panel = new_figure(size=(7, 3.4))
    counts = np.arange(45, 101)
    odds, errors = {}, {}
    for colour, (story, ratings) in zip(COLOURS, COIN_RATINGS.items(), strict=False):
        odds[story], errors[story] = _fit_prior(ratings)
        panel.plot(SUCCESSES, ratings, "o", color=colour, label=f"{story}: people")
        panel.plot(counts, _coin_rating(counts, odds[story]), color=colour, label=f"{story}: model")
    panel.set(xlabel="Successes in 100 trials", ylabel="Rating")
    panel.legend(frameon=False, fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5))
    section.figure("coincidences-coins", figure, "Mean ratings, and one ideal observer for each story.")
    found = ", ".join(f"{story} {value:.1f}" for story, value in odds.items())
    lowest_genetics, _ = _fit_prior(COIN_RATINGS["genetics"] - READING_ERROR)
    highest_psychokinesis, _ = _fit_prior(COIN_RATINGS["psychokinesis"] + READING_ERROR)
    least_gap = lowest_genetics - highest_psychokinesis
    claim = exact(
        "Psychokinesis has the lower prior odds.",
        f"log odds: {found}",
        "the gap stays above 0",
        least_gap > 0,
        f"misreading the figure could narrow the gap to {least_gap:.1f}; the spread over people is unknown",
    )
    add_claims(section, "coincidences-coins", [claim])
    section.caution(
        f"One ideal observer misses people's mean ratings of coins and rats by {min(errors.values()):.1f} to "
        f"{max(errors.values()):.1f} points (root mean square), so its prior odds are rough. The paper fits "
        "each person and then averages."
    )
    return section


def _birthdays() -> Section:
    section = Section("Coincidences in dates")
    section.text(
        "People rated how big a coincidence each set of birthdays is. The model's measure is L, the log "
        "Bayes factor: the natural log of how much likelier the dates are if some set of days attracts "
        "birthdays than by chance. It is put on the scale of the ratings as c₀ + c₁ sign(L) |L|^0.6."
    )
    section.caution(
        "For birthdays, the sets of days and the link to ratings were chosen to match the paper's plotted "
        "model. The match with that model is therefore no independent test."
    )
    results = [dates(listed.split(", ")) for listed in BIRTHDAYS["dates"]]
    evidence = np.array([result.log_bayes_factor for result in results])
    strength = np.sign(evidence) * np.abs(evidence) ** 0.6
    table = BIRTHDAYS.assign(
        model=np.polyval(np.polyfit(strength, BIRTHDAYS["paper_model"], 1), strength),
        log_bayes_factor=evidence,
        best_set=[result.regularities["set"][0] for result in results],
    )
    figure, panel = new_figure(size=(8, 3.2))
    for offset, column in enumerate(("people", "paper_model", "model")):
        label = ("People", "The paper's model", "Inducta")[offset]
        panel.bar(table.index + 0.27 * (offset - 1), table[column], 0.27, label=label)
    panel.set_xticks(table.index, table["stimulus"])
    panel.set(xlabel="Set of birthdays", ylabel="How big a coincidence")
    panel.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    section.figure("coincidences-dates", figure, "Ratings of each set of birthdays, which the table lists.")
    caption = "Mean ratings by people, the paper's model and Inducta, with the set of days that fits best."
    section.table("coincidences-dates", table, caption)
    model, units = table["model"], "sets of birthdays"
    claims = [
        correlated("The model predicts people's ratings.", model, table["people"], units, above=DATES_R),
        correlated("It matches the paper's plotted model.", model, table["paper_model"], units, above=0.99),
    ]
    add_claims(section, "coincidences-dates", claims)
    section.finding(
        "How big a coincidence people find a set of birthdays follows the evidence that it gives for a cause "
        f"other than chance: {claims[0].found}."
    )
    return section


def _pattern(recipe: pd.Series, rng: np.random.Generator) -> np.ndarray:
    members = round(recipe["n"] * recipe["share"])
    cluster = rng.normal(recipe["centre"], np.sqrt(recipe["variance"]), (10 * members, 2))
    inside = cluster[(np.abs(cluster) < 5).all(axis=1)][:members]
    return np.vstack([inside, rng.uniform(-5, 5, (recipe["n"] - members, 2))])


def _bombings(runs: int, seed: int, jobs: int | None) -> Section:
    section = Section("Coincidences in space")
    section.text(
        f"People rated maps of where bombs fell. {runs} new patterns are drawn for each of the nine stimuli. "
        "L weighs one cluster on an even background against the even background alone."
    )
    rng = np.random.default_rng(seed)
    patterns = [_pattern(recipe, rng) for _, recipe in BOMBINGS.iterrows() for _ in range(runs)]

    def weigh(points: np.ndarray | pd.DataFrame) -> SpaceCoincidence:
        return space(points, WINDOW, truncated=False, seed=seed, jobs=1)

    results = list(spread(weigh, patterns, jobs=jobs, label="Weighing point patterns"))
    evidence = np.reshape([result.log_bayes_factor for result in results], (-1, runs))
    table = BOMBINGS.assign(log_bayes_factor=evidence.mean(axis=1))
    figure, panels = new_figure(3, 3, size=(6.6, 7))
    for panel, result, varies in zip(panels.flat, results[::runs], table["varies"], strict=True):
        draw_map(panel, result.points, result.centre, result.covariance, WINDOW)
        panel.set(xticks=[], yticks=[])
        panel.set_title(f"{varies}\nL = {result.log_bayes_factor:.0f}", fontsize=9)
    section.figure("coincidences-space", figure, "One pattern of each kind, with its best cluster.")

    claims = _bombing_claims(dict(zip(table["stimulus"], evidence, strict=True)))
    measured = {"new patterns": table["log_bayes_factor"]}
    if path := datasets.find(DOTS):
        dots = dict(list(read_table(path).frame.groupby("stimulus")))
        table["on_digitised_dots"] = [weigh(dots[name]).log_bayes_factor for name in table["stimulus"]]
        measured["dots read from the figures"] = table["on_digitised_dots"]
    for source, values in measured.items():
        claim = f"Evidence follows people's ratings, on {source}."
        claims.append(correlated(claim, values, table["people"], "stimuli", above=SPACE_R))
    caption = "Each stimulus's recipe, its mean ratings by people and the paper's model, and its mean L."
    section.table("coincidences-space", table, caption)
    add_claims(section, "coincidences-space", claims)
    return section


def _bombing_claims(evidence: dict[str, np.ndarray]) -> list[Verdict]:
    """The claims about maps, from each stimulus's L in each run."""
    over = f"over {len(evidence['A'])} patterns of each kind"
    orders = {"the number of points": "ABC", "the cluster's share": "DBE", "the cluster's tightness": "HBI"}
    claims = []
    for what, names in orders.items():
        values = np.array([evidence[name] for name in names])
        found = "mean L " + ", ".join(f"{mean:.0f}" for mean in values.mean(axis=1))
        low, high = np.min([intervals.of_mean(step) for step in np.diff(values, axis=0)], axis=0)
        claim, source = f"Evidence grows with {what}.", f"for the smaller step, {over}"
        claims.append(estimated(claim, found, (low, high), source, above=0, style=".0f"))
    moved, widened = np.ptp([evidence[name] for name in "BFG"], axis=0), evidence["I"] - evidence["H"]
    claim = "The cluster's spread matters more than its place."
    found = f"L changes by {widened.mean():.0f} against {moved.mean():.0f}"
    interval, source = intervals.of_mean(widened - moved), f"for the difference, {over}"
    return [*claims, estimated(claim, found, interval, source, above=0, style=".0f")]


def _cholera(seed: int, jobs: int | None) -> list[Section]:
    deaths, listed = datasets.find(DEATHS), datasets.find(PUMPS)
    if not (deaths and listed):
        return []
    section = Section("Coincidences in Snow's map of cholera")
    section.text(
        "Deaths and pumps are from John Snow's map of Soho in 1854, as given in the R package HistData."
    )
    result = space(deaths, SNOW_WINDOW, seed=seed, jobs=jobs)
    pumps = read_table(listed)
    places = np.c_[pumps.numbers("x"), pumps.numbers("y")]
    distances = np.linalg.norm(places - result.centre, axis=1)
    first, second = np.argsort(distances)[:2]
    nearest = pumps.text("label").iloc[first]
    figure = result.plot()
    figure.axes[0].plot(*places.T, "^", color="black", label="Pumps")
    figure.axes[0].legend(frameon=False, loc="lower left")
    section.figure(
        "coincidences-cholera", figure, "The deaths and their best cluster. The model sees no pumps."
    )
    found = f"{nearest}, at {distances[first]:.2f} map units; the next is at {distances[second]:.2f}"
    error = np.sqrt(np.trace(result.covariance) / (result.n * result.share))
    claim = exact(
        "The pump nearest the cluster's centre is in Broad Street.",
        found,
        "nearer than every other pump",
        nearest.startswith("Broad"),
        f"the centre's standard error is about {error:.2f} map units",
    )
    add_claims(section, "coincidences-cholera", [claim])
    return [section]
