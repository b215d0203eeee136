"""Python's and numpy's arithmetic for symbols. Arrays of them are numpy arrays of objects."""

import ast
import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from botsys.export.formula import Symbol

Function = Callable[..., Any]


def is_symbolic(value: object) -> bool:
    if isinstance(value, tuple | list):
        return any(map(is_symbolic, value))
    return isinstance(value, Symbol) or (isinstance(value, np.ndarray) and value.dtype == object)


def _elementwise(known: Function, unknown: Function | str) -> Function:
    """`known` for plain numbers; for symbols, `unknown`, which may be an operation's name."""
    build = partial(Symbol, unknown) if isinstance(unknown, str) else unknown

    def one(*operands: Any) -> Any:
        return (build if is_symbolic(operands) else known)(*operands)

    def every(*operands: Any) -> Any:
        if any(isinstance(each, np.ndarray) for each in operands) and is_symbolic(operands):
            return np.frompyfunc(one, len(operands), 1)(*operands)
        return one(*operands)

    return every


def _is_flag(value: Any) -> bool:
    return value.is_flag if isinstance(value, Symbol) else value in (0, 1)


def _flag(symbol: Symbol) -> Symbol:
    symbol.is_flag = True
    return symbol


def _logical(operation: str, deciding: bool, *flags: Any) -> Any:
    if not all(map(_is_flag, flags)):
        raise TypeError("&, | and ~ may join comparisons, but not the bits of numbers")
    symbol, other = flags if isinstance(flags[0], Symbol) else flags[::-1]
    if isinstance(other, Symbol):
        return _flag(Symbol(operation, symbol, other))
    return deciding if other == deciding else symbol


def _choose(test: Any, yes: Any, no: Any) -> Any:
    if not isinstance(test, Symbol):
        return yes if test else no
    if yes is no:
        return yes
    chosen = Symbol("Where", test, yes, no)
    return _flag(chosen) if _is_flag(yes) and _is_flag(no) else chosen


def _power(base: Any, exponent: Any) -> Any:
    is_square = not isinstance(exponent, Symbol) and exponent == 2
    return base * base if is_square else Symbol("Pow", base, exponent)


add, subtract = (_elementwise(each, each) for each in (operator.add, operator.sub))
multiply, divide = (_elementwise(each, each) for each in (operator.mul, operator.truediv))
less, at_most = _elementwise(operator.lt, "Less"), _elementwise(operator.le, "LessOrEqual")
equal, power = _elementwise(operator.eq, "Equal"), _elementwise(operator.pow, _power)
minimum, maximum = _elementwise(np.minimum, "Min"), _elementwise(np.maximum, "Max")
absolute, sign = _elementwise(abs, "Abs"), _elementwise(np.sign, "Sign")
floor, log = _elementwise(np.floor, "Floor"), _elementwise(np.log, "Log")
both = _elementwise(operator.and_, partial(_logical, "Min", False))
either = _elementwise(operator.or_, partial(_logical, "Max", True))
negation = _elementwise(np.logical_not, lambda number: equal(number, 0))
truth = _elementwise(np.bool_, lambda x: x if x.is_flag else negation(negation(x)))
whole = _elementwise(int, lambda x: x if x.is_flag else sign(x) * floor(absolute(x)))
where = _elementwise(np.where, _choose)


def _floor_divide(number: Any, divisor: Any) -> Any:
    return floor(divide(number, divisor)) if is_symbolic((number, divisor)) else number // divisor


def _clip(numbers: Any, low: Any, high: Any) -> Any:
    numbers = numbers if low is None else maximum(numbers, low)
    return numbers if high is None else minimum(numbers, high)


def search_sorted(edges: Any, numbers: Any, side: str = "left") -> Any:
    if side == "right":
        return subtract(len(edges), search_sorted(-np.flip(edges), subtract(0, numbers)))
    table = tuple(map(float, edges))
    bin_of = partial(Symbol, "Bin", table=table) if table else lambda _: 0
    return _elementwise(partial(np.searchsorted, table), bin_of)(numbers)


def take(table: Any, index: Any) -> Any:
    """`table[index]`, for a table of known numbers and an index that is not negative."""
    entries = tuple(map(float, table))
    return _elementwise(lambda at: entries[int(at)], partial(Symbol, "Take", table=entries))(index)


def _counted_from_start(index: Any, length: int) -> Any:
    return add(index, multiply(less(index, 0), length))


def read(container: Any, index: Any) -> Any:
    """`container[index]`."""
    if not is_symbolic(index):
        return container[index]
    first, *rest = index if isinstance(index, tuple) else (index,)
    array = np.asarray(container)
    if rest:
        return read(read(array, first), tuple(rest))
    first = _counted_from_start(first, len(array))
    if not is_symbolic(array):
        columns = [take(column, first) for column in array.reshape(len(array), -1).T]
        return np.stack(columns, -1).reshape(np.shape(first) + array.shape[1:])[()]
    return reduce(lambda rest, at: where(equal(first, at), array[at], rest), range(len(array)), 0)


def write(array: Any, index: Any, value: Any, when: Any) -> None:
    """`array[index] = value`, in the states in which `when` holds."""
    parts = index if isinstance(index, tuple) else (index,)
    for axis, part in enumerate(parts):
        if isinstance(part, Symbol):
            length = np.shape(array)[axis]
            for at in range(length):
                here = both(when, equal(_counted_from_start(part, length), at))
                write(array, (*parts[:axis], at, *parts[axis + 1 :]), value, here)
            return
    array[index] = where(when, value, array[index]) if is_symbolic(when) else value


def cast(numbers: Any, dtype: Any) -> Any:
    """`numbers.astype(dtype)`."""
    conversions = {"b": truth, "i": whole, "u": whole}
    return conversions.get(np.dtype(dtype).kind, partial(add, 0))(numbers)


def _extreme(of_two: Function) -> Function:
    return lambda *numbers: reduce(of_two, numbers if len(numbers) > 1 else numbers[0])


OPERATORS: dict[type[ast.AST], Function] = {
    ast.Add: add,
    ast.Sub: subtract,
    ast.Mult: multiply,
    ast.Div: divide,
    ast.FloorDiv: _floor_divide,
    ast.Mod: lambda a, b: subtract(a, multiply(b, _floor_divide(a, b))),
    ast.Pow: power,
    ast.MatMult: operator.matmul,
    ast.USub: partial(subtract, 0),
    ast.Lt: less,
    ast.LtE: at_most,
    ast.Gt: lambda a, b: less(b, a),
    ast.GtE: lambda a, b: at_most(b, a),
    ast.Eq: equal,
    ast.NotEq: lambda a, b: negation(equal(a, b)),
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.Not: negation,
    ast.BitAnd: both,
    ast.BitOr: either,
    ast.Invert: lambda flag: negation(both(flag, True)),
}

_BY_NAME: dict[str, Function] = {
    "abs": absolute,
    "sign": sign,
    "floor": floor,
    "ceil": lambda x: subtract(0, floor(subtract(0, x))),
    "sqrt": _elementwise(np.sqrt, "Sqrt"),
    "log": log,
    "log1p": lambda x: log(add(x, 1)),
    "log2": lambda x: divide(log(x), math.log(2)),
    "exp": _elementwise(np.exp, "Exp"),
    "tanh": _elementwise(np.tanh, "Tanh"),
    "minimum": minimum,
    "maximum": maximum,
    "clip": _clip,
    "where": where,
    "searchsorted": search_sorted,
    "array": lambda numbers, dtype=float: cast(np.array(numbers, object), dtype),
}
FUNCTIONS: dict[Any, Function] = {
    **{vars(m)[name]: own for m in (math, np) for name, own in _BY_NAME.items() if name in vars(m)},
    **{kind: partial(cast, dtype=kind) for kind in (bool, int, float, np.int64, np.float64)},
    abs: absolute,
    min: _extreme(minimum),
    max: _extreme(maximum),
}
"""What stands in for each of these when it is given a symbol."""
METHODS: dict[str, Function] = {"astype": cast, "clip": _clip}
NEW_ARRAYS: dict[Any, Function] = {
    np.empty: lambda shape, dtype=None: np.zeros(shape, object),
    np.zeros: lambda shape, dtype=None: np.zeros(shape, object),
    np.ones: lambda shape, dtype=None: np.ones(shape, object),
    np.full: lambda shape, value, dtype=None: np.full(shape, value, object),
}
"""These always make arrays that can hold symbols."""
