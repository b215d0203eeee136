"""What a trained bot would call in a person's place, and which of its weights say so."""

from collections import defaultdict

from pydantic import BaseModel, Field

from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.games.bank.game import OPTIONS
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.tables.dealer import SavedTable, picks_of
from botsys.tables.errors import ConflictError
from botsys.tables.schemas import Call

MOST_REASONS = 3


class Reason(BaseModel):
    about: str
    weight: float = Field(description="What it adds to the log-odds of banking")


class Advice(BaseModel):
    turn: int
    call: Call = Field(description="The likelier call")
    probabilities: dict[str, float]
    situation: str = Field(description="The model's region, or why no model was asked")
    reasons: list[Reason] = Field(description="The weightiest first")


def advise(bot: Bot, saved: SavedTable, seat: int) -> Advice:
    if seat not in saved.table.waiting_for:
        raise ConflictError(f"seat {seat} has no call to make now")
    picks = picks_of(saved.states, seat)
    roll, bank = bot.probabilities(picks)[0].tolist()
    reasons: list[Reason] = []
    if isinstance(bot, TrainedBot) and (trainer := bot.trainer_for(picks.topic)):
        situation, reasons = explain(trainer, bot.models.models[trainer.name], picks)
    else:
        situation = "the next roll is safe" if picks.topic.dominant else "no model applies"
    return Advice(
        turn=saved.table.turn,
        call="bank" if bank > roll else "roll",
        probabilities=dict(zip(OPTIONS, (roll, bank), strict=True)),
        situation=situation,
        reasons=reasons[:MOST_REASONS],
    )


def explain(trainer: Trainer, model: Model, picks: Picks) -> tuple[str, list[Reason]]:
    """One pick's region, and the parts that sum to the model's log-odds of banking."""
    (region,), (terms,) = trainer.expand(picks.state)
    if model.family != "logistic":  # A hidden layer's weights are about nothing that has a name.
        return model.layout.regions[region], []
    roll, bank = picks.candidate_rows(model.layout.columns)[0]
    products = (bank - roll) @ model.weights[region] * terms
    weights: dict[str, float] = defaultdict(float)
    for term, product in zip(model.layout.terms, products.tolist(), strict=True):
        weights[_subject(term)] += product
    ranked = sorted(weights.items(), key=lambda pair: -abs(pair[1]))
    return model.layout.regions[region], [Reason(about=a, weight=w) for a, w in ranked if w]


def _subject(term: str) -> str:
    """A term's name without its algebra. A quantity and its square are one reason to a person."""
    return "this kind of position" if term == "bias" else term.strip("²³").replace("×", "with")
