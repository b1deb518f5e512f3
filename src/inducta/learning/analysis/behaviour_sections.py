"""The part of a report that suits any design: curves, reversals, staying, transfer and times."""

from collections.abc import Iterable

import pandas as pd

from inducta.fitting.averages import over_people, within_people
from inducta.learning.analysis.behaviour_plots import is_crowded, plot_means
from inducta.learning.analysis.sections import p_text
from inducta.learning.analysis.summaries import Summaries
from inducta.learning.analysis.wilcoxon import signed_rank
from inducta.learning.curves.behaviour import SCORE_NAMES
from inducta.learning.curves.checks import STEP_NAMES, lag_name, telling_responses
from inducta.options import option
from inducta.report import Section

Layout = tuple[str, str, str | None]  # The columns for the x axis, the colours and the panels.

_MEANS = "Means over participants, with one standard error each way."
_MAX_LISTED = 6
_IN_BRAUNS_CURVES = {"mapping", "set_size", "block", "block_label", "group"}
_STANDARDS = {
    "pair": "the other that occurs there",
    "forgone": "the forgone one",
    "earlier": "the mean of the earlier ones there",
}


def behaviour_sections(summaries: Summaries, tests: pd.DataFrame) -> list[Section]:
    """The report of a design to which Braun's analyses do not apply."""
    curves = _curves(summaries, "curves")
    caption = "Two-sided Wilcoxon tests between conditions, not corrected for their number."
    curves.table("tests", tests, caption if len(tests) else "", show=len(tests) > 0)
    found = [_data(summaries), _two_step(summaries), curves, _reversals(summaries), _win_stay(summaries)]
    return [section for section in (*found, _transfer(summaries), _times(summaries)) if section.parts]


def further_sections(summaries: Summaries) -> list[Section]:
    """What follows Braun's analyses, which have their own curves and figures of errors."""
    new = summaries.plan.chosen or set(summaries.plan.conditions) - _IN_BRAUNS_CURVES
    found = [_curves(summaries, "curves-by-condition")] if new else []
    found += [_win_stay(summaries, drawn=False), _times(summaries)]
    return [section for section in found if section.parts]


def _figure(section: Section, name: str, table: pd.DataFrame, layout: Layout, *words: str) -> None:
    """`words` are the axes' labels and the caption."""
    across, up, caption = words
    cut = " Only the first part of the table is drawn." if is_crowded(table, *layout) else ""
    section.figure(name, plot_means(table, *layout, across, up), f"{caption} {_MEANS}{cut}")


def _tables(section: Section, summaries: Summaries, name: str, caption: str) -> None:
    """A table over people, and its file for each person."""
    stem = name.replace("_", "-")
    section.table(stem, summaries.table(name), caption)
    section.table(f"{stem}-by-participant", summaries.each(name), "The same for each person.", show=False)


def _overall(points: pd.DataFrame, median: bool = False) -> str:
    """The mean over people of all the points, in words."""
    each = within_people(points[["participant", "value"]], median)["value"]
    error = f" (SE {each.sem():.2g})" if len(each) > 1 else ""
    mean = each.mean()
    return f"{mean:.2g}{error}" if abs(mean) < 0.1 else f"{mean:.2f}{error}"


def _listed(names: Iterable[str]) -> str:
    *most, last = map(str, names)
    return f"{', '.join(most)} and {last}" if most else last


def _pooling(summaries: Summaries) -> str:
    width = summaries.plan.width
    return f" Each point pools {width} {summaries.plan.step}s." if width > 1 else ""


def _data(summaries: Summaries) -> Section:
    blocks, plan, section = summaries.blocks(), summaries.plan, Section("The data")
    counts = {
        "Participants": blocks["participant"].nunique(),
        "Blocks": len(blocks),
        "Trials": blocks["trials"].sum(),
        "Misses, which count in no mean": blocks["missed"].sum(),
    }
    section.text(" ".join(f"{name}: {count:,}." for name, count in counts.items()))
    if plan.schedule and "correct" in plan.scores and not summaries.behaviour.rows.labels("correct"):
        section.text(f"A choice is correct if it pays most, according to {_listed(plan.schedule.values())}.")
    if "correct" not in plan.scores and not plan.two_step:
        section.text(
            "No column says which response was best, so there is no proportion correct and no reversal can "
            "be located. A column correct_response would say so, as would one for each response's mean "
            "outcome, such as mean_1 and mean_2."
        )
    section.table("blocks", blocks, "Every block of every participant.", show=False)
    return section


def course_sentence(summaries: Summaries) -> str:
    """The main score in all, early and late; nothing if there is none."""
    plan, points = summaries.plan, summaries.points("curves_by_condition")
    measure = SCORE_NAMES[plan.scores[0]]
    if (points := points[points["measure"] == measure]).empty:
        return ""
    steps = points[plan.step]
    early, late = steps <= steps.quantile(0.2), steps >= steps.quantile(0.8)
    return (
        f"The {measure} was {_overall(points)} in all: {_overall(points[early])} up to {plan.step} "
        f"{steps[early].max()}, and {_overall(points[late])} from {plan.step} {steps[late].min()} on."
    )


def two_step_sentences(summaries: Summaries) -> list[str]:
    """The effects on staying in a two-step task, with their tests."""
    if not summaries.plan.two_step or (effects := summaries.two_step_effects()).empty:
        return []
    sentences = []
    for (condition, effect), own in effects.groupby(["condition", "effect"], observed=True):
        where = f" in {condition}" if summaries.plan.conditions else ""
        test = p_text(signed_rank(own["value"]).p)
        sentences.append(f"The effect of {effect}{where} was {_overall(own)}; signed-rank {test}.")
    return sentences[:_MAX_LISTED]


def _curves(summaries: Summaries, name: str) -> Section:
    plan = summaries.plan
    section = Section("Learning curves by condition" if plan.conditions else "Learning curves")
    if not (course := course_sentence(summaries)):
        return section
    if plan.conditions:
        found = "" if plan.chosen else f" Other columns can be named with {option('by')}."
        section.text(f"The conditions are given by {_listed(plan.conditions)}.{found}")
    section.text(course)
    step, caption = STEP_NAMES[plan.step], f"The course of a block or phase.{_pooling(summaries)}"
    layout: Layout = (plan.step, "condition", "measure")
    _figure(section, name, summaries.drawn("curves_by_condition"), layout, step, "", caption)
    section.table(name, summaries.table("curves_by_condition"), "The curves, step by step.", show=False)
    if len(choices := summaries.table("choices")):
        layout, caption = (plan.step, "response", "condition"), f"What was chosen.{_pooling(summaries)}"
        _figure(section, "choices", summaries.drawn("choices"), layout, step, "share of responses", caption)
        section.table("choices", choices, "Each response's share, step by step.", show=False)
    if len(blocks := summaries.table("across_blocks")):
        layout, caption = ("block", "condition", "measure"), "The course of the experiment."
        _figure(section, "across-blocks", blocks, layout, "place of the block", "", caption)
        section.table("across-blocks", blocks, "The scores, block by block.", show=False)
    _tables(section, summaries, "performance", "Each condition as a whole.")
    return section


def _reversals(summaries: Summaries) -> Section:
    plan, points, section = summaries.plan, summaries.points("reversals"), Section("Around reversals")
    if plan.reversals is None or points.empty:
        return section
    measure, lag = SCORE_NAMES[plan.scores[0]], points["lag"]
    section.text(
        f"A reversal is a change of {plan.reversals.rule or 'the best response'} within a block, and lag 0 "
        f"is the first trial after it. The {measure} was {_overall(points[lag == -1])} at lag -1, "
        f"{_overall(points[lag == 0])} at lag 0, and {_overall(points[lag == lag.max()])} at lag {lag.max()}."
    )
    table, caption = summaries.table("reversals"), "Each reversal, as far as the reversals beside it."
    _figure(section, "reversals", table, ("lag", "condition", None), lag_name(plan), measure, caption)
    section.table("reversals", table, "The curves around reversals.", show=False)
    return section


def _win_stay(summaries: Summaries, drawn: bool = True) -> Section:
    plan, points, section = summaries.plan, summaries.points("win_stay"), Section("Win-stay and lose-shift")
    if points.empty:
        return section
    rows, same = summaries.behaviour.rows, summaries.behaviour.shown
    last = f"the last one to the same {_listed(same)}" if same else "the one before it"
    standard = _STANDARDS[plan.win] if isinstance(plan.win, str) else f"{plan.win:g}"
    win = f"A win is an outcome above {standard}, and a loss one below it."
    if "outcome" not in rows.table:
        win = "A win is a right answer, and a loss a wrong one."
    found = [f"{_overall(own)} for {name}" for name, own in points.groupby("measure", observed=True)]
    section.text(f"Each response is compared with {last} in its block. {win} The share was {_listed(found)}.")
    if drawn and not plan.two_step:
        caption, layout = "Repeating after a win, and changing after a loss.", ("measure", "condition", None)
        _figure(section, "win-stay", summaries.table("win_stay"), layout, "", "share of trials", caption)
    _tables(section, summaries, "win_stay", "Win-stay and lose-shift.")
    return section


def _two_step(summaries: Summaries) -> Section:
    section = Section("Staying in the two-step task")
    if (table := summaries.table("two_step")).empty:
        return section
    section.text(
        "A transition is common if that first response usually took the person to that state. A model-free "
        "learner repeats a first response more after a win, whatever the transition: the effect of the "
        "outcome. A model-based learner does the opposite after a rare one: the effect of outcome x "
        "transition."
    )
    for sentence in two_step_sentences(summaries):
        section.text(sentence)
    layout, caption = ("after", "transition", "condition"), "Repeating the first response."
    _figure(section, "two-step", table, layout, "the trial before", "probability of staying", caption)
    _tables(section, summaries, "two_step", "The probability of staying.")
    section.table(
        "two-step-effects", summaries.two_step_effects(), "Both effects for each person.", show=False
    )
    return section


def _transfer(summaries: Summaries) -> Section:
    plan, points, section = summaries.plan, summaries.points("transfer"), Section("Trials without feedback")
    if points.empty:
        return section
    scores = summaries.points("transfer_scores")
    text = f"{points['value'].sum():,.0f} responses had no feedback, and so test what had been learned."
    if plan.test_phase:
        text += " They form a phase of their own, and count in none of the other means."
    if len(scores):
        text += f" The proportion correct among them was {_overall(scores)}."
    section.text(text)
    if summaries.behaviour.rows.options:
        section.text(
            "An offer is new if the person never had feedback on those options together. In a probabilistic "
            "selection task, choose-A is A's share of its new offers, and avoid-B is 1 less B's share."
        )
        table = summaries.table("transfer_options")
        words = "option", "share of its offers", "How often each option was chosen, without feedback."
        _figure(section, "transfer", table, ("option", "offers", "condition"), *words)
        _tables(section, summaries, "transfer_options", "Each option's share of its offers.")
    else:
        table = over_people(within_people(telling_responses(points, plan)))
        responses = table["response"].unique()
        up = f"share of {responses[0]}" if len(responses) == 1 else "share of responses"
        words = "stimulus", up, "The responses to each stimulus, without feedback."
        _figure(section, "transfer", table, ("stimulus", "response", "condition"), *words)
    _tables(section, summaries, "transfer", "Each response's share.")
    if len(scores):
        _tables(section, summaries, "transfer_scores", "The proportion correct.")
    return section


def _times(summaries: Summaries) -> Section:
    plan, points, section = summaries.plan, summaries.points("reaction_times"), Section("Reaction times")
    if (curves := summaries.table("reaction_time_curves")).empty:
        return section
    kinds = points.groupby("responses", observed=True)
    found = "; ".join(f"{name}: {_overall(own, median=True)}" for name, own in kinds)
    section.text(
        f"Each person counts with their median, in seconds. The means for each kind of response: {found}."
    )
    table, layout = summaries.drawn("reaction_time_curves"), (plan.step, "condition", None)
    caption = f"Reaction times over a block or phase.{_pooling(summaries)}"
    _figure(section, "reaction-times", table, layout, STEP_NAMES[plan.step], "reaction time (s)", caption)
    _tables(section, summaries, "reaction_times", "Reaction times in seconds.")
    section.table("reaction-time-curves", curves, "The times, step by step.", show=False)
    return section
