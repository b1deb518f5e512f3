"""The statistics of people's behaviour, which `analyze` reports and predictive checks draw for models."""

from inducta.learning.curves.behaviour import Behaviour
from inducta.learning.curves.checks import learning_curves
from inducta.learning.curves.plan import Plan, plan_for

__all__ = ["Behaviour", "Plan", "learning_curves", "plan_for"]
