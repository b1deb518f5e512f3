"""The two pages, rendered once at start. The participant's is told of the board and nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from inducta.experiment.setup import Setup, read_wording
from inducta.files import PathLike
from inducta.learning.task import Task

_TEMPLATES = Environment(
    loader=PackageLoader("inducta.experiment"), autoescape=True, undefined=StrictUndefined
)


def wording(name: str, file: PathLike | None, task: Task) -> str:
    """The experimenter's own "consent" or "instructions", or else the standard ones."""
    return read_wording(file) if file else _TEMPLATES.get_template(f"{name}.html").render(task=task)


def participant_page(task: Task, setup: Setup) -> str:
    board = {
        "grid": task.grid,
        "stimuli": task.stimuli if task.grid else None,
        "responses": task.responses,
        "pause": setup.pause,
        "visibleCue": setup.visible_cue,
    }
    return _TEMPLATES.get_template("participant.html").render(
        settings=board, consent=setup.consent, instructions=setup.instructions, recurring=task.recurring
    )


def experimenter_page(task: Task) -> str:
    lengths = {group: len(blocks) for group, blocks in task.groups.items()}
    return _TEMPLATES.get_template("experimenter.html").render(name=task.name, settings=lengths)
