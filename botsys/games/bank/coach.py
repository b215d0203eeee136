"""What a trained bot would call in a person's place, and which of its weights say so."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.learning.trainer import Trainer
from botsys.models.model import Model

MOST_REASONS = 3

Call = Literal["roll", "bank"]


class Reason(BaseModel):
    about: str
    weight: float = Field(description="What it adds to the log-odds of banking")


class Advice(BaseModel):
    call: Call = Field(description="The likelier call")
    probabilities: dict[str, float]
    situation: str = Field(description="The model's region, or why no model was asked")
    reasons: list[Reason] = Field(description="The weightiest first")


def advise(bot: Bot, picks: Picks) -> Advice:
    roll, bank = bot.probabilities(picks)[0].tolist()
    reasons: list[Reason] = []
    if isinstance(bot, TrainedBot) and (trainer := bot.trainer_for(picks.topic)):
        situation, reasons = explain(trainer, bot.models.models[trainer.name], picks)
    else:
        situation = "the next roll is safe" if picks.topic.dominant else "no model applies"
    return Advice(
        call="bank" if bank > roll else "roll",
        probabilities={"roll": roll, "bank": bank},
        situation=situation,
        reasons=reasons[:MOST_REASONS],
    )


def explain(trainer: Trainer, model: Model, picks: Picks) -> tuple[str, list[Reason]]:
    """One pick's region, and how far the log-odds of banking fall without each subject's terms.

    For a logistic model that is exactly weight × term, and the reasons sum to the log-odds.
    """
    (region,), (terms,) = trainer.expand(picks.state)
    subject_of = [_subject(term) for term in model.layout.terms]
    subjects = list(dict.fromkeys(subject_of))
    kept = np.array([[each != gone for each in subject_of] for gone in (None, *subjects)])
    roll, bank = model.scores(np.full(len(kept), region), terms * kept, picks).T
    whole, *without = (bank - roll).tolist()
    reasons = [
        Reason(about=subject, weight=whole - rest)
        for subject, rest in zip(subjects, without, strict=True)
        if rest != whole
    ]
    return model.layout.regions[region], sorted(reasons, key=lambda reason: -abs(reason.weight))


def _subject(term: str) -> str:
    """A term's name without its algebra. A quantity and its square are one reason to a person."""
    return "this kind of position" if term == "bias" else term.strip("²³").replace("×", "with")
