"""Sums over all mappings, without listing them.

A mapping's weight is the product of its entries in a stimulus-by-response matrix. The sum over one-to-one
mappings is then the matrix's permanent, which a dynamic programme over subsets of responses gives in
n 2^(n-1) additions of positive terms.

A set of rows or columns is a number with one bit for each. `x & (x - 1)` is x without its lowest member, and
`x & -x` is that member alone. Indices are made unsigned so that Numba does not test them for being negative.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from inducta.learning.engine.compiler import not_inlined
from inducta.learning.engine.lanes import known_to_equal


@intrinsic
def _lowest_bit(context: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, 1))

    return bits(bits), generate


def _next_subset(subset: int) -> int:
    """The next larger number with as many bits set (Gosper's rule)."""
    filled = subset | (subset - 1)
    carried = filled + 1  # The lowest run of ones becomes a single one, just above it.
    rest_of_run = ((~filled & carried) - 1) >> (_lowest_bit(subset) + 1)
    return carried | rest_of_run


def _fill_subsets(rows: Any, count: int, columns: int, sums: Any) -> None:
    """For each subset of up to `count` columns, the permanent of those columns and as many first rows."""
    sums[0] = 1.0
    for row in range(count):
        subset = (2 << row) - 1
        while subset < 1 << columns:
            total, left = 0.0, subset
            for _ in range(row + 1):
                column, others = _lowest_bit(left), subset ^ (left & -left)
                total += sums[np.uint64(others)] * rows[row, np.uint64(column)]
                left &= left - 1
            sums[np.uint64(subset)] = total
            subset = _next_subset(subset)


def _drop_solved(matrix: Any, stimulus: int) -> tuple[Any, int, int]:
    """Set aside the other rows that have at most one entry left.

    Return the product of those entries, the set of their columns, and the set of the rows that remain.
    """
    factor, taken, unsolved = 1.0, 0, 0
    for row in range(matrix.shape[0]):
        if row == stimulus:
            continue
        possible = 0
        for column in range(matrix.shape[1]):
            possible |= (not known_to_equal(matrix[row, column], 0.0)) << column
        possible &= ~taken
        if possible & (possible - 1):  # It has two or more.
            unsolved |= 1 << row
        elif possible:
            factor *= matrix[row, _lowest_bit(possible)]
            taken |= possible
        else:
            factor *= 0.0
    return factor, taken, unsolved


def _gather(matrix: Any, unsolved: int, free: np.ndarray, columns: int, rows: Any) -> tuple[int, int]:
    """Copy the unsolved rows' free columns to `rows`. Return how many there are, and how many were all ones.

    A row of ones is not kept, since it only multiplies the count.
    """
    count, blank = 0, 0
    while unsolved:
        row, all_ones = _lowest_bit(unsolved), True
        for column in range(columns):
            rows[count, column] = matrix[row, np.uint64(free[column])]
            all_ones &= known_to_equal(rows[count, column], 1.0)
        if all_ones:
            blank += 1
        else:
            count += 1
        unsolved &= unsolved - 1
    return count, blank


@not_inlined
def one_to_one_sums(
    matrix: Any, stimulus: int, out: np.ndarray, rows: np.ndarray, free: np.ndarray, sums: np.ndarray
) -> None:
    """Set `out[r]` to the summed weight of the one-to-one mappings that take `stimulus` to r.

    `rows`, `free` and `sums` are scratch space.
    """
    factor, taken, unsolved = _drop_solved(matrix, stimulus)
    columns = 0
    for column in range(matrix.shape[1]):
        out[column] = 0.0
        free[columns] = column
        columns += 1 - (taken >> column & 1)  # A column that is taken is overwritten by the next.
    count, blank = _gather(matrix, unsolved, free, columns, rows)
    for placed in range(blank):
        factor *= columns - count - 1 - placed
    _fill_subsets(rows, count, columns, sums)

    # Whichever columns the gathered rows use, the stimulus can take any of the others.
    subset, everything = (1 << count) - 1, (1 << columns) - 1
    while subset <= everything:
        left = everything ^ subset
        while left:
            out[np.uint64(free[_lowest_bit(left)])] += sums[subset]
            left &= left - 1
        subset = _next_subset(subset) if subset else everything + 1
    for column in range(matrix.shape[1]):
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
