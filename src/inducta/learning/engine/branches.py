"""Rewriting a function's branches so that lanes can go different ways.

Eight parameter sets may disagree on ``if error > 0``. So both branches are run, each only if some lane takes
it, and an assignment in a branch changes only the lanes that take it. Where the condition is a plain number,
the rewritten code does just what the original does.

A branch that does more than assign, as one with `return` does, is left as it is. If its condition turns out
to be lanes, Numba cannot compile it, and the learner is scored one parameter set at a time.
"""

import ast
import builtins
import inspect
import textwrap
from copy import deepcopy
from itertools import count
from types import CodeType, FunctionType
from typing import Any

from inducta.learning.engine import lanes

#: The names that rewritten code uses.
HELPERS = {"_some": lanes.some, "_select": lanes.select, "_masked": lanes.masked}
_PURE_BUILTINS = ("abs", "len", "max", "min", "range")


def for_lanes(function: FunctionType) -> CodeType:
    """The function's code with its branches rewritten; or as it is, if it has none or no source."""
    try:
        [definition] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, SyntaxError, ValueError):
        return function.__code__
    branching = ast.If | ast.IfExp | ast.BoolOp | ast.Not
    if not isinstance(definition, ast.FunctionDef) or not _contains(definition, branching):
        return function.__code__
    ast.increment_lineno(definition, function.__code__.co_firstlineno - 1)
    definition.decorator_list = []
    definition.body = _Rewriter(function.__globals__).function_body(definition)

    # An enclosing function keeps the free variables free, so that the original's closure still fits.
    free = function.__code__.co_freevars
    module = ast.parse(f"def enclosing({', '.join(free)}): pass")
    module.body[0].body = [definition]  # type: ignore[attr-defined]
    code = compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec")
    for _ in range(2):
        code = [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]
    return code if code.co_freevars == free else function.__code__


class _Rewriter(ast.NodeTransformer):
    """Statements are rewritten by `statements`, and expressions by the `visit_` methods."""

    def __init__(self, scope: dict[str, Any]) -> None:
        self.scope = scope
        self.numbers = count()
        self.masked_names: set[str] = set()

    def function_body(self, definition: ast.FunctionDef) -> list[ast.stmt]:
        """A masked assignment reads the old value, so each such variable needs one from the start."""
        body = self.statements(definition.body, None)
        unset = self.masked_names - {argument.arg for argument in definition.args.args}
        return [*(_assign(name, ast.Constant(False)) for name in sorted(unset)), *body]

    def statements(self, body: list[ast.stmt], mask: str | None) -> list[ast.stmt]:
        """These statements, to be carried out in the lanes where the variable `mask` is true."""
        found: list[ast.stmt] = []
        for statement in body:
            found += [ast.copy_location(new, statement) for new in self._statement(statement, mask)]
        return found

    def _statement(self, statement: ast.stmt, mask: str | None) -> list[ast.stmt]:
        if isinstance(statement, ast.If) and self._only_assigns([*statement.body, *statement.orelse]):
            return self._both_ways(statement, mask)
        if isinstance(statement, ast.If | ast.For | ast.While):
            statement.body = self.statements(statement.body, mask)
            statement.orelse = self.statements(statement.orelse, mask)
            return [statement]
        statement = self.visit(statement)
        if mask and isinstance(statement, ast.AugAssign):
            new = ast.BinOp(_read(statement.target), statement.op, statement.value)
            return [ast.Assign([statement.target], self._masked(mask, statement.target, new))]
        if mask and isinstance(statement, ast.Assign):
            statement.value = self._masked(mask, statement.targets[0], statement.value)
        return [statement]

    def _both_ways(self, branch: ast.If, outer: str | None) -> list[ast.stmt]:
        test = self._new_name()
        found: list[ast.stmt] = [_assign(test, self.visit(branch.test))]
        for body, taken in ((branch.body, True), (branch.orelse, False)):
            if body:
                mask, here = self._new_name(), _is(test, taken)
                found.append(_assign(mask, _call("_select", outer, here, False) if outer else here))
                found.append(ast.If(_call("_some", mask), self.statements(body, mask), []))
        return found

    def _masked(self, mask: str, target: ast.expr, new: ast.expr) -> ast.expr:
        if isinstance(target, ast.Tuple) and isinstance(new, ast.Tuple):
            pairs = zip(target.elts, new.elts, strict=True)
            return ast.Tuple([self._masked(mask, *pair) for pair in pairs], ast.Load())
        if isinstance(target, ast.Name):
            self.masked_names.add(target.id)
        return _call("_masked", mask, new, _read(target))

    def _only_assigns(self, body: list[ast.stmt]) -> bool:
        """Whether all that these statements do is give variables, or cells of arrays, new values."""
        inner = (node for statement in body for node in ast.walk(statement) if isinstance(node, ast.stmt))
        return all(map(_is_simple, inner)) and all(map(self._changes_nothing, body))

    def _changes_nothing(self, tree: ast.AST) -> bool:
        """Whether the expressions here can be worked out twice, or for lanes that do not need them."""
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        return not _contains(tree, ast.NamedExpr) and all(map(self._is_pure, calls))

    def _is_pure(self, call: ast.Call) -> bool:
        """Whether a call changes nothing: it is one of `math`'s, a NumPy ufunc, or a function of those."""
        first, *attributes = ast.unparse(call.func).split(".")
        called = self.scope.get(first, getattr(builtins, first) if first in _PURE_BUILTINS else None)
        for attribute in attributes:
            called = getattr(called, attribute, None)
        called = getattr(called, "py_func", called)
        if isinstance(called, FunctionType):
            return _is_formula(called)
        is_ufunc = getattr(called, "nin", None) == len(call.args) and not call.keywords
        return is_ufunc or getattr(called, "__module__", None) in ("math", "builtins")

    def _new_name(self) -> str:
        return f"_lanes_{next(self.numbers)}"

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        if not self._changes_nothing(node):
            return node
        return _either(self.visit(node.test), self.visit(node.body), self.visit(node.orelse))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        if not self._changes_nothing(node):
            return node
        result, *earlier = map(self.visit, reversed(node.values))
        for test in earlier:
            result = (
                _either(test, result, test) if isinstance(node.op, ast.And) else _either(test, test, result)
            )
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        node.operand = self.visit(node.operand)
        return _call("_select", node.operand, False, True) if isinstance(node.op, ast.Not) else node


def _is_simple(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.AugAssign):
        return _is_place(statement.target)
    if not isinstance(statement, ast.Assign):
        return isinstance(statement, ast.If | ast.For | ast.Pass)
    target, *further = statement.targets
    if isinstance(target, ast.Tuple):
        return not further and isinstance(statement.value, ast.Tuple) and all(map(_is_place, target.elts))
    return not further and _is_place(target)


def _is_place(target: ast.expr) -> bool:
    """Whether this is a variable, or a cell of an array."""
    return isinstance(target, ast.Name | ast.Subscript) and not _contains(target, ast.Slice)


def _is_formula(function: FunctionType) -> bool:
    """Whether a function only works out a value: it writes to no array, and calls nothing that might."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):
        return False
    for node in ast.walk(tree):
        writes = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        if writes or isinstance(node, ast.AugAssign | ast.Raise):
            return False
    return _Rewriter({**function.__globals__, function.__name__: None})._changes_nothing(tree)


def _contains(tree: ast.AST, kind: Any) -> bool:
    return any(isinstance(node, kind) for node in ast.walk(tree))


def _call(name: str, *arguments: ast.expr | str | bool) -> ast.expr:
    """A call of one of the `HELPERS`. Text stands for the variable of that name."""
    nodes = [
        ast.Name(a, ast.Load()) if isinstance(a, str) else ast.Constant(a) if isinstance(a, bool) else a
        for a in arguments
    ]
    return ast.Call(ast.Name(name, ast.Load()), nodes, [])


def _is(test: ast.expr | str, wanted: bool) -> ast.expr:
    """Whether a test is true, or whether it is false."""
    return _call("_select", test, wanted, not wanted)


def _either(test: ast.expr, yes: ast.expr, no: ast.expr) -> ast.expr:
    """``yes if test else no``. A side that may be slow or out of bounds runs only if a lane needs it."""
    sides = [
        ast.IfExp(_call("_some", _is(test, taken)), side, ast.Constant(False))
        if _contains(side, ast.Call | ast.Subscript | ast.Pow)
        else side
        for side, taken in ((yes, True), (no, False))
    ]
    return _call("_select", test, *sides)


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _read(target: ast.expr) -> ast.expr:
    """The expression that reads what `target` writes."""
    reading = deepcopy(target)
    reading.ctx = ast.Load()  # type: ignore[attr-defined]
    return reading
