"""The perceptual magnet: how categories pull what is heard towards their centres."""

from inducta.lazy import exports

_HOMES = {
    "Magnet": "magnet",
    "MODELS": "models",
    "read_responses": "models",
    "Productions": "productions",
    "read_productions": "productions",
    "mel": "productions",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
