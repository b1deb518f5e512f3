"""Response rules that turn any learner's logits into a choice and its time."""
