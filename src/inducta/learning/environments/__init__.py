"""Environments: what presents a trial and answers a response."""

from collections.abc import Callable

from inducta.learning.environments.bandits import bandit
from inducta.learning.environments.contract import Environment, Outcomes
from inducta.learning.environments.dimensions import shifts
from inducta.learning.environments.pavlovian import go_no_go
from inducta.learning.environments.rows import trends
from inducta.learning.environments.stages import two_step
from inducta.learning.environments.stimulus_response import mappings

#: The built-in environments, by the names that task files give them.
KINDS: dict[str, Callable[..., Environment]] = {
    "mappings": mappings,
    "bandit": bandit,
    "go-no-go": go_no_go,
    "two-step": two_step,
    "shifts": shifts,
    "trends": trends,
}

__all__ = [
    "KINDS",
    "Environment",
    "Outcomes",
    "bandit",
    "go_no_go",
    "mappings",
    "shifts",
    "trends",
    "two_step",
]
