"""Turn a Python function into a formula, by following its source with symbols for its inputs.

Loops are unrolled and calls are followed. Where a test depends on the state, both branches are
taken, and each assignment keeps the old value for the states that do not reach it.
"""

import ast
import builtins
import inspect
import textwrap
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import pairwise
from types import CodeType, FunctionType, MethodType
from typing import Any

from botsys.export import symbolic
from botsys.export.symbolic import OPERATORS, both, either, is_symbolic, negation, truth
from botsys.support.errors import BotsysError


def trace(function: Callable[..., Any], *arguments: Any) -> Any:
    """What the function returns for arguments that hold symbols."""
    return _call(function, arguments, {}, True)


def _call(function: Any, arguments: Sequence[Any], keywords: dict[str, Any], when: Any) -> Any:
    if function in symbolic.NEW_ARRAYS:
        return symbolic.NEW_ARRAYS[function](*arguments, **keywords)
    if not is_symbolic([*arguments, *keywords.values()]):
        return function(*arguments, **keywords)
    if isinstance(function, MethodType):
        function, arguments = function.__func__, (function.__self__, *arguments)
    function = getattr(function, "py_func", function)  # The Python function behind a numba kernel.
    if isinstance(function, FunctionType) and not function.__module__.startswith("numpy"):
        return _Frame(function, arguments, keywords, when).run()
    return symbolic.FUNCTIONS.get(function, function)(*arguments, **keywords)


@cache
def _body(code: CodeType) -> list[ast.stmt]:
    try:
        lines, first = inspect.getsourcelines(code)
        definition = ast.parse(textwrap.dedent("".join(lines))).body[0]
    except (OSError, SyntaxError):
        definition = None
    if not isinstance(definition, ast.FunctionDef) or definition.name != code.co_name:
        raise BotsysError(f"{code.co_name} is not a `def` whose source can be read")
    return ast.increment_lineno(definition, first - 1).body


def _merged(test: Any, yes: Any, no: Any) -> Any:
    if isinstance(yes, tuple):
        return tuple(_merged(test, *pair) for pair in zip(yes, no, strict=True))
    return symbolic.where(test, yes, no)


class _Frame:
    """One call of a function."""

    def __init__(
        self, function: FunctionType, arguments: Sequence[Any], keywords: dict[str, Any], when: Any
    ) -> None:
        bound = inspect.signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        self.code, self.arguments, self.locals = function.__code__, arguments, {**bound.arguments}
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        closure = dict(zip(self.code.co_freevars, cells, strict=True))
        self.names = ChainMap(self.locals, closure, function.__globals__, vars(builtins))
        self.when = self.called_when = when
        """A flag for the states that reach the statement at hand."""
        self.result: Any = None

    def run(self) -> Any:
        self.execute(_body(self.code))
        return self.result

    def execute(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self.when is False:
                return
            try:
                self.follow(statement)
            except BotsysError:
                raise
            except Exception as error:
                place = f"{self.code.co_filename}, line {statement.lineno}"
                raise BotsysError(f"{place}: {error}") from error

    def follow(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.value(value))
            case ast.AugAssign(target, operator, value):
                self.assign(target, self.operate(operator, self.value(target), self.value(value)))
            case ast.For(target, items, body, []):
                for item in self.value(items):
                    self.assign(target, item, is_new=True)
                    self.execute(body)
            case ast.If(test, body, orelse):
                self.branch(self.value(test), body, orelse)
            case ast.Return(value):
                result = self.value(value)
                is_first = self.result is None
                self.result = result if is_first else _merged(self.when, result, self.result)
                self.when = False
            case ast.Expr(value):
                self.value(value)
            case ast.Pass() | ast.Assert():
                pass
            case _:
                raise TypeError(f"a formula has no `{ast.unparse(statement).split()[0]}`")

    def branch(self, test: Any, body: list[ast.stmt], orelse: list[ast.stmt]) -> None:
        if not is_symbolic(test):
            self.execute(body if test else orelse)
            return
        before, ends, has_returned = self.when, [], False
        for flag, statements in (truth(test), body), (negation(test), orelse):
            start = self.when = both(before, flag)
            self.execute(statements)
            ends.append(self.when)
            has_returned |= self.when is not start
        self.when = either(*ends) if has_returned else before

    def assign(self, target: ast.expr, value: Any, is_new: bool = False) -> None:
        match target:
            case ast.Name(name) if is_new or self.when is self.called_when:
                self.locals[name] = value
            case ast.Name(name):
                self.locals[name] = _merged(self.when, value, self.locals.get(name, value))
            case ast.Tuple(parts):
                for part, item in zip(parts, [*value], strict=True):
                    self.assign(part, item, is_new)
            case ast.Subscript(array, index):
                symbolic.write(self.value(array), self.value(index), value, self.when)
            case _:
                raise TypeError(f"a formula cannot assign to `{ast.unparse(target)}`")

    def value(self, node: ast.expr | None) -> Any:
        match node:
            case None:
                return None
            case ast.Constant(constant):
                return constant
            case ast.Name("super"):
                return partial(super, self.names["__class__"], self.arguments[0])
            case ast.Name(name):
                return self.names[name]
            case ast.Attribute(owner, name):
                found = self.value(owner)
                if is_symbolic(found) and name in symbolic.METHODS:
                    return partial(symbolic.METHODS[name], found)
                return getattr(found, name)
            case ast.Tuple(parts):
                return tuple(self.values(parts))
            case ast.List(parts):
                return list(self.values(parts))
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
                return list(self.comprehend(item, loop))
            case ast.Slice(lower, upper, step):
                return slice(self.value(lower), self.value(upper), self.value(step))
            case ast.Subscript(container, index):
                return symbolic.read(self.value(container), self.value(index))
            case ast.UnaryOp(operator, operand):
                return self.operate(operator, self.value(operand))
            case ast.BinOp(left, operator, right):
                return self.operate(operator, self.value(left), self.value(right))
            case ast.Compare(left, operators, others):
                pairs = zip(operators, pairwise(self.values([left, *others])), strict=True)
                return reduce(both, (self.operate(operator, *pair) for operator, pair in pairs))
            case ast.BoolOp(ast.And(), [first, *rest]) if rest:
                return self.choose(first, ast.BoolOp(ast.And(), rest), first)
            case ast.BoolOp(ast.Or(), [first, *rest]) if rest:
                return self.choose(first, first, ast.BoolOp(ast.Or(), rest))
            case ast.BoolOp(_, [last]):
                return self.value(last)
            case ast.IfExp(test, yes, no):
                return self.choose(test, yes, no)
            case ast.Call(function, arguments, keywords) if all(each.arg for each in keywords):
                named = {str(each.arg): self.value(each.value) for each in keywords}
                return _call(self.value(function), [*self.values(arguments)], named, self.when)
        raise TypeError(f"a formula cannot hold `{ast.unparse(node)}`")

    def values(self, nodes: Sequence[ast.expr]) -> Iterator[Any]:
        for node in nodes:
            yield from (
                self.value(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
            )

    def comprehend(self, item: ast.expr, loop: ast.comprehension) -> Iterator[Any]:
        outer = {**self.locals}
        for each in self.value(loop.iter):
            self.assign(loop.target, each, is_new=True)
            if all(self.values(loop.ifs)):
                yield self.value(item)
        self.locals.update(outer)

    def choose(self, test: ast.expr, yes: ast.expr, no: ast.expr) -> Any:
        if is_symbolic(flag := self.value(test)):
            return _merged(flag, self.value(yes), self.value(no))
        return self.value(yes if flag else no)

    def operate(self, operator: ast.AST, *operands: Any) -> Any:
        if type(operator) not in OPERATORS:
            raise TypeError(f"a formula has no {type(operator).__name__} operator")
        return OPERATORS[type(operator)](*operands)
