"""Sums over all mappings, without listing them.

A mapping's weight is the product of its entries in a stimulus-by-response matrix. The sum over one-to-one
mappings is then the matrix's permanent, which a dynamic programme over subsets of responses gives in
n 2^(n-1) additions of positive terms.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from inducta.learning.engine.compiler import not_inlined
from inducta.learning.engine.lanes import known_to_equal


@intrinsic
def _lowest_bit(context: Any, bits: Any) -> Any:
    return bits(bits), lambda c, builder, s, values: builder.cttz(values[0], c.get_constant(types.boolean, 1))


def _next_subset(subset: int) -> int:
    """The next larger number with as many bits set (Gosper's rule)."""
    filled = subset | (subset - 1)
    return (filled + 1) | (((~filled & (filled + 1)) - 1) >> (_lowest_bit(subset) + 1))


def _fill_subsets(rows: Any, count: int, columns: int, sums: Any) -> None:
    """For each subset of up to `count` columns, the permanent of those columns and as many first rows."""
    sums[0] = 1.0
    for row in range(count):
        subset = (2 << row) - 1
        while subset < 1 << columns:
            total, left = 0.0, subset
            for _ in range(row + 1):
                total += sums[np.uint64(subset ^ (left & -left))] * rows[row, np.uint64(_lowest_bit(left))]
                left &= left - 1
            sums[np.uint64(subset)] = total
            subset = _next_subset(subset)


@not_inlined
def one_to_one_sums(
    matrix: Any, stimulus: int, out: np.ndarray, rows: np.ndarray, free: np.ndarray, sums: np.ndarray
) -> None:
    """Set `out[r]` to the summed weight of the one-to-one mappings that take `stimulus` to r.

    A row with one entry left is solved, and drops out with its column. A row of ones only multiplies the
    count. `rows`, `free` and `sums` are scratch space.
    """
    stimuli, responses = matrix.shape
    factor, taken, unsolved = 1.0, 0, 0
    for row in range(stimuli):
        possible = 0
        for column in range(responses):
            possible |= (not known_to_equal(matrix[row, column], 0.0)) << column
        if row == stimulus:
            continue
        possible &= ~taken
        if possible & (possible - 1):
            unsolved |= 1 << row
        elif possible:
            factor *= matrix[row, _lowest_bit(possible)]
            taken |= possible
        else:
            factor *= 0.0
    columns = 0
    for column in range(responses):
        out[column] = 0.0
        free[columns] = column
        columns += 1 - (taken >> column & 1)
    count, blank = 0, 0
    while unsolved:
        row, ones = _lowest_bit(unsolved), True
        for column in range(columns):
            rows[count, column] = matrix[row, np.uint64(free[column])]
            ones &= known_to_equal(rows[count, column], 1.0)
        count, blank, unsolved = count + (not ones), blank + ones, unsolved & (unsolved - 1)
    for placed in range(blank):
        factor *= columns - count - 1 - placed
    _fill_subsets(rows, count, columns, sums)
    subset, everything = (1 << count) - 1, (1 << columns) - 1
    while subset <= everything:
        left = everything ^ subset
        while left:
            out[np.uint64(free[_lowest_bit(left)])] += sums[subset]
            left &= left - 1
        subset = _next_subset(subset) if subset else everything + 1
    for column in range(responses):
        out[column] *= factor * matrix[stimulus, column]


def independent_sums(matrix: np.ndarray, stimulus: int, out: np.ndarray) -> None:
    """The same where stimuli may share a response: the other rows give a product of their sums."""
    factor = 1.0
    for row in range(matrix.shape[0]):
        if row != stimulus:
            total = 0.0
            for column in range(matrix.shape[1]):
                total += matrix[row, column]
            factor *= total
    for column in range(matrix.shape[1]):
        out[column] = factor * matrix[stimulus, column]
