"""The parameters that the engine applies, and not a learner's own functions."""

from dataclasses import dataclass

from inducta.fitting.parameters import Parameter


@dataclass(frozen=True)
class Shared(Parameter):
    """A parameter that the engine applies, in the same way for every learner."""


STICK = Shared("stick", -10, 10, 0, prior=(8, 8), free=False)
LAPSE = Shared("lapse", 0, 1, 0, prior=(1, 3), free=False)
INITIAL = Shared("initial", 0, 1, 0.5, free=False, allowed=(-1e6, 1e6))
SKIP = Shared("skip", 0, 1_000_000, 0, integer=True, free=False)
#: A learner without a parameter of one of these names gets it when it is fixed or freed.
SHARED = (STICK, LAPSE, INITIAL, SKIP)
