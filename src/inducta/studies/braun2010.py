"""Braun, Waldert, Aertsen, Wolpert & Mehring (2010). Structure learning in a sensorimotor association task.

PLoS ONE 5(1): e8973. The participants' data are not public, so everything here is simulated.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.learning.analysis import Analysis, analyze, block_table, plots
from inducta.learning.analysis.sections import sections as analysis_sections
from inducta.learning.learners import get_learner
from inducta.learning.task import Block, braun2010
from inducta.report import COLOURS, Report, Section, new_figure
from inducta.studies.braun2010_claims import FASTER, behaviour_claims, model_claims
from inducta.studies.braun2010_grammar import grammar_section
from inducta.studies.claims import add_claims
from inducta.workflow import simulate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RUNS = 1000
PARTICIPANTS = 20
IDEAL, FORGETFUL = "hierarchical-bayes", "forgetful-bayes"

#: Each condition of Fig. 4B: the mapping learned before, and the one to learn.
CONDITIONS = {
    "random": ("identity", "random"),
    "first": ("identity", "right-shift"),
    "second": ("right-shift", "left-shift"),
}
MODELS = ("network", "q-learning", "flat-bayes", IDEAL, "grammar-bayes")
#: Median trials in those conditions, which benchmarks/braun2010_reference.py works out in plain NumPy, by
#: enumerating all 9! mappings. The paper prints no values.
_REFERENCE = Path(__file__).with_name("braun2010_reference.csv")
_FORGETTING_RUNS = 100
_DECAY_STEPS = (0, 0.25, 0.5, 1, 1.5, 2)  # Multiples of the forgetful learner's default.
_TERMS = {
    "mapping": "an assignment of one button to each square",
    "identity": "the mapping in which each square goes with the button in its own place",
    "facilitation": "learning one mapping in fewer trials than another",
    "criterion": "the end of a block, once every square has been answered rightly with no error in between",
    "repeated errors": "wrong presses that had already been tried for that square, and had failed",
    "forgotten responses": "wrong presses for a square that had already been answered rightly",
}


def sections(*, runs: int | None, seed: int, jobs: int | None) -> list[Section]:
    runs = runs or RUNS
    seeds = iter(np.random.SeedSequence(seed).generate_state(64).tolist())
    lengths = {
        model: {name: trials_to_learn(model, name, runs, next(seeds), jobs) for name in CONDITIONS}
        for model in MODELS
    }
    ideal = block_table(simulate(IDEAL, PARTICIPANTS, seed=next(seeds), jobs=jobs))
    analysis = analyze(simulate(FORGETFUL, PARTICIPANTS, seed=next(seeds), jobs=jobs), seed=seed, jobs=jobs)
    forgetting = _forgetting_table(min(runs, _FORGETTING_RUNS), next(seeds), jobs)
    return [
        _summary(),
        _models(lengths, runs, next(seeds)),
        grammar_section(runs, next(seeds), jobs),
        _people(ideal, analysis, next(seeds)),
        _forgetting(forgetting),
        *_simulated(analysis),
    ]


def trials_to_learn(model: str, condition: str, runs: int, seed: int, jobs: int | None = None) -> np.ndarray:
    """Each run's trials to criterion in one condition of Fig. 4B."""
    before, mapping = CONDITIONS[condition]
    task = replace(braun2010(), initial=before, groups={"1": (Block(mapping),)}, max_trials=5000)
    learner = get_learner(model)
    learner = learner.fix(primed=1) if "primed" in learner.names else learner
    trials = simulate(learner, runs, task=task, seed=seed, jobs=jobs)
    return trials["participant"].value_counts(sort=False).to_numpy()


def _summary() -> Section:
    section = Section("The experiment")
    for term, meaning in _TERMS.items():
        section.define(term, meaning)
    section.text(
        "People learned which of nine buttons goes with each of nine squares, from right-or-wrong feedback, "
        "for six mappings in turn: the identity, two shifts, two mirrors and a random one. A shift or a "
        "mirror was learned faster than the random mapping, and a second shift or mirror faster than the "
        "first. Of four models, only a hierarchical Bayesian one, which learns what kind of mapping to "
        "expect, showed both kinds of facilitation."
    )
    section.caution(
        "The data of Braun's participants are not public, so the findings about people are tested on "
        "simulated learners. That shows whether a model behaves as people did, and nothing about people."
    )
    return section


def _people(ideal: pd.DataFrame, forgetful: Analysis, seed: int) -> Section:
    section = Section("The paper's findings about people")
    section.text(
        f"These are tested on {PARTICIPANTS} ideal learners ({IDEAL}) and {PARTICIPANTS} forgetful ones "
        f"({FORGETFUL}), as many as the paper had people. Only the forgetful make repeated errors, or have "
        "forgotten responses. Each claim is held to the level of p that the paper reports for it, which is "
        "why the thresholds differ. With so few learners, a weak effect comes and goes with the seed."
    )
    add_claims(section, "braun2010-people", behaviour_claims(ideal, forgetful, seed))
    return section


def _simulated(analysis: Analysis) -> list[Section]:
    """The whole analysis, with every heading and figure marked as simulated."""
    found = analysis_sections(analysis, "braun2010-simulated-", "simulated participants")
    for section in found:
        section.title = f"Simulated participants: {section.title.lower()}"
    for figure in Report("", sections=found).figures.values():
        figure.suptitle("Simulated participants", x=0.99, ha="right", fontsize=8, color=COLOURS[6])
    found[0].warning(
        f"These participants are simulated by {FORGETFUL}, half in each of the paper's groups. They are not "
        "the paper's people. The rest of this study shows what the analyze command would make of your trials."
    )
    return found


def _models(lengths: dict[str, dict[str, np.ndarray]], runs: int, seed: int) -> Section:
    reference = pd.read_csv(_REFERENCE, index_col=["model", "condition"])
    table = pd.DataFrame(
        {
            "model": model,
            "condition": condition,
            "median_trials": np.median(values),
            "ratio": np.median(values) / np.median(own["random"]),
            "lower_quartile": np.quantile(values, 0.25),
            "upper_quartile": np.quantile(values, 0.75),
            "reference_median": reference["median_trials"][model, condition],
        }
        for model, own in lengths.items()
        for condition, values in own.items()
    )
    gap = (table["median_trials"] / table["reference_median"] - 1).abs().max()
    ideal = {condition: np.median(values) for condition, values in lengths[IDEAL].items()}

    section = Section("The models")
    section.text(
        f"The paper's four models and grammar-bayes each learned three mappings, in {runs:,} runs: a random "
        "one after the identity, a first shift after the identity, and a second shift after the first. One "
        f"mapping counts as learned faster than another if it takes less than {FASTER:.0%} of the trials."
    )
    section.finding(
        f"Braun's hierarchical model takes a median of {ideal['random']:g} trials to learn a random mapping, "
        f"{ideal['first']:g} for a first shift and {ideal['second']:g} for a second."
    )
    caption = (
        "Trials relative to the random mapping (Fig. 4B): medians, quartiles, and reference medians (◇)."
    )
    section.figure("braun2010-facilitation", _plot_models(table), caption)
    caption = (
        "Trials to criterion. The paper prints no values. The reference medians come from "
        f"{reference['runs'].min()} runs of a separate implementation, which enumerates every mapping, and "
        f"this run's differ from them by at most {gap:.1%}."
    )
    section.table("facilitation", table, caption)
    add_claims(section, "braun2010", model_claims(lengths, seed))
    return section


def _plot_models(table: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, len(MODELS), (9.5, 3.2), sharey=True)
    for axes, (model, own) in zip(panels, table.groupby("model", sort=False), strict=True):
        low, high = (
            own[name] / own["median_trials"].iloc[0] for name in ("lower_quartile", "upper_quartile")
        )
        places = np.arange(len(own))
        axes.bar(places, own["ratio"], 0.7, color=[COLOURS[6], COLOURS[0], COLOURS[1]])
        axes.vlines(places, low, high, color="black", linewidth=1)
        reference = own["reference_median"] / own["reference_median"].iloc[0]
        axes.plot(places + 0.2, reference, "D", color="white", markeredgecolor="black", markersize=5)
        axes.axhline(1, color=COLOURS[6], linestyle=":", linewidth=1)
        axes.set_xticks(places, ["random", "first\nshift", "second\nshift"])
        axes.set_title(str(model), fontsize=10)
    panels[0].set_ylabel("Trials, relative to random")
    return figure


def _forgetting_table(runs: int, seed: int, jobs: int | None) -> pd.DataFrame:
    """Trials and errors in the whole experiment, for the ideal learner and at each rate of decay."""
    learner = get_learner(FORGETFUL)
    usual = dict(zip(learner.names, learner.defaults, strict=True))["decay"]
    rows = []
    for model, values in [(IDEAL, {}), *((FORGETFUL, {"decay": step * usual}) for step in _DECAY_STEPS)]:
        blocks = block_table(simulate(model, runs, seed=seed, jobs=jobs, **values))
        shifts, random = blocks[blocks["structure"] == "shift"], blocks[blocks["mapping"] == "random"]
        first, second = shifts.groupby("instance")["trials"].median()
        rows.append(
            {
                "model": model,
                "runs": runs,
                "decay": values.get("decay"),
                "random": random["trials"].median(),
                "first_shift": first,
                "second_shift": second,
                **random[["repeated_errors", "forgotten_responses"]].mean(),
            }
        )
    return pd.DataFrame(rows)


def _forgetting(table: pd.DataFrame) -> Section:
    ideal, forgetful = table.iloc[0], table.iloc[1:]
    usual = forgetful.iloc[_DECAY_STEPS.index(1)]
    section = Section("What forgetting does")
    section.text(
        "The paper's people took about twice the ideal learner's trials on the random mapping. They repeated "
        "wrong responses and forgot right ones, and the paper leaves a model of that for the future. "
        f"{FORGETFUL} is the hierarchical learner with fading evidence, imperfect use of feedback and "
        f"lapses. At its default decay of {usual['decay']:g} it takes a median of {usual['random']:g} trials "
        f"on the random mapping, {usual['random'] / ideal['random']:.1f} times the ideal "
        f"{ideal['random']:g}, with {usual['repeated_errors']:.1f} repeated errors and "
        f"{usual['forgotten_responses']:.1f} forgotten responses. It takes {usual['first_shift']:g} trials "
        f"on the first shift and {usual['second_shift']:g} on the second. The decay sets the time scale, so "
        "a match with the paper's shows that forgetting can account for it, and is no prediction."
    )
    figure, (time, errors) = new_figure(1, 2, (9.5, 3.3))
    for axes, name, colour in (
        (time, "random", COLOURS[6]),
        (time, "first_shift", COLOURS[0]),
        (time, "second_shift", COLOURS[1]),
        (errors, "repeated_errors", COLOURS[2]),
        (errors, "forgotten_responses", COLOURS[3]),
    ):
        label = name.replace("_", " ")
        axes.plot(forgetful["decay"], forgetful[name], "o-", color=colour, markersize=4, label=label)
        axes.axhline(ideal[name], color=colour, linestyle="--", linewidth=1)
    plots.log_scale(time)
    time.set_ylabel("Median trials to criterion")
    errors.set(ylabel="Mean errors, random mapping", ylim=(0, None))
    for axes in (time, errors):
        axes.set_xlabel("Decay of evidence on each trial")
        axes.legend(frameon=False, fontsize=8)
    caption = f"{FORGETFUL} at each rate of decay. Dashed lines are the ideal learner."
    section.figure("braun2010-forgetting", figure, caption)
    section.table("braun2010-forgetting", table, "Median trials, and mean errors on the random mapping.")
    return section
