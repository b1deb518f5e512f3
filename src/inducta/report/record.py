"""What a report says of its data: which they are, and how they were read."""

import pandas as pd

from inducta.errors import counted
from inducta.record import Finding, Record
from inducta.report.page import Section

MUCH = 0.05  # Losing this share of the trials is a reason for caution.
_REMOVED = ("fast", "strays")  # These trials have left the table. Misses are still in it.
_RENUMBERED = "Curves number only the trials that were kept, and no model learns from the others."
_MOST_NAMED = 4


def describe_data(record: Record, people: int, trials: int) -> str:
    """The data's files and counts, and what was left out. `trials` includes the misses."""
    source = record.source(_MOST_NAMED) if record.files else "a table whose file is not known"
    left_out = [each.text for each in record.findings if each.kind == "left out"]
    more = ["More was left out, as listed below."] if len(left_out) > _MOST_NAMED else []
    opening = f"The data are {counted(trials, 'trial')} of {counted(people, 'participant')}, from {source}."
    return " ".join([opening, *left_out[:_MOST_NAMED], *more])


def record_section(record: Record, trials: int | None = None) -> Section:
    """The files, the role of each column, all that was assumed or left out, and a line for each person.

    Warnings, and large losses of trials, are cautions. `trials` counts those kept, if the record does not.
    """
    section = Section("How the data were read")
    if record.files:
        section.text(f"Read from {record.source(10)}.")
    kept = int(record.people["trials"].sum()) if "trials" in record.people else trials
    for finding in record.findings:
        if finding.kind == "warning":
            section.caution(finding.text)
        elif kept and (share := _share_lost(finding, record, kept)) >= MUCH:
            loss = f"{finding.text} That is {share:.0%} of the trials, which may bias the results."
            section.caution(f"{loss} {_RENUMBERED}" if finding.topic == "fast" else loss)
        else:
            section.text(finding.text)
    if record.roles:
        columns = [", ".join(names) for names in record.roles.values()]
        section.table("", pd.DataFrame({"role": list(record.roles), "column": columns}), "The columns used.")
    if len(record.people):
        section.table("people-read", record.people, "What was read of each person.", show=False)
    return section


def reading_settings(record: Record) -> dict[str, object]:
    """The reading options that were given, for a report's settings."""
    return {name: value for name, value in record.options.items() if value}


def _share_lost(finding: Finding, record: Record, kept: int) -> float:
    if finding.kind != "left out" or finding.topic not in (*_REMOVED, "misses"):
        return 0.0
    removed = [each for each in record.findings if each.kind == "left out" and each.topic in _REMOVED]
    return (finding.count or 0) / (kept + sum(each.count or 0 for each in removed))
