"""Is it chance, or a hidden regularity? The model of Griffiths & Tenenbaum (2007, Cognition 103:180-226).

`coin` weighs binary outcomes, `dates` days of the year and `space` points on a map. Each name loads its
module on first use.
"""

from inducta.lazy import exports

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
__getattr__, __dir__ = exports(__name__, _HOMES)
