"""Turning a learner's plain Python into compiled simulation, likelihood and traces."""
