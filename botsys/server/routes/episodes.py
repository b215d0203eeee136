"""The route through which another engine hands in its finished games."""

from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from botsys.bots.requests import trainer_of
from botsys.bots.roster import Roster
from botsys.decisions.described import Action, Feature, GenericState, check_size
from botsys.learning.trainer import Trainer
from botsys.models.registry import generation_of
from botsys.server.service import Service
from botsys.steps.episodes import Episode, store_episodes
from botsys.steps.names import record_names
from botsys.steps.step import Chance, LearningStep
from botsys.steps.taken import steps_taken
from botsys.support.errors import BotsysError

MAX_EPISODES_BODY = 4 * 1024 * 1024


class PickChances(BaseModel):
    probabilities: dict[str, Chance]


class Move(BaseModel):
    """Other keys are ignored, so a whole answer of the decide route can stand here."""

    state: GenericState
    action: Action
    reward: Feature = Field(
        description="How the game ended for the player who moved; or 0 until its last move"
    )
    seat: JsonValue = Field(
        None, exclude=True, description="Who moved, if the episode has several players' moves"
    )
    picks: list[PickChances] | None = Field(None, description="As the decide route gave them")


class FinishedEpisode(BaseModel):
    id: Annotated[str, Field(min_length=1, max_length=200)] | int
    moves: list[Move]

    def results(self) -> list[float]:
        """The reward to learn from, for each move.

        If a player's rewards are all 0 until their last move, each of their moves gets that last
        reward. Otherwise each move keeps its own.
        """
        paid = defaultdict(list)
        for move in self.moves:
            paid[str(move.seat)].append(move.reward)
        final = {seat: rewards[-1] for seat, rewards in paid.items() if not any(rewards[:-1])}
        return [final.get(str(move.seat), move.reward) for move in self.moves]


class Episodes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: str | None = None
    episodes: list[FinishedEpisode]


class Stored(BaseModel):
    stored: int
    repeated: int = Field(description="Episodes that were stored before")
    moves_without_trainer: int = Field(description="No declared decision matches them")


def install(router: APIRouter, service: Service) -> None:
    @router.post(
        "/v1/episodes",
        tags=["episodes"],
        dependencies=[Depends(service.admin)],
        max_body_size=MAX_EPISODES_BODY,
    )
    def post_episodes(body: Episodes) -> Stored:
        """Add finished games to the step logs, all or none. Posting one again is harmless."""
        roster = service.roster(body.game)
        if roster.spec.state_schema:
            raise BotsysError(f"{roster.spec.name} learns by self-play, and takes no episodes")
        folders = service.folders(roster.spec)
        try:
            folders.check_no_run()
        except BotsysError as error:
            raise HTTPException(409, f"{error} as --data") from error
        check_size([move.state for episode in body.episodes for move in episode.moves])
        version = roster.sets["bot"].version
        generation = generation_of(version) + 1 if version else 0
        episodes, unrouted, keys = [], 0, dict[Trainer, str]()
        for place, episode in enumerate(body.episodes):
            lines = defaultdict(list)
            for number, (move, result) in enumerate(
                zip(episode.moves, episode.results(), strict=True)
            ):
                try:
                    trainer, steps = _steps(roster, move, result)
                except BotsysError as error:
                    raise BotsysError(f"episodes.{place}.moves.{number}: {error}") from error
                unrouted += trainer is None
                if trainer and steps and trainer not in keys:
                    keys[trainer] = trainer.names.key
                for step in steps:
                    step.generation, step.game = generation, str(episode.id)
                    step.names = keys[trainer] if trainer else None
                    lines[trainer].append(step.to_line())
            by_log = {t.log(folders.logs): b"".join(own) for t, own in lines.items() if t}
            episodes.append(Episode(str(episode.id), episode.model_dump_json().encode(), by_log))
        for trainer in keys:
            record_names(trainer.log(folders.logs), trainer.names)
        stored = store_episodes(folders.ledger, episodes)
        return Stored(
            stored=stored, repeated=len(episodes) - stored, moves_without_trainer=unrouted
        )


def _steps(roster: Roster, move: Move, result: float) -> tuple[Trainer | None, list[LearningStep]]:
    decision, chosen = move.state.decision.decision(), move.state.decision.choices_for(move.action)
    own = [trainer for trainer in roster.trainers if trainer.model_set == "bot"]
    if (trainer := trainer_of(move.state, roster.spec, own)) is None:
        return None, []
    chances = None if move.picks is None else [pick.probabilities for pick in move.picks]
    steps = steps_taken(decision, chosen, move.state.features, result, chances)
    for step in steps:
        step.feature_version = trainer.full_version
        if step.decision.candidates:
            trainer.check_columns(decision.topic, len(step.decision.candidates[0]))
    return trainer, steps
