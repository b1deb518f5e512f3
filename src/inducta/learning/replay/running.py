"""Running a learner through people's scripts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inducta import progress
from inducta.learning import procedure
from inducta.learning.encoding import BEGIN, END, NEW, SIZE, Encoded
from inducta.learning.engine.machine import Machine
from inducta.learning.engine.views import OBSERVED, Log
from inducta.learning.replay.environment import REPEATS, REPLAY, TO_CRITERION, Payoffs, Script, world_of
from inducta.learning.trial import NONE
from inducta.parallel import spread

_BATCH = 64  # people who share a stream of random numbers


class Played(NamedTuple):
    """What some people of one task did, person after person."""

    machine: Machine
    trials: np.ndarray
    trace: np.ndarray
    blocks: np.ndarray  # each trial's
    capped: np.ndarray  # whether its block was


def play_scripts(
    machines: Sequence[Machine],
    of_person: np.ndarray,
    data: Encoded,
    script: Script,
    payoffs: Payoffs,
    values: np.ndarray,
    *,
    seed: int = 0,
    cap: int = 0,
    jobs: int | None = 1,
    label: str = "",
) -> list[Played]:
    """Play everyone's script. Without payoffs the trials come with their responses, and are traced.

    A block whose length depends on the answers ends after `cap` trials at the latest.
    """
    tracing, open_ended = not len(payoffs.means), script.blocks[:, [TO_CRITERION, REPEATS]].any(axis=1)
    blocks = np.zeros((len(data.blocks), 6), np.int64)
    blocks[:, procedure.LENGTH] = np.where(open_ended, cap, data.blocks[:, END] - data.blocks[:, BEGIN])
    blocks[:, procedure.TO_CRITERION], blocks[:, procedure.FEEDBACK] = open_ended, True
    blocks[:, procedure.SET_SIZE], blocks[:, procedure.FRESH] = data.blocks[:, SIZE], data.blocks[:, NEW]
    longest = np.add.reduceat(blocks[:, procedure.LENGTH], data.people[:-1])
    counts, counter = np.diff(data.people), np.zeros(1, np.int64)

    def prepared(machine: Machine, people: np.ndarray) -> Played:
        task, room = machine.task, int(longest[people].sum())
        options = np.full(data.options.shape[1], NONE)
        log = Log(
            trials=np.empty(room, data.trials.dtype),
            options=np.empty((room, len(options)), np.int64),
            means=np.empty((room, 0)),
            trace=np.full((room, (OBSERVED + 2 * len(machine.regressors)) * tracing), np.nan),
            lengths=np.zeros((len(people), counts.max()), np.int64),
            capped=np.zeros((len(people), counts.max()), np.int8),
            progress=counter,
        )
        plan = procedure.Plan(blocks, data.people, len(task.responses), False, options, np.empty(0))
        world, rng = world_of(script, payoffs, len(task.stimuli)), np.random.default_rng([seed, *people[:1]])
        machine.play(REPLAY, world, script.trials[:1].copy(), plan, people, values[people], rng, 0, log)
        lengths, played = log.lengths.ravel(), log.lengths.sum()
        own_blocks = (data.people[people, None] + np.arange(counts.max())).ravel()
        capped = log.capped.ravel().repeat(lengths)
        return Played(
            machine, log.trials[:played].copy(), log.trace[:played], own_blocks.repeat(lengths), capped
        )

    batches = []
    for place, machine in enumerate(machines):
        people = np.flatnonzero(of_person == place)
        batches += [(machine, people[first : first + _BATCH]) for first in range(0, len(people), _BATCH)]
    if jobs != 1 or label:
        prepared(batches[0][0], batches[0][1][:0])  # Compiles, before the work is counted or spread.
    with progress.bar(label, len(data.trials), lambda: int(counter[0])):
        return list(spread(lambda batch: prepared(*batch), batches, jobs=jobs))
