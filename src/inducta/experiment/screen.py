"""A trial as the page is told of it. A label that has a picture is never sent; the picture's name is."""

from collections.abc import Mapping
from typing import Any

from inducta.experiment.conventions import NOGO, deadline_of, has_stimuli, shows_points, withholds
from inducta.experiment.looks import Looks, labels_in, options_in, set_name
from inducta.experiment.messages import Refusal, Reply
from inducta.experiment.place import Place
from inducta.learning.task import Task


class Screen:
    """What is on screen while a response is awaited."""

    def __init__(self, task: Task, place: Place, looks: Looks) -> None:
        self._task, self._place, run = task, place, place.run
        pictures = looks.get(set_name(task, run.blocks, run.block, place.practising), {})
        self.stimulus_picture = pictures.get("stimuli", {}).get(run.stimulus)
        self.option_pictures = pictures.get(options_in(run.state), {})
        order = run.options if task.environment.offers else self.option_pictures or task.responses
        buttons = set(labels_in(task, "options"))
        self._labels = {self.option_pictures.get(label, label): label for label in order if label in buttons}

    @property
    def options(self) -> list[str]:
        """The buttons, from left to right."""
        return list(self._labels)

    def reply(self) -> Reply:
        task, place, run = self._task, self._place, self._place.run
        reply = {
            "number": place.number,
            "stage": place.stage,
            "block": run.block,
            "blocks": len(run.blocks),
            "trial": run.trial,
            "practice": place.practising,
            "test": not run.blocks[run.block - 1].feedback,
            "stimulus": (self.stimulus_picture or run.stimulus) if has_stimuli(task) else None,
            "options": self.options,
        }
        if run.state is not None:
            reply["room"] = [task.states.index(run.state), run.state]
        if shows_points(task) or task.bonus:
            reply["total"] = place.total
        return reply

    def response_for(self, button: str | None) -> str | None:
        """The label of a button that was pressed. With none, the response is withholding or a miss."""
        if button is None and deadline_of(self._task):
            return NOGO if withholds(self._task) and NOGO in self._place.run.options else None
        if button not in self._labels:
            raise Refusal(422, "That is not one of the responses on offer.")
        return self._labels[button]


def feedback(task: Task, trial: Mapping[str, Any], stage: int) -> Reply:
    """What the participant is told of a stored press. Where feedback can lie, the truth is not sent."""
    if trial["response" if stage == 1 else "response_2"] is None:
        return {"counted": True, "missed": True}
    if trial["points"] is None or (stage == 1 and trial["state"] is not None):
        return {"counted": True}
    if shows_points(task):
        return {"counted": True, "points": trial["points"], "forgone": trial["forgone"]}
    return {"counted": True, "correct": bool(trial["points"])}
