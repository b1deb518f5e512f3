"""What `serve` says that it serves, so that a wrong folder or task is seen at once."""

import re
import sqlite3
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from html import unescape
from itertools import groupby
from typing import Any

from inducta.errors import counted, listing
from inducta.experiment.conventions import deadline_of, grid_of
from inducta.experiment.looks import is_pictured, labels_in
from inducta.experiment.store import stored_pictures
from inducta.experiment.wording import harmless
from inducta.learning.presentation import ROLES
from inducta.learning.task import Block, Task

_GROUPS_LISTED = 8


def runs_in_words(store: sqlite3.Connection) -> str:
    """Every run by its status, those that have no trial included."""
    query = "SELECT status, EXISTS (SELECT 1 FROM presses WHERE run = runs.run AND NOT practice) FROM runs"
    runs = store.execute(query).fetchall()
    counts = ", ".join(
        f"{count:,} {status}" for status, count in Counter(run[0] for run in runs).most_common()
    )
    idle = sum(not run[1] for run in runs)
    return f"{counts} ({idle:,} of all these without a trial)" if idle else counts or "none"


def summary(store: sqlite3.Connection, place: str, task: Task, options: Mapping[str, Any]) -> list[str]:
    lines = {"Data": f"{place}; runs so far: {runs_in_words(store)}", "Task": _task_in_words(task)}
    lines["Shows"] = "; ".join(_shown(store, task, role) for role in ROLES if labels_in(task, role))
    if task.practice:
        lines["Practice"] = _blocks_in_words(task, task.practice)
    for name, blocks in list(task.groups.items())[:_GROUPS_LISTED]:
        lines[f"Group {name}"] = _blocks_in_words(task, blocks)
    used = {
        task.initial,
        *(block.mapping for blocks in (task.practice, *task.groups.values()) for block in blocks),
    }
    if unused := [name for name in task.other_mappings if name not in used]:
        lines["Unused"] = f"no block has the mappings {listing(unused)}. Name them in the task's `blocks`."
    for name in ("consent", "instructions"):
        lines[name.title()] = _opening(options[name]) if options.get(name) else "the standard wording"
    lines["Completion"] = options.get("completion_url") or "no link"
    return [f"{name + ':':14} {text}" for name, text in lines.items()]


def _task_in_words(task: Task) -> str:
    parts = [task.name, counted(len(task.groups), "group")]
    if deadline := deadline_of(task):
        parts.append(f"{deadline:g} s to respond")
    if task.questions:
        parts.append(counted(len(task.questions), "question"))
    if task.bonus:
        parts.append(f"a bonus of {task.bonus.per_point:g} a point")
    return ", ".join(parts)


def _shown(store: sqlite3.Connection, task: Task, role: str) -> str:
    files = sum(picture.role == role for picture in stored_pictures(store))
    if files:
        return f"{role} as pictures, from {files} files"
    if is_pictured(task, role):
        return f"{role} as shapes"
    return f"{role} as squares" if grid_of(task) else f"{role} as text"


def _blocks_in_words(task: Task, blocks: Sequence[Block]) -> str:
    words = []
    for block, same in groupby(blocks):
        text = f"{block.trials} trials" if block.trials else "to criterion"
        if not block.feedback:
            text += " without feedback"
        elif task.has_mappings:
            text = f"{block.mapping} ({text})"
        words.append(text if (count := len(list(same))) == 1 else f"{count} x {text}")
    return listing(words, 12)


def _opening(html: str) -> str:
    text = unescape(re.sub("<[^>]*>", " ", harmless(html)))
    return f'"{textwrap.shorten(text, 60, placeholder=" ...")}"'
