"""The file, beside a snapshot's models, that says how ~bot searches.

The plan depends on timings, so it is kept out of the model files, which a seed must reproduce.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from botsys.models.valuation import Search
from botsys.support.files import read_document, write_atomically

SEARCH_FILE = "search.json"
MOST_POSITIONS = 1_000_000
"""The largest search budget that a bot may have for one move."""


class SearchPlan(BaseModel):
    format: Literal[1] = 1
    search: Search
    budget: int = Field(ge=0, le=MOST_POSITIONS)
    """For each move: positions valued by minimax, moves played by rollouts, or MCTS simulations."""

    @classmethod
    def read(cls, snapshot: Path) -> "SearchPlan | None":
        path = snapshot / SEARCH_FILE
        return read_document(path, cls) if path.exists() else None

    def write(self, snapshot: Path) -> None:
        write_atomically(snapshot / SEARCH_FILE, f"{self.model_dump_json()}\n".encode())
