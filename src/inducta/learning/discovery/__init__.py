"""What a learner has discovered: its rules in words, their probabilities, and when each took hold."""
