"""`grammar-bayes`: a learner whose prior over mappings is a grammar of moves on the board, which it learns.

With probability `trust` a block's mapping is the work of a program, and otherwise it is any mapping at all.
A program is no move, one, or two in turn. It is nearly always made of *familiar* moves, which the programs of
earlier blocks used; `caution` says how seldom it is drawn from the whole grammar instead.

`moves` and `programs` write out the grammar. `posterior` weighs the programs within a block, `repertoires`
learns from block to block, and `discoveries` shows the results. `bayes` joins them as a learner.
"""

from inducta.learning.learners.grammar.bayes import GRAMMAR_BAYES, grammar_bayes
from inducta.learning.learners.grammar.moves import Move

__all__ = ["GRAMMAR_BAYES", "Move", "grammar_bayes"]
