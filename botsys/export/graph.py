"""A builder of ONNX graphs, which can also turn a `Formula` into nodes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from botsys.export.formula import COMPARISONS, Formula, Table

Shape = Sequence[int | str]


class Graph:
    """`graph("Add", x, 1.0)` adds a node and returns the name of its output tensor.

    An operand that is a string names a tensor. Any other becomes a constant.
    """

    def __init__(self, precision: type[np.floating[Any]]) -> None:
        self.precision, self.real = precision, helper.np_dtype_to_tensor_dtype(np.dtype(precision))
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._known: dict[tuple[Any, ...], str] = {}

    def input(self, name: str, shape: Shape) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, self.real, shape))
        return name

    def output(self, name: str, tensor: str, shape: Shape) -> None:
        self.nodes.append(helper.make_node("Identity", [tensor], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, self.real, shape))

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in operands]
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def constant(self, numbers: Any) -> str:
        """The name of a constant tensor. Floats take the graph's precision; integers stay whole."""
        array = np.asarray(numbers)
        if array.dtype.kind == "f":
            most = float(np.finfo(self.precision).max)
            array = np.where(np.isinf(array), array, array.clip(-most, most)).astype(self.precision)
        if (key := (array.dtype, array.shape, array.tobytes())) not in self._known:
            self._known[key] = f"constant_{len(self.constants)}"
            self.constants.append(numpy_helper.from_array(array, self._known[key]))
        return self._known[key]

    def pick(self, tensor: str, places: Sequence[int] | int) -> str:
        """`tensor[..., places]`."""
        return self("Gather", tensor, np.array(places, np.int64), axis=-1)

    def total(self, tensor: str) -> str:
        """The sum along the last axis."""
        return self("ReduceSum", tensor, [-1], keepdims=0)

    def index(self, tensor: str) -> str:
        return self("Cast", tensor, to=TensorProto.INT64)

    def flag(self, comparison: str, *operands: Any) -> str:
        return self("Cast", self(comparison, *operands), to=self.real)

    def follow(self, formula: Formula, inputs: str) -> str:
        """Add the formula's nodes, and return a tensor with its outputs along the last axis.

        Steps with the same operation and depth share one vectorised node.
        """
        known = formula.inputs + len(formula.constants)
        depths, layers = [0] * known, defaultdict[int, Any](lambda: defaultdict(list))
        for place, (operation, operands, table) in enumerate(formula.steps, known):
            depths.append(1 + max(depths[operand] for operand in operands))
            layers[depths[-1]][operation, table].append(place)

        values = inputs
        if formula.constants:
            rows = self("Concat", self("Shape", inputs, end=-1), [1], axis=0)
            values = self("Concat", inputs, self("Expand", formula.constants, rows), axis=-1)
        columns = {place: place for place in range(known)}
        for depth in sorted(layers):
            results = []
            for (operation, table), places in layers[depth].items():
                by_step = (formula.steps[place - known].operands for place in places)
                by_operand = ([columns[at] for at in own] for own in zip(*by_step, strict=True))
                gathered = [self.pick(values, own) for own in by_operand]
                results.append(self._operate(operation, table, *gathered))
                columns |= {place: column for column, place in enumerate(places, len(columns))}
            values = self("Concat", values, *results, axis=-1)
        return self.pick(values, [columns[place] for place in formula.outputs])

    def _operate(self, operation: str, table: Table, first: str, *others: str) -> str:
        if operation in COMPARISONS:
            return self.flag(operation, first, *others)
        if operation == "Where":
            return self("Where", self("Equal", first, 0.0), *reversed(others))
        if operation == "Take":
            return self("Gather", table, self("Clip", self.index(first), 0, len(table) - 1))
        if operation == "Bin":
            return self.total(self.flag("Less", table, self("Unsqueeze", first, [-1])))
        return self(operation, first, *others)
