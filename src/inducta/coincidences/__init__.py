"""Is it chance, or a hidden regularity? The model of Griffiths & Tenenbaum (2007, Cognition 103:180-226).

`coin` weighs binary outcomes, `dates` days of the year and `space` points on a map. Each name loads its
module on first use.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Coincidence": "evidence",
    "coin": "outcomes",
    "CoinCoincidence": "outcomes",
    "dates": "days",
    "DateCoincidence": "days",
    "space": "points",
    "SpaceCoincidence": "points",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
