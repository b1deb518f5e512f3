"""What a response rule is, and the parameters that all rules have."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from inducta.fitting.description import Description
from inducta.learning.shared import Shared

PARAMETERS = (
    Shared("threshold", 0.1, 6, 1.5, prior=(2, 5)),
    Shared("ndt", 0, 1.5, 0.3, prior=(1.5, 4), allowed=(0, 600)),
    Shared("drift_scale", 0, 10, 1, prior=(1.5, 9), free=False),
    Shared("contaminant", 0, 1, 0.02, prior=(1.2, 20), free=False),
    Shared("max_rt", 0.001, 1e6, 5, free=False),
)
#: Places in a rule's `p`. From `OWN` on come its own parameters, and then its constants.
THRESHOLD, NDT, DRIFT_SCALE, CONTAMINANT, MAX_RT, OWN = range(6)


@dataclass(frozen=True)
class ResponseRule:
    """A process that gathers evidence for the options on offer, until one of them has enough.

    The engine compiles the functions with a learner. Each takes the array `p` first. `drifts` and `offered`
    have an entry for each response, `first` is the response that a bias favours, and a `time` is that of the
    decision alone, without the non-decision time.

    Attributes
    ----------
    parameters
        `PARAMETERS`, and then its own.
    drift
        ``drift(p, advantage)`` is an option's drift, given how far its logit lies above the mean of all.
    density
        ``density(p, drifts, offered, first, response, time)`` gives a and b, where the density of that
        response at that time is a exp(b). Like `drift` and `prepare`, it must work in lanes.
    chances
        ``chances(p, drifts, offered, first, out)`` writes each response's probability, at whatever time.
    draw
        ``draw(p, drifts, offered, first, rng)`` gives a response and its time.
    prepare, constants
        ``prepare(p)`` writes so many numbers that depend only on the parameters into the end of `p`.
    description
        For the methods of a report.
    options
        How many must be on offer; 0 for any number.
    """

    name: str
    parameters: tuple[Shared, ...]
    drift: Callable[..., Any]
    density: Callable[..., Any]
    chances: Callable[..., None]
    draw: Callable[..., tuple[int, float]]
    prepare: Callable[..., None]
    description: Description = field(compare=False, repr=False)
    constants: int = 0
    options: int = 0
