"""fit.json: how a fit was made, which is kept beside its tables."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inducta import __version__
from inducta.errors import InputError
from inducta.record import Record

FILE = "fit.json"
FORMAT = 1


@dataclass(frozen=True)
class About:
    """What a fit's tables do not say.

    Attributes
    ----------
    settings
        The options of the fit.
    scorers
        For each model's label, its `Scorer.settings`.
    record
        How the data were read.
    source
        Where they can be found again; see `inducta.workflow.pilot`.
    models, cautions
        What the fit's report says of the models and the task, and its cautions, for a later comparison.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    scorers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    record: Record | None = None
    source: Mapping[str, Any] | None = None
    models: Mapping[str, str] = field(default_factory=dict)
    cautions: Sequence[str] = ()

    @property
    def reused(self) -> dict[str, Any]:
        """The scorers' settings together. They come from the data, so the models agree on them."""
        return {name: value for settings in self.scorers.values() for name, value in settings.items()}

    def to_json(self) -> str:
        stored = {
            "format": FORMAT,
            "inducta_version": __version__,
            "settings": dict(self.settings),
            "scorers": {label: dict(settings) for label, settings in self.scorers.items()},
            "record": self.record.to_dict() if self.record else None,
            "source": self.source,
            "models": dict(self.models),
            "cautions": list(self.cautions),
        }
        return json.dumps(stored, indent=2, ensure_ascii=False, default=str) + "\n"


def read_about(folder: Path) -> About:
    """What a fit's folder says of it: nothing, if it has no fit.json."""
    file = folder / FILE
    if not file.is_file():
        return About()
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] <= FORMAT:
            scorers = {label: dict(settings) for label, settings in stored["scorers"].items()}
            record = Record.from_dict(stored["record"]) if stored["record"] else None
            further = {name: stored[name] for name in ("source", "models", "cautions") if name in stored}
            return About(dict(stored["settings"]), scorers, record, **further)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{file} is damaged, or is not the file that a fit writes. Fit again.") from None
    raise InputError(f"{file} was written by a later version of Inducta. Upgrade to use it.")
