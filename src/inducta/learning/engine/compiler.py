"""Compiling plain Python functions together with the functions they call, cached between runs.

Numba's own cache cannot tell that a function's callees or constants have changed, and cannot hold code
specialised for other functions. So each function is cloned under a name that carries a fingerprint of
everything it depends on.
"""

import hashlib
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from inducta.errors import InputError
from inducta.learning.engine.linking import CalleePipeline

_LIBRARIES = ("numpy", "scipy", "numba", "math", "random")
_dispatchers: dict[str, Any] = {}
_lock = threading.Lock()


def compiled(driver: Callable[..., Any], **bindings: Any) -> Any:
    """`driver`, compiled on first call, with these values in place of the globals of the same names."""
    with _lock:
        return _compiled(driver, bindings, ())[0]


def _compiled(function: Any, bindings: Mapping[str, Any], callers: tuple[Any, ...]) -> tuple[Any, str]:
    if function in callers:
        raise InputError(f"{function.__name__} calls itself, which a learner's functions cannot do.")

    def resolved(value: Any) -> tuple[Any, str]:
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType) and (value.__module__ or "").split(".")[0] not in _LIBRARIES:
            return _compiled(
                value, bindings if value.__globals__ is function.__globals__ else {}, (*callers, function)
            )
        return value, _describe(value, names)

    code, scope = function.__code__, {**function.__globals__, **bindings}
    names = sorted({name for part in _parts(code) for name in part.co_names})
    used = {name: resolved(scope[name]) for name in names if name in scope}
    cells = [resolved(cell.cell_contents) for cell in function.__closure__ or ()]
    facts = [
        _engine_fingerprint(),
        function.__module__,
        [
            (p.co_code, p.co_names, p.co_argcount, [c for c in p.co_consts if not isinstance(c, CodeType)])
            for p in _parts(code)
        ],
        function.__defaults__,
        [fingerprint for _, fingerprint in (*used.values(), *cells)],
    ]
    fingerprint = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    if fingerprint not in _dispatchers:
        scope |= {name: value for name, (value, _) in used.items()}
        scope["__name__"] = __name__  # the cache imports a function's module, and a user's file is not one
        clone = FunctionType(
            code, scope, code.co_name, function.__defaults__, tuple(CellType(v) for v, _ in cells)
        )
        clone.__qualname__ = f"{code.co_name}_{fingerprint}"
        _dispatchers[fingerprint] = numba.njit(clone, error_model="numpy", **_options(function, not callers))
    return _dispatchers[fingerprint], fingerprint


def _options(function: FunctionType, outermost: bool) -> dict[str, Any]:
    """Users' code has its indices checked. Ours counts no references unless it makes arrays."""
    ours = (function.__module__ or "").startswith("inducta.")
    options = {"boundscheck": not ours, "_nrt": not ours or function.__module__.endswith(".procedure")}
    if outermost:
        return options | {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
    return options | {
        "forceinline": function.__name__ != "one_to_one_sums",
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "pipeline_class": CalleePipeline,
    }


def _parts(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _parts(constant)


def _describe(value: Any, attributes: list[str]) -> str:
    """Text that changes whenever this global would compile differently, and not from run to run."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple):
        return repr([getattr(value, "_fields", ()), *(_describe(item, []) for item in value)])
    if isinstance(value, ModuleType):
        return repr(
            [value.__name__, *(_describe(vars(value)[a], []) for a in attributes if a in vars(value))]
        )
    if callable(value):
        return f"{getattr(value, '__name__', '')}{getattr(value, '_fields', '')}"
    return repr(value)


@cache
def _engine_fingerprint() -> str:
    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("compiler.py", "lanes.py"))
    return hashlib.sha256(sources + sys.version.encode()).hexdigest()
