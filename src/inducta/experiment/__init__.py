"""Running a task on people, in a browser: `serve` collects the data and `export` hands it over."""

from importlib import import_module
from typing import Any

_HOMES = {"serve": "server", "export": "exporting", "export_bids": "bids"}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
