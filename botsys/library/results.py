"""What the public functions return."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import orjson

from botsys.evaluation.table import Table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Result(dict[str, Any]):
    """A dict of plain JSON values, which shows as tables and holds its `plots`."""

    def __init__(
        self,
        fields: Mapping[str, Any],
        tables: Sequence[Table | str],
        draw: "Callable[[], dict[str, Figure]]" = dict,
    ) -> None:
        super().__init__(orjson.loads(orjson.dumps(fields)))
        self._tables, self._draw = tables, draw

    @cached_property
    def plots(self) -> "dict[str, Figure]":
        """Plotly figures by name. They are drawn on first use, since Plotly is slow to load."""
        return self._draw()

    def __repr__(self) -> str:
        return "\n\n".join(each if isinstance(each, str) else each.text() for each in self._tables)

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{escape(each)}</p>" if isinstance(each, str) else each.html()
            for each in self._tables
        )
