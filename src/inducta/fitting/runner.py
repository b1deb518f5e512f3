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
import pandas as pd

from inducta import __version__
from inducta.errors import InputError
from inducta.files import save_checkpoint
from inducta.fitting.problem import Problem, Result
from inducta.fitting.space import generator
from inducta.parallel import spread, workers
from inducta.record import KEY_COLUMN

FORMAT = 1
BATCH = 64  # people stepped together
SAVED_BATCH = 10  # the same where work is saved, so that an interruption loses little
PROBES = 32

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
        keys = {i: _key(work, problem, guesses, i) for i in waiting.tolist()} if self.checkpoint else {}
        for person, key in keys.items():
            if (saved := self.load(key)) is not None:
                outcomes[person], waiting = saved, waiting[waiting != person]
        if not len(waiting):
            return outcomes
        size = SAVED_BATCH if self.checkpoint or self.cluster else BATCH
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


def _key(work: partial[list[Result]], problem: Problem, guesses: np.ndarray | None, person: int) -> str:
    """A digest of all that a person's result depends on."""
    digest = sha256(repr((work.func.__name__, work.keywords, signature(problem, person))).encode())
    digest.update(b"" if guesses is None else guesses[person].tobytes())
    return digest.hexdigest()


def signature(problem: Problem, person: int) -> str:
    """A digest of the model and one person's data.

    The model's code and design enter through its scores at fixed random points, so that an edited
    learner or task file is noticed like any other change.
    """
    model, rows = problem.model, problem.rows(person)
    settings = FORMAT, __version__, problem.seed, problem.space.names
    digest = sha256(repr((settings, model.name, model.parameters, model.limits)).encode())
    points = generator(0, "probes").random((1, PROBES, problem.space.size))
    try:
        scores = problem.log_likelihood(np.array([person]), points)
    except Exception:  # the work itself will meet the failure, and report it
        scores = np.empty(0)
    arrays = [scores, problem.used[rows]]
    own = problem.scorer.table.iloc[rows].drop(columns=KEY_COLUMN, errors="ignore")
    arrays.append(pd.util.hash_pandas_object(own, index=False).to_numpy())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
