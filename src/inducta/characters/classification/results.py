"""What a benchmark found: error rates with intervals, calibration, and a sheet of the mistakes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.files import PathLike
from inducta.repeat import Command
from inducta.report import COLOURS, Report, Section, cell, intervals, new_figure
from inducta.report.verdicts import Verdict, judge

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Per cent errors on the official runs, from Lake, Salakhutdinov & Tenenbaum (2015).
PEOPLE = 4.5
PAPER = {None: 3.3, "learning-to-learn": 11.0, "compositionality": 14.0}
FEW_EPISODES = 10
TOO_SURE = 0.03  # a gap between stated probability and accuracy that matters
_TERMS = {
    "official test": "the paper's 20 episodes, of 20 trials each",
    "open test": "episodes drawn at random from alphabets that the model never saw",
    "episode": "20 characters of one alphabet, as two people drew them",
    "generative": "the paper's method, which uses only the model's probability of one drawing given another",
    "programs method": "bends one drawing's strokes onto another, and has a trained network judge the match",
    "default method": "bends one drawing's strokes onto another, and has three trained networks judge the "
    "match",
    "hausdorff": "a baseline that measures only how far the ink of one drawing lies from that of another",
    "learning-to-learn": "what the model learned about handwriting from other alphabets",
    "compositionality": "building a character from strokes and shared parts",
}
_SHOWN, _ACROSS = 48, 4  # mistakes on a sheet, and in each of its rows


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """A benchmark's `trials`, whose `image`, `answer` and `choice` are rows of ``ink[test]``."""

    trials: pd.DataFrame
    ink: dict[str, np.ndarray]
    lesion: str | None
    seed: int
    library: str = "the one shipped"
    command: Command | None = None

    @cached_property
    def table(self) -> pd.DataFrame:
        """Per cent errors, with 95% intervals from resampling whole episodes, whose trials share drawers."""
        rows = []
        for (test, method), trials in self.trials.groupby(["test", "method"], sort=False):
            errors = 100 * (1 - trials.groupby("episode")["correct"].mean().to_numpy())
            values, counts = np.unique(errors, return_counts=True)
            draws = np.random.default_rng(self.seed).multinomial(len(errors), counts / len(errors), 10_000)
            interval = np.quantile(draws @ values / len(errors), [0.025, 0.975])
            rows.append(
                (test, method, len(trials), errors.mean(), *(interval if len(errors) > 1 else [np.nan] * 2))
            )
        return pd.DataFrame(rows, columns=["test", "method", "trials", "error", "low", "high"]).round(2)

    @property
    def calibration(self) -> pd.DataFrame:
        """How often the choice was right, beside its mean probability, in bands of probability."""
        trials = self.trials.dropna(subset="probability")
        bands = pd.cut(trials["probability"], [0, 0.6, 0.8, 0.95, 0.99, np.inf], labels=False).rename("band")
        groups = trials.groupby(["test", "method", bands])
        table = groups.agg(
            trials=("correct", "size"), probability=("probability", "mean"), right=("correct", "mean")
        )
        return table.reset_index().drop(columns="band")

    def plot(self) -> Figure:
        """Each method's error, beside people's and the paper's."""
        figure, axes = new_figure(1, len(self.ink), squeeze=False, sharex=True)
        for panel, (test, rows) in zip(axes[0], self.table.groupby("test", sort=False), strict=True):
            spans = [rows["error"] - rows["low"], rows["high"] - rows["error"]]
            panel.bar_label(
                panel.barh(rows["method"], rows["error"], xerr=np.abs(spans)), fmt=cell, padding=3
            )
            if test == "official":
                bars = panel.barh(["people", "the paper"], [PEOPLE, PAPER[self.lesion]], color=COLOURS[6])
                panel.bar_label(bars, padding=3)
            panel.set(title=f"The {test} test", xlabel="Error (%)")
            panel.margins(x=0.2)
            panel.invert_yaxis()
        return figure

    def mistakes(self, test: str, method: str = "default") -> Figure:
        """A sheet of a method's mistakes, the most confident first."""
        trials = self.trials[(self.trials["test"] == test) & (self.trials["method"] == method)]
        wrong = trials[~trials["correct"]].sort_values("probability", ascending=False).head(_SHOWN)
        rows = max(1, -(-len(wrong) // _ACROSS))
        figure, axes = new_figure(size=(9.5, 0.3 + 0.85 * rows))
        colours = np.array([(0, 0, 0), (0, 158, 115), (213, 94, 0)], np.uint8)
        sheet = np.full((rows * 125, _ACROSS * 360, 3), 255, np.uint8)
        for i, trial in enumerate(wrong[["image", "answer", "choice"]].to_numpy()):
            for k, ink in enumerate(self.ink[test][trial]):
                top, left = i // _ACROSS * 125, i % _ACROSS * 360 + 105 * k
                sheet[top : top + 105, left : left + 105][ink] = colours[k]
        axes.imshow(sheet, interpolation="none")
        axes.set_axis_off()
        return figure

    def section(self) -> Section:
        """The results as part of a report."""
        without = f" without {self.lesion}" if self.lesion else ""
        prefix = f"one-shot{without}".replace(" ", "-")
        section = Section(f"One-shot classification on Omniglot{without}", terms=dict(_TERMS))
        section.text(
            "Each trial matches one drawing to one of 20 characters of an unseen alphabet, from a single "
            "example of each by another person. Chance is 95% errors."
        )
        for test, rows in self.table.groupby("test", sort=False):
            each = ", ".join(f"{cell(row.error)}% by the {row.method} method" for row in rows.itertuples())
            published = f" People made {PEOPLE}%, and the paper's model {PAPER[self.lesion]}%."
            section.finding(
                f"The errors in Omniglot's {test} test{without} are "
                f"{each}.{published if test == 'official' else ''}"
            )
        if verdicts := list(self._verdicts()):
            section.verdicts(f"{prefix}-verdicts", verdicts, "Intervals are over episodes.")
        for caution in self._cautions():
            section.caution(caution)
        section.figure(
            f"{prefix}-errors", self.plot(), "Errors, with 95% intervals. Any grey bars are published values."
        )
        section.table(f"{prefix}-errors", self.table, "Per cent errors, with 95% intervals over episodes.")
        if len(calibration := self.calibration):
            section.table(
                f"{prefix}-calibration", calibration, "Stated probability, and how often it was right."
            )
        for test, trials in self.trials.groupby("test", sort=False):
            method = trials["method"].iloc[0]
            if wrong := int((~trials.loc[trials["method"] == method, "correct"]).sum()):
                caption = (
                    f"{min(wrong, _SHOWN)} of the {method} method's {wrong} mistakes in the {test} test: "
                    "the image (black), the right example (green) and the one chosen (orange)."
                )
                section.figure(f"{prefix}-mistakes-{test}", self.mistakes(str(test), method), caption)
        section.table(f"{prefix}-trials", self.trials, "Every trial.", show=False)
        return section

    def _verdicts(self) -> Iterator[Verdict]:
        for row in self.table.query("method != 'hausdorff'").itertuples():
            if row.test == "official":
                claim = f"In the official test, the {row.method} method errs no more often than people."
                yield judge(claim, row.error, (row.low, row.high), below=PEOPLE, what="per cent errors")
            own = self.trials[self.trials["test"] == row.test]
            right = 100 * own.pivot_table("correct", "episode", "method")
            if "hausdorff" in right and len(right) > 1:
                lead = right[row.method] - right["hausdorff"]
                claim = f"In the {row.test} test, the {row.method} method beats the baseline."
                yield judge(
                    claim, lead.mean(), intervals.of_mean(lead), above=0, what="points of error saved"
                )

    def _cautions(self) -> Iterator[str]:
        if trained := [name for name in ("default", "programs") if name in set(self.trials["method"])]:
            yield (
                f"Networks trained to tell characters apart are part of the {' and the '.join(trained)} "
                "method. Only the generative method tests the paper's claim."
            )
        for test, trials in self.trials.groupby("test", sort=False):
            if test == "official":
                yield "Omniglot's official test is small, and easier than episodes drawn at random."
            if (episodes := trials["episode"].nunique()) < FEW_EPISODES:
                yield f"The {test} test has too few episodes ({episodes}) for its intervals to be trusted."
            means = trials.groupby("method")[["probability", "correct"]].mean()
            for method, (stated, right) in means[
                means["probability"] > means["correct"] + TOO_SURE
            ].iterrows():
                yield (
                    f"In the {test} test the {method} method is too sure: it gives its choices a mean "
                    f"probability of {stated:.0%}, and {right:.0%} are right."
                )

    def report(self) -> Report:
        """The errors beside people's, the calibration and the mistakes."""
        sizes = self.table.groupby("test", sort=False)["trials"].first()
        tests = " and ".join(f"{size:,} trials of the {test} test" for test, size in sizes.items())
        settings = {"methods": ", ".join(self.trials["method"].unique()), "library": self.library}
        if "open" in sizes:
            episodes = self.trials.loc[self.trials["test"] == "open", "episode"]
            settings["alphabets of the open test"] = ", ".join(episodes.str.rpartition(" ")[0].unique())
        return Report(
            "One-shot benchmark on Omniglot",
            {**settings, "lesion": self.lesion or "none", "seed": self.seed},
            [self.section()],
            about=f"{tests}, on the handwriting in Omniglot (Lake, Salakhutdinov & Tenenbaum 2015).",
            command=self.command,
        )

    def write(self, folder: PathLike) -> Path:
        """Write the report and its tables into `folder`; return the page's path."""
        return self.report().write(folder)

    def __repr__(self) -> str:
        return self.table.to_string(index=False)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()
