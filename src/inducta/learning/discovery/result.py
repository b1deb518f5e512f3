"""The rules that a learner found in people's trials."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.errors import InputError, counted, unknown
from inducta.files import PathLike
from inducta.learning.discovery import LASTING, LEVEL, plots
from inducta.learning.discovery.courses import courses, rules_of
from inducta.learning.discovery.holding import held_rules, rule_columns
from inducta.options import option
from inducta.repeat import Command
from inducta.report import Report, Section
from inducta.report.record import describe_data, record_section
from inducta.strings import STRING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from inducta.learning.scoring import TrialScorer


class Discovery:
    """What a learner discovered when it followed each person's trials; `inducta.discover` makes one.

    Attributes
    ----------
    trials : pandas.DataFrame
        For each `participant`, `block` and `trial`: the likeliest `rule` before the feedback, its probability
        `p_rule`, and 1 or 0 for whether it holds (`rule_held`) and has just taken hold (`rule_onset`).
        Where trials are scored, it has the person's `correct` too.
    held : pandas.DataFrame
        A row for each run in which a `rule` held: the trial on which it `took_hold`, for how many
        `trials` it held, its mean probability `p_rule`, and the share of those trials that were `correct`.
    """

    def __init__(
        self,
        scorer: TrialScorer,
        values: np.ndarray,
        level: float = LEVEL,
        lasting: int = LASTING,
        command: Command | None = None,
    ) -> None:
        if not 0 <= level < 1 or lasting < 1:
            raise InputError(
                f"level must be from 0 to below 1, and lasting at least 1; got {level:g} and {lasting}."
            )
        self._scorer, self._values, self.level, self.lasting = scorer, values, level, lasting
        self.model, self._vague = scorer.learner.name, rules_of(scorer).vague
        self.notes, self.command = scorer.notes, command
        found = rule_columns(courses(scorer, values), scorer.data.block, self._vague, level, lasting)
        score = scorer.table.filter(["correct"]).astype(float).reset_index(drop=True)
        self.trials = pd.concat([_places(scorer.table), found, score], axis=1)
        self.held = held_rules(self.trials)

    @property
    def summary(self) -> pd.DataFrame:
        """For each rule: for how many `people`, `blocks` and `trials` it held, and when it `took_hold`.

        That is the median, over those blocks, of the first trial on which it held. `correct` is the share of
        people's answers that were right while it held.
        """
        first_in_block = self.held.drop_duplicates(["participant", "block", "rule"])
        rules = first_in_block.groupby("rule").agg(
            people=("participant", "nunique"), blocks=("block", "size"), took_hold=("took_hold", "median")
        )
        rules["trials"] = self.held.groupby("rule")["trials"].sum()
        if "correct" in self.trials:
            holding = self.trials[self.trials["rule_held"] == 1]
            rules["correct"] = holding["correct"].groupby(holding["rule"].astype(STRING)).mean()
        return rules.sort_values("trials", ascending=False, kind="stable").reset_index()

    def probabilities(self, participant: object) -> pd.DataFrame:
        """One person's rules over time.

        Parameters
        ----------
        participant
            The person's id.

        Returns
        -------
        pandas.DataFrame
            A row for each block and trial, and a column for each rule. A row adds up to less than 1 by the
            probability of the rules that were never among the likeliest.
        """
        person = np.array([self._person(participant)])
        [course] = courses(self._scorer.select(person), self._values[person])
        index = pd.MultiIndex.from_frame(self._trials_of(participant)[["block", "trial"]])
        return pd.DataFrame(course.probabilities, index, course.words)

    def likeliest(
        self, participant: object, trial: int, block: object = None, count: int = 3
    ) -> pd.DataFrame:
        """The likeliest rules for one person, before one trial's feedback.

        Parameters
        ----------
        participant, trial, block
            As in the trials. The block is needed only if several have a trial of this number.
        count
            How many rules to give.

        Returns
        -------
        pandas.DataFrame
            Each `rule` in words, with its `probability`.
        """
        trials = self._trials_of(participant)
        meant = trials["trial"] == trial
        if block is not None:
            meant &= trials["block"].astype(STRING) == str(block)
        if not meant.any():
            where = "" if block is None else f" in block {block}"
            raise InputError(f"Participant {participant} has no trial {trial}{where}.")
        if meant.sum() > 1:
            raise InputError(
                f"Participant {participant} has a trial {trial} in several blocks. Name the block."
            )
        row = self.probabilities(participant).iloc[meant.argmax()]
        return row.nlargest(count).rename_axis("rule").reset_index(name="probability")

    def plot(self, participant: object = None) -> Figure:
        """Draw one person's probabilities over time or, if no one is named, the rules that everyone held."""
        colours = plots.colours_of(self.summary["rule"].tolist())
        if participant is None:
            return plots.plot_everyone(self.trials, colours)
        probabilities, trials = self.probabilities(participant), self._trials_of(participant)
        return plots.plot_course(probabilities, trials, self._vague, colours, f"Participant {participant}")

    def section(self, participants: Iterable[object] = ()) -> Section:
        """A section of a report. It draws these people, or else two examples."""
        section = Section("Rules discovered")
        section.finding(self._finding())
        section.text(
            f"The learner followed each person's own trials. A rule holds while its probability stays above "
            f"{self.level:g} for at least {self.lasting} trials running. These are the learner's beliefs, "
            "and they describe a person only as far as the learner fits that person's choices."
        )
        if len(self.held):
            caption = (
                "For how many people, blocks and trials each rule held; the median trial on which it took "
                "hold; and, where trials are scored, the share of right answers while it held."
            )
            section.table("rules", self.summary, caption)
            section.figure("rules", self.plot(), "The rule that held, for each person and trial.")
        caption = "The rules' probabilities, stacked. A triangle marks a trial on which one took hold."
        shown = dict.fromkeys(participants, "") or self._examples()
        for number, (participant, why) in enumerate(shown.items(), 1):
            section.figure(f"rules-person-{number}", self.plot(participant), f"{why}{caption}")
        section.table("rules-held", self.held, "Each run of trials in which a rule held.", show=False)
        return section

    def report(self, participants: Iterable[object] = ()) -> Report:
        """The `section` as a report of its own, with each trial's likeliest rule."""
        section = self.section(participants)
        section.table("rules-by-trial", self.trials, "The likeliest rule on each trial.", show=False)
        if len(self._values) > 1 and (self._values == self._values[0]).all():
            section.caution(
                "Everyone was followed at the same values, so these are the rules that such a learner would "
                f"have found. To describe each person, give a fit with {option('like')}."
            )
        record = self._scorer.record
        return Report(
            "Discovered rules",
            {"model": self.model, "level": self.level, "lasting": self.lasting},
            [section, record_section(record, len(self.trials))],
            about=describe_data(record, len(self._scorer.participants), len(self.trials)),
            command=self.command,
        )

    def write(self, folder: PathLike, participants: Iterable[object] = ()) -> Path:
        """Write the `report`, with its figures and tables, into a folder; return the page's path."""
        return self.report(participants).write(folder)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    def __repr__(self) -> str:
        if self.held.empty:
            return self._finding()
        return self.summary.head(10).to_string(index=False)

    def _finding(self) -> str:
        if self.held.empty:
            return f"Under {self.model}, no rule took hold for anyone."
        return (
            f"Under {self.model}, a rule took hold for {self.held['participant'].nunique():,} of "
            f"{counted(len(self._scorer.participants), 'participant')}. The one that held longest was "
            f"“{self.summary['rule'].iloc[0]}”."
        )

    def _examples(self) -> dict[object, str]:
        """The people to draw if none are named, each with the reason."""
        held = np.bincount(self._scorer.data.person, self.trials["rule_held"])
        ranked = [self._scorer.participants[person] for person in np.argsort(-held, kind="stable")]
        return {
            ranked[0]: "The person for whom rules held for the most trials. ",
            ranked[len(ranked) // 2]: "A typical person, by how long rules held. ",
        }

    def _person(self, participant: object) -> int:
        if str(participant) not in self._scorer.participants:
            raise unknown("participant", participant, self._scorer.participants)
        return self._scorer.participants.index(str(participant))

    def _trials_of(self, participant: object) -> pd.DataFrame:
        person = self._person(participant)
        return self.trials.iloc[self._scorer.offsets[person] : self._scorer.offsets[person + 1]]


def _places(table: pd.DataFrame) -> pd.DataFrame:
    """Each row's participant, block and trial. Unless the table numbers each trial, they count from 1."""
    places = table.filter(["participant", "block", "trial"]).reset_index(drop=True)
    if "trial" not in places or places["trial"].hasnans or places.duplicated().any():
        places["trial"] = places.groupby(["participant", "block"], observed=True).cumcount() + 1
    return places
