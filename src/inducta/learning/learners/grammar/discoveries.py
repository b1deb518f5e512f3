"""What the learner has found out: the moves that it thinks are at work, and its likeliest rules in words."""

from functools import partial
from typing import Any

import numpy as np

from inducta.learning.learners.grammar.moves import Move, column_for
from inducta.learning.learners.grammar.posterior import likelihood_of, weigh
from inducta.learning.learners.grammar.programs import families, grid_of, moves_of
from inducta.learning.learners.grammar.repertoires import bit_of
from inducta.learning.rules import Rules
from inducta.learning.task import Task

NO_RULE = "any other mapping"
_LIKELIEST = 3  # A rule is shown if it is ever among so many of the likeliest,
_NOTABLE = 0.01  # with at least this probability.


def observe(m: Any, p: Any, block: Any, out: np.ndarray) -> None:
    """The posterior that the mapping is the identity, that it uses each move, and that it is no program."""
    total, moves = weigh(m, p.trust, block, 0, m.spare), len(out) - 2
    out[0] = m.prior[0] * m.support[0] / total
    for move in range(moves):
        out[1 + move] = 0.0
        for family in range(len(m.prior)):
            if m.needs[family] & bit_of(move):
                out[1 + move] += m.prior[family] * m.support[family] / total
    out[1 + moves] = (1 - p.trust) * m.random_support[0] / total


def observed(moves: tuple[Move, ...], task: Task) -> list[str]:
    names = [move.name for move in moves_of(families(moves, grid_of(task)))]
    return [column_for(name) for name in ("identity", *names, "random")]


def _snapshot(m: Any, p: Any, block: Any, out: np.ndarray) -> None:
    """The posterior of each program, and last that of there being none."""
    total = weigh(m, p.trust, block, 0, m.spare)
    for program in range(len(m.buttons)):
        out[program] = m.prior[m.family[program]] * likelihood_of(m.likelihood, m.buttons, program) / total
    out[len(m.buttons)] = (1 - p.trust) * m.random_support[0] / total


def _snapshot_size(moves: tuple[Move, ...], task: Task) -> int:
    return sum(len(family.programs) for family in families(moves, grid_of(task))) + 1


def _in_words(moves: tuple[Move, ...], task: Task, posterior: np.ndarray) -> dict[str, np.ndarray]:
    """Programs that make the same mapping are one rule, in the words of the first and shortest."""
    programs = [each for family in families(moves, grid_of(task)) for each in family.programs.items()]
    words_for: dict[tuple[int, ...], str] = {}
    rules: dict[str, np.ndarray] = {NO_RULE: posterior[:, -1]}
    for (mapping, own_words), chances in zip(programs, posterior.T, strict=False):
        words = words_for.setdefault(mapping, own_words)
        rules[words] = rules.get(words, 0) + chances

    table = np.array(list(rules.values()))  # [rule, trial]
    ranked = -np.sort(-table, axis=0)
    least = np.maximum(ranked[:_LIKELIEST][-1], np.minimum(ranked[0], _NOTABLE))
    shown = (table >= least).any(axis=1)
    return {words: rules[words] for words, show in zip(rules, shown, strict=True) if show}


def rules_of(moves: tuple[Move, ...]) -> Rules:
    size = partial(_snapshot_size, moves)
    return Rules(partial(_in_words, moves), snapshot=_snapshot, size=size, vague=[NO_RULE])
