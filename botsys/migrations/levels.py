"""Read format 1 of `levels.json`."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat

from botsys.models.levels import NAMED_LEVELS, Handicap, Level, Slack


class _NamedLevel(BaseModel):
    slack: Slack
    policy_slack: Slack
    lean: dict[str, FiniteFloat] = {}


class NamedLevels(BaseModel):
    """Format 1 has only ~easy and ~medium, each the same for any number of players."""

    format: Literal[1] = 1
    levels: dict[Literal["easy", "medium"], _NamedLevel]

    def by_number(self) -> dict[int, Level]:
        return {
            NAMED_LEVELS[name]: Level(
                {0: Handicap(own.slack)}, {0: Handicap(own.policy_slack)}, own.lean
            )
            for name, own in self.levels.items()
        }
