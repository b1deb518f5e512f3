"""Running a stage of a fit for every person: in parallel, apart from others' failures, and resumably."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from errno import EDQUOT, EFBIG, ENOSPC
from functools import partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import numpy as np

from inducta.errors import InputError
from inducta.files import save_checkpoint
from inducta.fitting.problem import Problem, Result
from inducta.parallel import spread, workers

BATCH = 64  # people stepped together
SAVED_BATCH = 10  # the same where slow work is saved, so that an interruption loses little

Work = Callable[[Problem, np.ndarray | None], list[Result]]
Outcome = Result | str  # a person's result, or why there is none


@dataclass(frozen=True)
class Runner:
    """Where work runs, and the folder, if any, that keeps each finished person's result."""

    jobs: int | None = None
    cluster: str | None = None
    checkpoint: Path | None = None

    def run(
        self,
        label: str,
        work: partial[list[Result]],
        problem: Problem,
        guesses: np.ndarray | None = None,
        wanted: np.ndarray | None = None,
    ) -> list[Outcome]:
        """Apply `work` to the `wanted` people and their rows of `guesses`, a batch at a time."""
        outcomes: list[Outcome] = ["no trials to score"] * len(problem)
        waiting = np.flatnonzero((problem.trials > 0) & (True if wanted is None else wanted))
        keys = _keys(work, problem, guesses, waiting) if self.checkpoint else {}
        for person, key in keys.items():
            if (saved := self.load(key)) is not None:
                outcomes[person], waiting = saved, waiting[waiting != person]
        if not len(waiting):
            return outcomes
        size = SAVED_BATCH if self.cluster or (self.checkpoint and problem.probe.slow) else BATCH
        cores = workers(self.jobs)
        batches = np.array_split(waiting, min(len(waiting), cores * -(-len(waiting) // (size * cores))))
        items = [(problem.select(batch), None if guesses is None else guesses[batch]) for batch in batches]
        done = spread(partial(_attempt, work), items, jobs=self.jobs, cluster=self.cluster, label=label)
        for batch, results in zip(batches, done, strict=True):
            for person, outcome in zip(batch, results, strict=True):
                outcomes[person] = outcome
                if keys and not isinstance(outcome, str):
                    self.save(keys[person], outcome)
        return outcomes

    def load(self, key: str) -> Result | None:
        """What was saved under a key, which is a SHA-256 sum."""
        if not (self.checkpoint and (file := self.checkpoint / f"{key}.npz").is_file()):
            return None
        with np.load(file) as arrays:
            return dict(arrays)

    def save(self, key: str, result: Result) -> None:
        if self.checkpoint:
            packed = BytesIO()
            np.savez(packed, allow_pickle=False, **result)
            save_checkpoint(self.checkpoint / f"{key}.npz", packed.getvalue())


def gather(outcomes: list[Outcome], name: str, shape: tuple[int, ...] = ()) -> np.ndarray:
    """One entry of everyone's results as an array, with NaN for those who have none."""
    missing = np.full(shape, np.nan)
    return np.array([missing if isinstance(found, str) else found[name] for found in outcomes], dtype=float)


def succeeded(outcomes: list[Outcome]) -> np.ndarray:
    return np.array([not isinstance(outcome, str) for outcome in outcomes])


def _attempt(work: Work, item: tuple[Problem, np.ndarray | None]) -> list[Outcome]:
    problem, guesses = item
    try:
        return list(work(problem, guesses))
    except Exception as error:  # a user's model can raise anything
        if isinstance(error, OSError) and error.errno in (ENOSPC, EFBIG, EDQUOT):
            raise  # A full disk is no fault of the model's or the person's.
        if len(problem) == 1:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            return [f"{kind}{error}".rstrip(".")]
    alone = np.arange(len(problem))[:, None]
    return [_attempt(work, (problem.select(i), None if guesses is None else guesses[i]))[0] for i in alone]


def _keys(
    work: partial[list[Result]], problem: Problem, guesses: np.ndarray | None, people: np.ndarray
) -> dict[int, str]:
    """For each person, a digest of all that their result depends on."""
    keys = {}
    for person in people.tolist():
        digest = sha256(repr((work.func.__name__, work.keywords, problem.probe.signatures[person])).encode())
        digest.update(b"" if guesses is None else guesses[person].tobytes())
        keys[person] = digest.hexdigest()
    return keys
