"""What every report is made of: one HTML file that opens offline, with sections."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from botsys.support.files import write_atomically


def write_page(path: Path, title: str, about: str, sections: Mapping[str, Iterable[str]]) -> None:
    """`sections` holds the HTML under each heading. An empty one is left out."""
    bodies = {name: body for name, parts in sections.items() if (body := "\n".join(parts))}
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    page = template.substitute(
        title=escape(title),
        about=escape(about),
        links="".join(f'<a href="#{name}">{name}</a>' for name in bodies),
        sections="\n".join(
            f'<section id="{name}"><h2>{name}</h2>{body}</section>' for name, body in bodies.items()
        ),
        plotly=get_plotlyjs(),
    )
    write_atomically(path, page.encode())


def note(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(headers: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Each row is a name and its cells, which are HTML."""
    head = "".join(f"<th>{escape(header)}</th>" for header in headers)
    body = "".join(f"<tr><th>{escape(name)}</th>{''.join(row)}</tr>" for name, row in rows)
    return f"<figure><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></figure>"


def chart(figure: Figure, *, fits: bool = False) -> str:
    """A figure's HTML. On a narrow screen it scrolls sideways, unless it `fits` any width."""
    config = {"displayModeBar": False}
    html = figure.to_html(full_html=False, include_plotlyjs=False, config=config)
    return f'<figure class="{"fits" if fits else "wide"}">{html}</figure>'
