"""What the public functions return."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Table(NamedTuple):
    """Names in the first column, and figures in the rest."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        """It is never squeezed to fit a terminal, which would cut figures short."""
        names, *figures = self.headers
        columns = Column(names), *(Column(header, justify="right") for header in figures)
        table = RichTable(
            *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for row in self.rows:
            table.add_row(*row)
        console = Console(markup=False, emoji=False, width=10_000, force_jupyter=False)
        lines = ("".join(part.text for part in line) for line in console.render_lines(table))
        return "\n".join([self.title, *map(str.rstrip, lines)])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        head, body = row("th", self.headers), "".join(row("td", cells) for cells in self.rows)
        title = f"<p><b>{escape(self.title)}</b></p>"
        return f"{title}<table><thead>{head}</thead><tbody>{body}</tbody></table>"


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
