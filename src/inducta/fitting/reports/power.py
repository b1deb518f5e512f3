"""The report of a power analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.fitting import plots
from inducta.fitting.terms import POWER_TERMS, TERMS
from inducta.record import Record
from inducta.report import Report, Section, Verdict, cell, judge
from inducta.report.intervals import Z
from inducta.report.record import reading_settings, record_section

if TYPE_CHECKING:
    from inducta.fitting.power import Power

ROUGH = 0.15  # A power whose 95% interval reaches this far each way is rough.


def power_report(power: Power) -> Report:
    record, sections = power.record or Record(), [_sizes_section(power), Section("What was simulated")]
    sections[1].text(f"{power.people} Real people follow no model exactly, so they may need a larger study.")
    for sentence in power.cautions:
        sections[1].caution(sentence)
    if record != Record():
        sections.append(record_section(record))
    return Report(
        "Power",
        {**power.settings, **reading_settings(record)},
        sections,
        about=f"{power.success} {power.design}",
        command=power.command,
        terms=TERMS | POWER_TERMS,
    )


def _sizes_section(power: Power) -> Section:
    section, table, verdicts = Section("How many participants?"), power.table, []
    error = np.maximum(table["upper"] - table["power"], table["power"] - table["lower"])
    table = table.assign(
        least=(table["power"] - Z * error).clip(0), most=(table["power"] + Z * error).clip(0, 1)
    )
    for effect, needed in zip(power.needed["effect"], power.needed["participants"], strict=True):
        sizes = table[table["effect"] == effect].set_index("participants")
        size = sizes.index[-1] if pd.isna(needed) else needed
        section.finding(_sentence(effect, sizes, needed, power.target))
        verdicts.append(_enough(effect, size, sizes.loc[size], power.target))
        if (reach := sizes["most"][size] - sizes["least"][size]) > 2 * ROUGH:
            section.caution(
                f"The power for {effect} is known only to ±{reach / 2:.2f}. Simulate a larger pool."
            )
    section.verdicts("", verdicts, "The intervals allow for the simulation's error, and for nothing else.")
    section.table(
        "needed",
        power.needed,
        f"The fewest participants, of the sizes tried, who give a power of {power.target:g}. "
        "Where no size does, the power is that of the largest.",
    )
    caption = "Bands are one standard error of the simulation each way."
    section.figure("power", plots.plot_power(power.table, power.target), caption)
    section.table("power", power.table, "The power at every size.", show=False)
    return section


def _sentence(effect: str, sizes: pd.DataFrame, needed: int, target: float) -> str:
    if pd.isna(needed):
        return (
            f"For {effect}, no size tried gives a power of {target:g}: {sizes.index[-1]} participants give "
            f"{cell(sizes['power'].iloc[-1])}."
        )
    sentence = f"For {effect}, {needed} participants give a power of {cell(sizes['power'][needed])}."
    surely = [size for size in sizes.index if size >= needed and sizes["least"][size] >= target]
    if not surely:
        return f"{sentence} Given the simulation's error, no size tried is sure to reach {target:g}."
    if surely[0] > needed:
        return f"{sentence} Given the simulation's error, take {surely[0]} to be sure of {target:g}."
    return sentence


def _enough(effect: str, size: int, row: pd.Series, target: float) -> Verdict:
    claim = f"{size} participants are enough for {effect}."
    return judge(claim, row["power"], (row["least"], row["most"]), above=target, what="power")
