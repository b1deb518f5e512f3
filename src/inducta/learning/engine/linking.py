"""A Numba pipeline for functions that only compiled code calls.

Numba optimises every function, and makes its machine code, together with all that it calls. Down a chain of
callers that repeats the same work at each level. Here a function is kept as intermediate code, and the work
is done once, in the outermost caller, which halves a learner's first compilation.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unfinished(JITCodeLibrary):
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Load only the slots in which Numba goes on to store each function's environment."""
        code = self._final_module
        slots = (variable.name for variable in code.global_variables if "NumbaEnv" in variable.name)
        self._final_module = llvm.parse_assembly(
            "\n".join(f'@"{name}" = common global ptr null' for name in slots)
        )
        super()._finalize_final_module()
        self._final_module = code


class CalleePipeline(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
        super().__init__(
            typing_context, target_context, _Unfinished(target_context.codegen(), "callee"), *rest
        )
