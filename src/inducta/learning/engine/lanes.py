"""A Numba number type that is eight floats side by side.

A learner is written for one parameter set. Compiled with its parameters and memory of this type, the same
code scores eight sets at once in vector instructions. Arithmetic and the usual functions of `math` work. A
comparison gives 1 or 0 in each lane, and `branches` lets the lanes act on it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

WIDTH = 8
DTYPE = np.dtype([("lanes", np.float64, WIDTH)])

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSE = ("contract",)
_SCALARS = (types.Float, types.Integer, types.Boolean)

# Adding 1.5 * 2^52 rounds a float to a whole number, which is then the low bits of the sum.
_ROUNDER = 1.5 * 2.0**52
# ln 2 in two parts, the first short enough that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, _SCALARS) else None

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if isinstance(other, _SCALARS) else None


LANES = Lanes()


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: types.Type) -> None:
        super().__init__(manager, kind, _FLOATS)


def _broadcast(context: Any, builder: ir.IRBuilder, source: types.Type, target: Lanes, value: Any) -> Any:
    number = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(_all(0.0), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


for _scalar in _SCALARS:
    lower_cast(_scalar, Lanes)(_broadcast)


def _all(value: float) -> ir.Constant:
    return ir.Constant(_BITS if isinstance(value, int) else _FLOATS, [value] * WIDTH)


def _polynomial(b: ir.IRBuilder, x: Any, coefficients: list[float]) -> Any:
    """By Estrin's scheme, in which few steps wait for one another: neighbouring terms are joined in pairs."""
    terms = [_all(coefficient) for coefficient in coefficients]
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=False)
        joined = [b.fadd(low, b.fmul(high, x, flags=_FUSE), flags=_FUSE) for low, high in pairs]
        terms, x = joined + terms[2 * len(joined) :], b.fmul(x, x)
    return terms[0]


def _exp(b: ir.IRBuilder, x: Any) -> Any:
    """exp(x) = 2^k exp(r) with |r| <= ln(2) / 2, where 13 terms of the series reach double precision."""
    shifted = b.fadd(b.fmul(x, _all(1 / math.log(2)), flags=_FUSE), _all(_ROUNDER), flags=_FUSE)
    k = b.fsub(shifted, _all(_ROUNDER))
    r = x
    for part in (_LN2_HIGH, _LN2_LOW):
        r = b.fsub(r, b.fmul(k, _all(part), flags=_FUSE), flags=_FUSE)
    power = b.bitcast(b.shl(b.add(b.bitcast(shifted, _BITS), _all(1023)), _all(52)), _FLOATS)
    result = b.fmul(_polynomial(b, r, [1 / math.factorial(n) for n in range(13)]), power)
    result = b.select(b.fcmp_ordered("<", x, _all(-708.0)), _all(0.0), result)
    return b.select(b.fcmp_ordered(">", x, _all(709.0)), _all(math.inf), result)


def _log(b: ir.IRBuilder, x: Any) -> Any:
    """log(x) = k ln 2 + 2 atanh((m - 1) / (m + 1)), where x = 2^k m and m is within a factor √2 of 1."""
    bits = b.bitcast(x, _BITS)
    half_root = int(np.float64(math.sqrt(0.5)).view(np.int64))
    biased = b.lshr(b.add(bits, _all((1023 << 52) - half_root)), _all(52))
    m = b.bitcast(b.sub(bits, b.shl(b.sub(biased, _all(1023)), _all(52))), _FLOATS)
    k = b.fsub(b.bitcast(b.add(biased, b.bitcast(_all(_ROUNDER), _BITS)), _FLOATS), _all(_ROUNDER + 1023))
    s = b.fdiv(b.fsub(m, _all(1.0)), b.fadd(m, _all(1.0)))
    series = b.fmul(s, _polynomial(b, b.fmul(s, s), [2 / n for n in range(1, 23, 2)]))
    result = b.fadd(b.fmul(k, _all(math.log(2))), series)
    result = b.select(b.fcmp_ordered("<", x, _all(math.inf)), result, x)
    result = b.select(b.fcmp_ordered("<", x, _all(float(np.finfo(float).tiny))), _all(-math.inf), result)
    return b.select(b.fcmp_ordered("<", x, _all(0.0)), _all(math.nan), result)


def _power(b: ir.IRBuilder, x: Any, y: Any) -> Any:
    """x^y. A negative base needs a whole exponent, and an odd one keeps its sign."""

    def is_whole(number: Any) -> Any:
        return b.fcmp_ordered("==", number, b.fsub(b.fadd(number, _all(_ROUNDER)), _all(_ROUNDER)))

    size = _exp(b, b.fmul(y, _log(b, _absolute(b, x))))
    signed = b.select(is_whole(b.fmul(y, _all(0.5))), size, b.fneg(size))
    result = b.select(b.fcmp_ordered("<", x, _all(0.0)), b.select(is_whole(y), signed, _all(math.nan)), size)
    for exponent, exact in ((0.0, _all(1.0)), (1.0, x), (2.0, b.fmul(x, x))):
        result = b.select(b.fcmp_ordered("==", y, _all(exponent)), exact, result)
    return result


def _root(b: ir.IRBuilder, x: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    return b.call(cgutils.get_or_insert_function(b.module, kind, f"llvm.sqrt.v{WIDTH}f64"), [x])


def _maximum(b: ir.IRBuilder, x: Any, y: Any) -> Any:
    return b.select(b.fcmp_ordered(">", y, x), y, x)


def _absolute(b: ir.IRBuilder, x: Any) -> Any:
    return _maximum(b, x, b.fneg(x))


def _comparison(sign: str) -> Callable[..., Any]:
    def emit(b: ir.IRBuilder, x: Any, y: Any) -> Any:
        compare = b.fcmp_unordered if sign == "!=" else b.fcmp_ordered
        return b.select(compare(sign, x, y), _all(1.0), _all(0.0))

    return emit


def _lane_by_lane(name: str) -> Callable[..., Any]:
    """A function of C's mathematical library, called once for each lane."""

    def emit(b: ir.IRBuilder, x: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()])
        function = cgutils.get_or_insert_function(b.module, kind, name)
        for lane in map(ir.IntType(32), range(WIDTH)):
            x = b.insert_element(x, b.call(function, [b.extract_element(x, lane)]), lane)
        return x

    return emit


def _define(emit: Callable[..., Any], *functions: Callable[..., Any]) -> None:
    """Give these functions, when a number is lanes, the instructions that `emit` writes."""
    arity = emit.__code__.co_argcount - 1

    class Typing(AbstractTemplate):
        def generic(self, given: tuple[types.Type, ...], keywords: Any) -> Any:
            fits = len(given) == arity and all(isinstance(kind, (Lanes, *_SCALARS)) for kind in given)
            return LANES(*[LANES] * arity) if fits and LANES in given else None

    for function in functions:
        infer_global(function, types.Function(type("Typing", (Typing,), {"key": staticmethod(function)})))
        lower_builtin(function, *[Lanes] * arity)(lambda context, builder, _, values: emit(builder, *values))


_define(lambda b, x, y: b.fadd(x, y, flags=_FUSE), operator.add, operator.iadd)
_define(lambda b, x, y: b.fsub(x, y, flags=_FUSE), operator.sub, operator.isub)
_define(lambda b, x, y: b.fmul(x, y, flags=_FUSE), operator.mul, operator.imul)
_define(lambda b, x, y: b.fdiv(x, y), operator.truediv, operator.itruediv)
_define(lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x), min)
_define(lambda b, x: b.fneg(x), operator.neg)
_define(_absolute, abs, math.fabs, np.abs)
_define(_maximum, max)
_define(_power, operator.pow, operator.ipow)
_define(_exp, math.exp, np.exp)
_define(_root, math.sqrt, np.sqrt)
_define(_log, math.log, np.log)
for _sign, _name in {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}.items():
    _define(_comparison(_sign), getattr(operator, _name))
for _name in ("tanh", "log1p", "expm1", "sin", "cos"):
    _define(_lane_by_lane(_name), getattr(math, _name), getattr(np, _name))
for _name in ("erf", "erfc"):
    _define(_lane_by_lane(_name), getattr(math, _name))


def _truth(context: Any, builder: ir.IRBuilder, kind: types.Type, value: Any) -> Any:
    """Whether a number is not zero: one bit, or one for each lane."""
    if kind == LANES:
        return builder.fcmp_unordered("!=", value, _all(0.0))
    return context.is_true(builder, kind, value)


@intrinsic
def some(context: Any, condition: types.Type) -> Any:
    """Whether the condition holds in any lane."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        bits, mask = _truth(context, builder, condition, arguments[0]), ir.IntType(WIDTH)
        return (
            builder.icmp_unsigned("!=", builder.bitcast(bits, mask), mask(0)) if condition == LANES else bits
        )

    return types.boolean(condition), generate


@intrinsic
def select(context: Any, condition: types.Type, yes: types.Type, no: types.Type) -> Any:
    """``yes if condition else no``, lane by lane, for numbers."""
    if not all(isinstance(kind, (Lanes, *_SCALARS)) for kind in (condition, yes, no)):
        return None
    result = LANES if condition == LANES else context.unify_types(types.unliteral(yes), types.unliteral(no))

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.select(_truth(context, builder, condition, arguments[0]), *arguments[1:])

    return result(condition, result, result), generate


@intrinsic
def masked(context: Any, condition: types.Type, new: types.Type, old: types.Type) -> Any:
    """A place's value after an assignment in a branch that some lane takes."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        if condition == LANES:
            return builder.select(_truth(context, builder, condition, arguments[0]), *arguments[1:])
        return impl_ret_borrowed(context, builder, new, arguments[1])

    return LANES(LANES, LANES, LANES) if condition == LANES else new(condition, new, old), generate


@intrinsic
def known_to_equal(context: Any, x: types.Type, y: types.Type) -> Any:
    """`x == y` for floats, and False for lanes. It guards short cuts that do not change the result."""
    if x == LANES:
        return types.boolean(x, y), lambda *_: cgutils.false_bit
    return types.boolean(types.float64, types.float64), lambda c, b, s, pair: b.fcmp_ordered("==", *pair)


@intrinsic
def same(context: Any, x: types.Type, y: types.Type) -> Any:
    """`x == y`, in every lane if they are lanes."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, pair: Any) -> Any:
        equal, mask = builder.fcmp_ordered("==", *pair), ir.IntType(WIDTH)
        return builder.icmp_unsigned("==", builder.bitcast(equal, mask), mask(-1)) if x == LANES else equal

    return types.boolean(x, x), generate
