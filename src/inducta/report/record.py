"""The section of a report that says how the data were read."""

import pandas as pd

from inducta.errors import listing
from inducta.record import Record
from inducta.report.page import Section


def record_section(record: Record) -> Section:
    """The files, the role of each column, all that was assumed or left out, and a line for each person."""
    section = Section("How the data were read")
    if record.files:
        section.text(f"Read from {listing(record.files, 10)}.")
    for finding in record.findings:
        show = section.warning if finding.kind == "warning" else section.text
        show(finding.text)
    if record.roles:
        columns = [", ".join(names) for names in record.roles.values()]
        section.table("", pd.DataFrame({"role": list(record.roles), "column": columns}), "The columns used.")
    if len(record.people):
        section.table("people-read", record.people, "What was read of each person.")
    return section
