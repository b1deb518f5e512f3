"""Running a task on people, in a browser: `serve` collects the data and `export` hands it over."""

from inducta.lazy import exports

_HOMES = {"serve": "server", "export": "exporting", "export_bids": "bids", "export_bonuses": "bonuses"}

__all__ = list(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
