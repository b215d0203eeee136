"""Serve the page: its own files as they are, and Plotly's script from Plotly's package."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

PAGE = Path(__file__).with_name("page")
_HEADERS = {
    # Plotly writes its own styles, and draws heatmaps as data URLs.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class _PageFiles(StaticFiles):
    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        """Have browsers check each file, or an upgrade would mix old modules with new."""
        response = super().file_response(*arguments, **keywords)
        response.headers.update(_HEADERS)
        return response


def serve_page(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html", headers=_HEADERS)

    @app.get("/page/plotly.js", include_in_schema=False)
    def plotly_script() -> FileResponse:
        script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
        return FileResponse(str(script))

    app.mount("/page", _PageFiles(directory=PAGE))
