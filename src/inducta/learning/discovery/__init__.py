"""What a learner has discovered: its rules in words, their probabilities, and when each took hold."""

#: By default a rule holds while its probability stays above `LEVEL` for at least `LASTING` trials running.
LEVEL = 0.5
LASTING = 5
