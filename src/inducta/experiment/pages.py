"""The two pages, rendered once at start. The participant's is told of the board and nothing else."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from inducta.experiment import conventions
from inducta.experiment.looks import is_pictured, labels_in
from inducta.experiment.setup import Setup
from inducta.experiment.wording import harmless
from inducta.learning.presentation import ROLES
from inducta.learning.task import Task

_TEMPLATES = Environment(
    loader=PackageLoader("inducta.experiment"), autoescape=True, undefined=StrictUndefined
)


def setup_of(task: Task, options: Mapping[str, Any]) -> Setup:
    """The options, with the task's own wording and pause where none was chosen."""
    consent, instructions = (
        options.get(name) or _TEMPLATES.get_template(f"{name}.html").render(task=task, board=_board(task))
        for name in ("consent", "instructions")
    )
    pause = options.get("pause", conventions.pause_of(task))
    return Setup(
        consent, instructions, options.get("visible_cue", False), pause, options.get("completion_url") or None
    )


def participant_page(task: Task, setup: Setup, edition: Mapping[str, Any]) -> str:
    settings = _board(task) | {"pause": setup.pause, "visibleCue": setup.visible_cue, "edition": edition}
    return _TEMPLATES.get_template("participant.html").render(
        settings=settings,
        task=task,
        consent=harmless(setup.consent),
        instructions=harmless(setup.instructions),
    )


def experimenter_page(task: Task) -> str:
    lengths = {group: len(blocks) for group, blocks in task.groups.items()}
    return _TEMPLATES.get_template("experimenter.html").render(name=task.name, settings=lengths)


def refusal_page(reason: str) -> str:
    return _TEMPLATES.get_template("refusal.html").render(reason=reason)


def _board(task: Task) -> dict[str, Any]:
    grid = conventions.grid_of(task)
    return {
        "grid": grid,
        "squares": task.stimuli if grid else None,
        "responses": [] if is_pictured(task, "options") else labels_in(task, "options"),
        "pictured": {role: is_pictured(task, role) for role in ROLES},
        "card": not grid and (conventions.has_stimuli(task) or bool(task.states)),
        "points": conventions.shows_points(task),
        "deadline": conventions.deadline_of(task),
        "withholding": conventions.withholds(task),
    }
