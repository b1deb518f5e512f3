"""A model's parameters: bounds, default and prior, declared together."""

from dataclasses import dataclass

from inducta.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """One named number of a model.

    Attributes
    ----------
    lower, upper
        Finite bounds, both allowed.
    default
        Its value in a simulation, and in a fit if it is not `free`.
    prior
        The shapes (a, b) of a beta distribution stretched over the bounds; (1, 1) is uniform. It serves
        MAP fits, model evidence, random starts and the true values of a recovery study.
    integer
        Whether only whole numbers are allowed.
    free
        Whether a fit estimates it.
    allowed
        A wider range than the bounds, within which it may be fixed.

    Examples
    --------
    A learning rate from 0 to 1, whose prior favours the middle:

    >>> alpha = Parameter("alpha", lower=0, upper=1, default=0.3, prior=(2, 2))
    >>> alpha.free
    True
    """

    name: str
    lower: float
    upper: float
    default: float
    prior: tuple[float, float] = (1.0, 1.0)
    integer: bool = False
    free: bool = True
    allowed: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.name.startswith("_"):
            raise InputError(f"The parameter name {self.name!r} must be a Python name with no leading '_'.")
        if not -float("inf") < self.lower < self.upper < float("inf"):
            raise InputError(f"{self.name} needs finite bounds, the lower below the upper.")
        lower, upper = self.allowed if self.allowed and not self.free else (self.lower, self.upper)
        if not lower <= self.default <= upper:
            raise InputError(f"{self.name} must lie between {lower:g} and {upper:g}; got {self.default:g}.")
        if self.integer and self.default != round(self.default):
            raise InputError(f"{self.name} must be a whole number; got {self.default:g}.")
