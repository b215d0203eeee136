"""A table of results, for a terminal or a notebook."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable


class Table(NamedTuple):
    """Names in the first column, and figures in the rest."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        """The table as text, at full width: fitting it to a terminal would cut figures short."""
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
