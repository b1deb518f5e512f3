"""Is it chance, or a hidden regularity? The model of Griffiths & Tenenbaum (2007, Cognition 103:180-226).

`coin` weighs binary outcomes, `dates` days of the year and `space` points on a map. Each name loads its
module on first use.
"""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
