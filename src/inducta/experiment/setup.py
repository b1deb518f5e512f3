"""What the experimenter chooses about the participant's page, and remembering it."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inducta.errors import InputError


@dataclass(frozen=True)
class Setup:
    """Stored with each run, so that it is known what each person agreed to. The wording is HTML."""

    consent: str
    instructions: str
    visible_cue: bool
    pause: float
    completion_url: str | None


def check_options(given: Mapping[str, Any]) -> None:
    pause, link = given.get("pause", 0), given.get("completion_url")
    if not 0 <= pause <= 60:
        raise InputError(f"The pause must be from 0 to 60 seconds; got {pause}.")
    if link and not link.lower().startswith(("https://", "http://")):
        raise InputError(f"The completion link must start with https://; got {link!r}.")


def remember(store: sqlite3.Connection, given: Mapping[str, Any]) -> dict[str, Any]:
    """Store the options that are given, and return them with those of earlier starts."""
    with store:
        rows = [(name, json.dumps(value)) for name, value in given.items()]
        store.executemany("REPLACE INTO options VALUES (?, ?)", rows)
    return {name: json.loads(value) for name, value in store.execute("SELECT name, value FROM options")}
