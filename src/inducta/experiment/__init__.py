"""Running a task on people, in a browser: `serve` collects the data and `export` hands it over."""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
