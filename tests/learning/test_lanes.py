"""The vector instructions against NumPy's functions."""

import math

import numba
import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from inducta.learning.engine.bundles import Bundle
from inducta.learning.engine.lanes import DTYPE, WIDTH
from inducta.learning.engine.memory import aligned

OPENED = Bundle("test", {"cells": aligned(WIDTH).view(DTYPE)}).opener


@numba.njit
def apply(table):
    cells = OPENED(table).cells
    x = cells[0]
    cells[1], cells[2], cells[3] = math.exp(x), np.log(x), abs(x) ** 0.3
    cells[4], cells[5] = max(x, 1) - min(0.5, -x) / 3, math.sqrt(x)
    cells[6], cells[7] = x**2 - (x < 1) * 3, (x / 1e3) ** -3


@given(st.lists(st.floats(-708, 709, allow_subnormal=False), min_size=WIDTH, max_size=WIDTH))
@example([0, 1, -1e4, 1e300, 1e-300, math.inf, -math.inf, 1 + 1e-12])
def test_functions(numbers):
    x, cells = np.array(numbers), aligned(8 * WIDTH)
    cells[:WIDTH] = x
    apply(Bundle("test", {"cells": cells.view(DTYPE)}).table)
    with np.errstate(all="ignore"):
        expected = [
            x,
            np.exp(x),
            np.log(x),
            abs(x) ** 0.3,
            np.maximum(x, 1) - np.minimum(0.5, -x) / 3,
            np.sqrt(x),
            x**2 - (x < 1) * 3,
            (x / 1e3) ** -3,
        ]
    np.testing.assert_allclose(cells.reshape(8, WIDTH), expected, rtol=1e-13)
