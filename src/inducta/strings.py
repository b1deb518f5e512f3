"""The one type of a column of text, which is the same in pandas 2 and 3.

In pandas 2, `astype(str)` makes a missing value the word "nan", and gives slow columns of Python objects.
"""

import numpy as np
import pandas as pd

#: Text held by Arrow, with NaN for a missing value. This is what pandas 3 calls `str`.
STRING = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
