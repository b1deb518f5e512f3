"""Handing many arrays to compiled code as one.

Numba passes a tuple of arrays as some nine numbers for each array, in every call. With a learner's twenty
arrays, much of the time spent compiling would go on that. A bundle is passed as one pointer instead, to a
table of addresses and shapes, and `memory.values` reads that array's entries of the table.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from inducta.learning.engine import lanes

Members = tuple[tuple[str, types.Array], ...]


class Bundle:
    """Arrays by name. Whoever passes `table` to compiled code must keep the bundle meanwhile."""

    def __init__(self, kind: str, arrays: Mapping[str, np.ndarray]) -> None:
        assert all(array.flags.c_contiguous for array in arrays.values())
        self.kind, self.arrays = kind, dict(arrays)
        entries = [n for array in arrays.values() for n in (array.ctypes.data, *array.shape)]
        self.table = np.array(entries, np.intp)

    @property
    def opener(self) -> Any:
        """The function that, in compiled code, turns `table` into an object with the arrays as attributes."""
        forms = ((name, a.dtype, a.ndim, a.flags.writeable) for name, a in self.arrays.items())
        return _opener(self.kind, tuple(forms))


class _Opened(types.Type):
    """Numba's type for an opened bundle."""

    def __init__(self, kind: str, members: Members) -> None:
        self.members = members
        super().__init__(f"{kind}({', '.join(name for name, _ in members)})")

    @property
    def key(self) -> Any:
        return self.name, self.members


@register_model(_Opened)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Opened) -> None:
        super().__init__(manager, kind, cgutils.intp_t.as_pointer())

    def from_argument(self, builder: Any, value: Any) -> Any:
        """A function that is handed a bundle is kept small, until it has been inlined in its driver.

        Numba optimises each function together with all that it calls. Loops unrolled at the bottom of a chain
        of calls would be worked over at every level, which doubles the time that a large learner compiles.
        """
        if "alwaysinline" in builder.function.attributes:
            builder.function.attributes.add("optsize")
        return value


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _Opened

    def generic_resolve(self, kind: _Opened, name: str) -> types.Array | None:
        return dict(kind.members).get(name)


@lower_getattr_generic(_Opened)
def _read(context: Any, builder: Any, kind: _Opened, table: Any, name: str) -> Any:
    """Make the array of this name from its entries in the table."""
    place = [known for known, _ in kind.members].index(name)
    member = kind.members[place][1]
    first = sum(1 + earlier.ndim for _, earlier in kind.members[:place])
    address, *shape = (builder.load(cgutils.gep(builder, table, first + i)) for i in range(1 + member.ndim))
    for entry in (address, *shape):  # The table never changes, so it need not be read anew after a write.
        entry.set_metadata("invariant.load", builder.module.add_metadata([]))

    item_size = context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(member.dtype)))
    strides = [item_size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(member)(context, builder)
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None)
    return array._getvalue()


@lower_setattr_generic(_Opened)
def _assign(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    """Let a learner write `memory.values *= x` or `memory.values = ...`, which copies into that array."""
    (kind, array), (table, source) = signature.args, arguments

    def copy(target: np.ndarray, source: np.ndarray) -> None:
        if target.shape != source.shape:
            raise IndexError
        for index in np.ndindex(target.shape):
            target[index] = source[index]

    target = _read(context, builder, kind, table, name)
    context.compile_internal(builder, copy, types.none(array, array), (target, source))


@cache
def _opener(kind: str, forms: tuple[tuple[str, np.dtype, int, bool], ...]) -> Any:
    members = []
    for name, dtype, ndim, writeable in forms:
        number = lanes.LANES if dtype == lanes.DTYPE else numba.from_dtype(dtype)
        members.append((name, types.Array(number, ndim, "C", readonly=not writeable)))
    result = _Opened(kind, tuple(members))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(signature.args[0])(context, builder, arguments[0]).data

    def opened(context: Any, table: Any) -> Any:
        return result(table), generate

    opened.__name__ = f"opened {kind} {forms}"  # This is its fingerprint in `compiler`.
    return intrinsic(opened)
