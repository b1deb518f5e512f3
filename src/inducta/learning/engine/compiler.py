"""Compiling plain Python functions together with the functions they call, cached between runs.

Numba's own cache cannot tell that a function's callees or constants have changed, and cannot hold code
specialised for other functions. So each function is cloned under a name that carries a fingerprint of
everything it depends on, in whatever module.
"""

import dis
import hashlib
import inspect
import secrets
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, EnumMeta
from functools import cache, lru_cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from inducta.errors import InputError
from inducta.learning.engine import branches

_LIBRARIES = ("numpy", "scipy", "numba", *sys.stdlib_module_names)
_DRIVERS = tuple(f"inducta.learning.engine.{module}" for module in ("drivers", "steps", "timing"))
_THIS_RUN = secrets.token_hex(8)
_dispatchers: dict[str, Any] = {}
_built_in: dict[tuple[Any, ...], Any] = {}  # drivers of no user's code, which cannot have been edited
_lock = threading.Lock()

Resolved = tuple[Any, str]  # what Numba is given in a value's place, and the value's fingerprint


def compiled(driver: Callable[..., Any], bindings: Mapping[str, Any], in_lanes: bool = False) -> Any:
    """`driver`, compiled on first call, with these values in place of the globals of the same names."""
    key = driver, in_lanes, *bindings.items()
    with _lock:
        if key in _built_in:
            return _built_in[key]
        cloner = _Cloner(bindings, in_lanes)
        loop = cloner.function(driver)[0]
        if all(_is_ours(function.__module__) for function in cloner.done):
            _built_in[key] = loop
        return loop


def not_inlined(function: Any) -> Any:
    """Mark a large function, so that its callers share one copy of it."""
    function.compile_options = {"forceinline": False}
    return function


@intrinsic
def keep_small(context: Any) -> Any:
    """Call this in a compiled function to have its loops left as they are, and not unrolled."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add("optsize")
        return context.get_dummy_value()

    return numba.types.none(), generate


def merged_into_callers(function: Any) -> Any:
    """Mark a function that only passes a call on, so that it is not compiled by itself first."""
    function.compile_options = {"inline": "always"}
    return function


class _Cloner:
    """Clones a driver and all that it reaches. The `bindings` replace names in the drivers' own modules."""

    def __init__(self, bindings: Mapping[str, Any], in_lanes: bool) -> None:
        self.bindings, self.in_lanes = bindings, in_lanes
        self.callers: list[FunctionType] = []
        self.done: dict[FunctionType, Resolved] = {}

    def function(self, function: Any) -> Resolved:
        if function in self.callers:
            raise InputError(f"{function.__name__} calls itself, which a learner's functions cannot do.")
        if function not in self.done:
            self.callers.append(function)
            self.done[function] = self._clone(function)
            self.callers.pop()
        return self.done[function]

    def _clone(self, function: FunctionType) -> Resolved:
        at_home = function.__module__ in _DRIVERS
        code = _for_lanes(function) if self.in_lanes and not at_home else function.__code__
        scope = {**function.__globals__, **branches.HELPERS, **(self.bindings if at_home else {})}
        names = sorted({name for part in _parts(code) for name in part.co_names})
        used = {name: self._value(scope[name], names) for name in _globals_of(code) if name in scope}
        cells = [self._value(cell.cell_contents, names) for cell in function.__closure__ or ()]
        defaults = self._value(function.__defaults__, names)
        facts = [
            _engine_fingerprint(),
            function.__module__,
            [_code_facts(part) for part in _parts(code)],
            [fingerprint for _, fingerprint in (*used.values(), *cells, defaults)],
        ]
        fingerprint = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        if fingerprint not in _dispatchers:
            scope |= {name: value for name, (value, _) in used.items()}
            scope["__name__"] = __name__  # The cache imports a function's module, and a user's file is none.
            closure = tuple(CellType(value) for value, _ in cells)
            clone = FunctionType(code, scope, code.co_name, defaults[0], closure)
            clone.__qualname__ = f"{code.co_name}_{fingerprint}"
            options = _options(function, outermost=len(self.callers) == 1)
            _dispatchers[fingerprint] = numba.njit(clone, error_model="numpy", **options)
        return _dispatchers[fingerprint], fingerprint

    def _value(self, value: Any, attributes: list[str]) -> Resolved:
        """The fingerprint changes whenever this value would compile differently, and not from run to run."""
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            return self.function(value)
        if isinstance(value, ModuleType) and not _is_library(value.__name__):
            return self._module(value, attributes)
        if type(value) is tuple:
            items = [self._value(item, attributes) for item in value]
            return tuple(item for item, _ in items), repr([fingerprint for _, fingerprint in items])
        return value, _describe(value)

    def _module(self, module: ModuleType, attributes: list[str]) -> Resolved:
        """A stand-in for a user's module, with those of its attributes that the code may ask for."""
        found = {
            name: self._value(vars(module)[name], [other for other in attributes if other != name])
            for name in attributes
            if name in vars(module)
        }
        stand_in = ModuleType(module.__name__)
        vars(stand_in).update({name: value for name, (value, _) in found.items()})
        return stand_in, repr({name: fingerprint for name, (_, fingerprint) in found.items()})


_for_lanes = lru_cache(512)(branches.for_lanes)


def _options(function: FunctionType, outermost: bool) -> dict[str, Any]:
    """Users' code has its indices checked. Ours makes no arrays, and so need count no references."""
    ours = _is_ours(function.__module__)
    options = {"boundscheck": not ours, "_nrt": not ours, "no_cfunc_wrapper": True}
    if outermost:
        return options | {"cache": True, "nogil": True}
    return (
        options | {"forceinline": True, "no_cpython_wrapper": True} | getattr(function, "compile_options", {})
    )


def _is_library(module: str | None) -> bool:
    return (module or "").split(".")[0] in _LIBRARIES


def _is_ours(module: str | None) -> bool:
    return (module or "").startswith("inducta.")


def _parts(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _parts(constant)


@lru_cache(1024)
def _globals_of(code: CodeType) -> list[str]:
    steps = (step for part in _parts(code) for step in dis.get_instructions(part))
    return sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})


def _code_facts(code: CodeType) -> tuple[Any, ...]:
    constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
    return code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants


def _describe(value: Any) -> str:
    """Text that stands for a constant. What cannot be described is never taken from an earlier run."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple):
        return repr([getattr(value, "_fields", ()), *map(_describe, value)])
    if isinstance(value, Enum):
        return f"{value.name} of {_describe(type(value))}"
    if isinstance(value, EnumMeta):
        return repr({name: member.value for name, member in value.__members__.items()})  # type: ignore[var-annotated]
    if isinstance(value, type) and issubclass(value, tuple):
        return repr([value.__name__, getattr(value, "_fields", ()), value.__new__.__defaults__])
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | None):
        return repr(value)
    home = getattr(inspect.unwrap(value), "__module__", None)  # that of the function, if this wraps one
    if isinstance(value, np.ufunc) or _is_ours(home) or _is_library(home):
        return f"{home}.{getattr(value, '__name__', value)}"
    return f"{_THIS_RUN} {id(value)}"


@cache
def _engine_fingerprint() -> str:
    files = ("compiler.py", "lanes.py", "branches.py", "bundles.py")
    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in files)
    return hashlib.sha256(sources + sys.version.encode()).hexdigest()
