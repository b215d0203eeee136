"""The options that a BANK table may change, and their bounds."""

from typing import Literal

from pydantic import ConfigDict, Field

from botsys.support.client_model import ClientModel

MAX_ROUNDS = 100
USUAL_ROUNDS = 10


class HouseRules(ClientModel):
    model_config = ConfigDict(frozen=True)

    safe_rolls: int = Field(3, ge=0, le=20, description="Rolls a round that cannot end it")
    seven_bonus: int = Field(70, ge=0, le=10_000, description="What a safe seven adds")
    calls: Literal["sealed", "seat-order"] = Field(
        "sealed", description="Whether later seats see earlier calls on the same roll"
    )
