"""Learning the grammar's weights from block to block.

A learner cannot be sure which moves the programs of earlier blocks used. So it keeps a probability for every
*repertoire*, or set of familiar moves, which makes inference exact whatever the evidence was. A repertoire is
a number with one bit for each move.
"""

from typing import Any

import numpy as np

from inducta.learning.engine.lanes import some
from inducta.learning.learners.grammar.programs import Family, moves_of

#: The lowest bit of a repertoire says whether a program of two moves has been met.
PAIRS = 1

#: Among familiar families, the weights of those of no move, one and two: before a pair is met, and after.
FAMILIAR_WEIGHTS = np.array([[0.25, 1.0, 0.25], [0.25, 1.0, 4.0]])
#: In the whole grammar each program weighs 1, or this if it has two moves or one that does not combine.
INTRICATE_WEIGHT = 0.1


def bit_of(place: int) -> int:
    """The bit of the move that has this place among the board's."""
    return 2 << place


def repertoire_arrays(grammar: tuple[Family, ...]) -> dict[str, np.ndarray]:
    """The probability of each repertoire, and the facts about each family from which its prior follows."""
    bits = {move: bit_of(place) for place, move in enumerate(moves_of(grammar))}
    sizes = np.array([len(family.programs) for family in grammar])
    lengths = np.array([len(family.moves) for family in grammar])
    needs = np.array([sum(bits[move] for move in set(family.moves)) for family in grammar])
    combining = np.array([all(move.combines for move in family.moves) for family in grammar])
    weights = sizes * np.where(combining & (lengths < 2), 1.0, INTRICATE_WEIGHT)
    return {
        "repertoire": np.zeros(bit_of(len(bits))),
        "size": sizes,
        "needs": needs,  # the moves that make the family familiar
        "adds": needs | np.where(lengths == 2, PAIRS, 0),  # to a repertoire, when one of its programs is met
        "familiar_weight": FAMILIAR_WEIGHTS[:, lengths].copy(),
        "share": weights / weights.sum(),  # of the whole grammar
        "chance": np.zeros(len(grammar)),
    }


def _set_chances(m: Any, repertoire: int, trust: Any, novelty: Any) -> None:
    """Set `m.chance` to the probability of any one program of each family, given the repertoire."""
    familiar = 0.0
    for family in range(len(m.chance)):
        m.chance[family] = 0.0
        if m.needs[family] & ~repertoire == 0:
            m.chance[family] = m.familiar_weight[repertoire & PAIRS, family]
        familiar += m.chance[family]
    scale = (1 - novelty) / familiar
    for family in range(len(m.chance)):
        of_family = scale * m.chance[family] + novelty * m.share[family]
        m.chance[family] = trust * of_family * (1 / m.size[family])


def know_no_move(m: Any) -> None:
    for repertoire in range(len(m.repertoire)):
        m.repertoire[repertoire] = 0.0
    m.repertoire[0] = 1.0


def learn_from_block(m: Any, trust: Any, novelty: Any) -> None:
    """Bayes' rule over repertoires, each of which gains the moves of whichever program was at work.

    The block's evidence is in `m.support` and `m.random_support`.
    """
    for repertoire in range(len(m.repertoire) - 1, -1, -1):  # Downwards, since repertoires only grow.
        before = m.repertoire[repertoire]
        if some(before):
            m.repertoire[repertoire] = before * (1 - trust) * m.random_support[0]
            _set_chances(m, repertoire, trust, novelty)
            for family in range(len(m.chance)):
                m.repertoire[repertoire | m.adds[family]] += before * m.chance[family] * m.support[family]
    total = 0.0
    for repertoire in range(len(m.repertoire)):
        total += m.repertoire[repertoire]
    scale = 1 / total
    for repertoire in range(len(m.repertoire)):
        m.repertoire[repertoire] *= scale


def set_prior(m: Any, trust: Any, novelty: Any) -> None:
    """Average the programs' probabilities over the repertoires."""
    for family in range(len(m.prior)):
        m.prior[family] = 0.0
    for repertoire in range(len(m.repertoire)):
        if some(m.repertoire[repertoire]):
            _set_chances(m, repertoire, trust, novelty)
            for family in range(len(m.prior)):
                m.prior[family] += m.repertoire[repertoire] * m.chance[family]
