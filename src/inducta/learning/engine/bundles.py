"""Handing many arrays to compiled code as one.

Numba writes code to unwrap each array that a function is called with, and for a driver's forty arrays that
would be half of the time spent compiling. A bundle is passed as one table of addresses and shapes instead.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_setattr_generic, models, register_model

from inducta.learning.engine import lanes


class Bundle:
    """The arrays of a named tuple of this `kind`. Whoever passes `table` must keep the bundle meanwhile."""

    def __init__(self, kind: type, arrays: Sequence[np.ndarray]) -> None:
        assert all(array.flags.c_contiguous for array in arrays)
        self.kind, self.arrays = kind, tuple(arrays)
        self.table = np.array([n for array in arrays for n in (array.ctypes.data, *array.shape)], np.intp)

    @property
    def opener(self) -> Any:
        """The function that turns `table` back into the named tuple, in compiled code."""
        return _opener(self.kind, tuple((a.dtype, a.ndim, a.flags.writeable) for a in self.arrays))


class _Arrays(types.NamedTuple):
    """Numba's type for an opened bundle: a named tuple whose arrays can be assigned to."""


register_model(_Arrays)(models.TupleModel)


@lower_setattr_generic(_Arrays)
def _assign(context: Any, builder: Any, signature: Any, arguments: Any, field: str) -> None:
    """Let a learner write `memory.values *= x` or `memory.values = ...`, which copies into that array."""
    holder, array = signature.args

    def copy(target: np.ndarray, source: np.ndarray) -> None:
        if target.shape != source.shape:
            raise IndexError
        for index in np.ndindex(target.shape):
            target[index] = source[index]

    target = builder.extract_value(arguments[0], holder.fields.index(field))
    context.compile_internal(builder, copy, types.none(array, array), (target, arguments[1]))


@cache
def _opener(kind: type, forms: tuple[tuple[np.dtype, int, bool], ...]) -> Any:
    members = [
        types.Array(
            lanes.LANES if dtype == lanes.DTYPE else numba.from_dtype(dtype), ndim, "C", not writeable
        )
        for dtype, ndim, writeable in forms
    ]
    result = _Arrays(members, kind)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        count = sum(1 + member.ndim for member in members)
        entries = (builder.load(cgutils.gep(builder, table, place)) for place in range(count))
        arrays = []
        for member, (dtype, _, _) in zip(members, forms, strict=True):
            array = context.make_array(member)(context, builder)
            address = builder.inttoptr(next(entries), array.data.type)
            shape = [next(entries) for _ in range(member.ndim)]
            strides = [context.get_constant(types.intp, dtype.itemsize)]
            for length in reversed(shape[1:]):
                strides.insert(0, builder.mul(strides[0], length))
            context.populate_array(
                array, data=address, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
            )
            arrays.append(array._getvalue())
        return context.make_tuple(builder, result, arrays)

    def opened(context: Any, table: Any) -> Any:
        return result(table), generate

    opened.__name__ = f"opened {kind.__name__} {forms}"  # This is its fingerprint in `compiler`.
    return intrinsic(opened)
