"""A formula is arithmetic as data: a list of steps that any language can follow."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from botsys.support.arrays import Floats

OPERATIONS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Pow": np.power,
    "Min": np.minimum,
    "Max": np.maximum,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Equal": np.equal,
    "Abs": np.abs,
    "Sign": np.sign,
    "Floor": np.floor,
    "Sqrt": np.sqrt,
    "Log": np.log,
    "Exp": np.exp,
    "Tanh": np.tanh,
    "Where": np.where,
    "Take": lambda index, table: np.take(table, index.astype(np.int64), mode="clip"),
    "Bin": lambda number, edges: np.searchsorted(edges, number),
}
"""All but Take and Bin are ONNX's operators of those names. True is 1, and false 0."""
COMPARISONS = ("Less", "LessOrEqual", "Equal")

Table = tuple[float, ...]


class Symbol:
    """A number that is not known yet: an input, or an operation on other numbers."""

    _serials = count()

    def __init__(self, operation: str = "", *operands: "Symbol | float", table: Table = ()) -> None:
        self.operation, self.operands, self.table = operation, operands, table
        self.serial, self.is_flag = next(self._serials), operation in COMPARISONS

    def __bool__(self) -> bool:
        raise TypeError("it needs a number that depends on the state to be known")

    def __eq__(self, other: object) -> bool:
        return bool(self)

    __lt__ = __le__ = __gt__ = __ge__ = __eq__

    def __add__(self, other: Any) -> Any:
        return self if _is(other, 0) else Symbol("Add", self, other)

    def __sub__(self, other: Any) -> Any:
        return self if _is(other, 0) else Symbol("Sub", self, other)

    def __rsub__(self, other: Any) -> Any:
        return Symbol("Sub", other, self)

    def __mul__(self, other: Any) -> Any:
        return self if _is(other, 1) else Symbol("Mul", self, other)

    def __truediv__(self, other: Any) -> Any:
        return self if _is(other, 1) else Symbol("Div", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return Symbol("Div", other, self)

    __radd__, __rmul__ = __add__, __mul__


def _is(number: object, wanted: float) -> bool:
    return not isinstance(number, Symbol) and number == wanted


def unknowns(width: int) -> Any:
    """A batch of one row of inputs."""
    return np.array([[Symbol() for _ in range(width)]], object)


class Step(NamedTuple):
    operation: str
    operands: tuple[int, ...]
    table: Table


@dataclass(frozen=True)
class Formula:
    """A straight-line program over one list of values: inputs, constants, then step results.

    `outputs` and each step's operands are indexes into that list.
    """

    inputs: int
    constants: tuple[float, ...]
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    @classmethod
    def of(cls, inputs: Sequence[Symbol], outputs: Sequence[Symbol | float]) -> Self:
        """The formula for these outputs, with unused steps dropped and equal steps merged."""
        symbols = _needed_for(outputs)
        every = [*outputs, *(operand for symbol in symbols for operand in symbol.operands)]
        numbers = dict.fromkeys(float(each) for each in every if not isinstance(each, Symbol))
        constants = {number: place for place, number in enumerate(numbers, len(inputs))}
        places = {symbol.serial: place for place, symbol in enumerate(inputs)}

        def place_of(each: Symbol | float) -> int:
            return places[each.serial] if isinstance(each, Symbol) else constants[float(each)]

        steps: dict[Step, int] = {}
        for symbol in symbols:
            step = Step(symbol.operation, tuple(map(place_of, symbol.operands)), symbol.table)
            places[symbol.serial] = steps.setdefault(step, len(inputs) + len(numbers) + len(steps))
        return cls(len(inputs), tuple(constants), tuple(steps), tuple(map(place_of, outputs)))

    @np.errstate(all="ignore")  # Both sides of a `Where` are worked out.
    def __call__(self, rows: Floats) -> Floats:
        values = [*rows.T, *(np.full(len(rows), constant) for constant in self.constants)]
        for operation, operands, table in self.steps:
            arguments = [values[place] for place in operands] + [table] * bool(table)
            values.append(OPERATIONS[operation](*arguments).astype(np.float64))
        return np.array(values)[list(self.outputs)].T


def _needed_for(outputs: Iterable[Symbol | float]) -> list[Symbol]:
    """The operations that the outputs depend on, oldest first, so each follows its operands."""
    found: dict[int, Symbol] = {}
    waiting = [*outputs]
    while waiting:
        each = waiting.pop()
        if isinstance(each, Symbol) and each.operation and each.serial not in found:
            found[each.serial] = each
            waiting += each.operands
    return [found[serial] for serial in sorted(found)]
