"""The responses while they are being settled, and what each person's use of each key shows."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.learning.trials.codes import codes_of, joint, numbers_of, total
from inducta.learning.trials.roles import options_in
from inducta.learning.trials.vocabulary import NOGO, Vocabulary


class Responses:
    """Arrays with an entry for each trial, which the steps in `misses`, `strays` and `feedback` change.

    Attributes
    ----------
    response, answer
        The response and the right one, as indices into `words.names`; -1 for none.
    score
        The file's score: 1, 0, -1 or NaN.
    literal
        Words, in lower case, that are labels although they often mean "no response".
    """

    def __init__(
        self, trials: pd.DataFrame, score: np.ndarray, keys: Sequence[str], labels: Collection[str]
    ) -> None:
        self.trials, self.score = trials, score
        self.person = codes_of(trials, "participant")
        self.rt, self.outcome = numbers_of(trials, "rt"), numbers_of(trials, "outcome")
        self.literal = {label.lower() for label in labels}
        roles = [
            role for role in ("response", "correct_response", *options_in(trials.columns)) if role in trials
        ]
        self.words = Vocabulary(trials, roles, self.person, keys)
        self.response = self.words.columns["response"]
        self.answer = self.words.columns.get("correct_response", np.full(len(trials), -1))

    @cached_property
    def paid(self) -> np.ndarray:
        """The trials that gained something, and more than the person's worst."""
        if "outcome" not in self.trials:
            return np.zeros(len(self.person), bool)
        worst = np.full(self.person.max() + 1, np.inf)
        np.fmin.at(worst, self.person, self.outcome)
        return self.outcome > np.maximum(worst, 0)[self.person]

    def name_at(self, flagged: np.ndarray) -> str:
        """The response of the first flagged trial."""
        return self.words.names[self.response[flagged.argmax()]]


class Presses:
    """A tally of the responses. Its arrays have an entry for each key of each person.

    Indexing one with `pair` gives an entry for each trial.
    """

    def __init__(self, responses: Responses, ignored: np.ndarray | None = None) -> None:
        response = responses.response if ignored is None else np.where(ignored, -1, responses.response)
        self.responses, self.pair = responses, joint(responses.person, response + 1)
        self.count = np.bincount(self.pair)
        self.person, self.key = np.zeros((2, len(self.count)), np.int64)
        self.person[self.pair], self.key[self.pair] = responses.person, response
        self.pressed = self.key >= 0

    def sum(self, trials: np.ndarray) -> np.ndarray:
        """How many of the key's trials are flagged."""
        return np.bincount(self.pair[trials], minlength=len(self.count))

    def any(self, trials: np.ndarray) -> np.ndarray:
        return self.sum(trials) > 0

    def of_person(self, values: np.ndarray) -> np.ndarray:
        """The sum over all the same person's keys."""
        return total(self.person, values)

    def among(self, words: Collection[str]) -> np.ndarray:
        """Whether the key's name, in lower case, is one of these."""
        return self.responses.words.among(words)[self.key]

    def named(self, test: Callable[[str], object]) -> np.ndarray:
        """Whether the key's name passes a test."""
        return self.among({name.lower() for name in self.responses.words.names if test(name)})

    @cached_property
    def outcomes_vary(self) -> np.ndarray:
        outcome = self.responses.outcome
        known = ~np.isnan(outcome)
        one = np.zeros(len(self.count))
        one[self.pair[known]] = outcome[known]
        return self.any(known & (outcome != one[self.pair]))

    @cached_property
    def real(self) -> np.ndarray:
        """Whether the key is surely one of the person's responses: it is ever right, or ever paid."""
        responses = self.responses
        width = len(responses.words.names)
        answers = (responses.person.astype(np.int64) * width + responses.answer)[responses.answer >= 0]
        is_answer = np.isin(self.person * width + self.key, pd.unique(answers))
        earned = self.any((responses.score == 1) | responses.paid)
        return self.pressed & (earned | is_answer | self.among({NOGO, *responses.literal}))
