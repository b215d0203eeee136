"""From a described state to an action: what the decide routes do, without the HTTP."""

import operator
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, NotRequired

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from botsys.bots.roster import Roster
from botsys.bots.trained import route
from botsys.decisions.described import Action, GenericState, check_size, describe, plain
from botsys.decisions.kinds import Decision
from botsys.decisions.picks import Origin
from botsys.engine.answer import act, answer
from botsys.engine.game import playable
from botsys.engine.luck import draw, game_keys
from botsys.engine.request import StateSchema
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError, TooLargeError, explain

MOST_STATES = 10_000


class Pick(TypedDict):
    option: str
    probabilities: dict[str, float]


class Decided(TypedDict):
    action: Action
    probabilities: Annotated[dict[str, float], Field(description="What the action was drawn from")]
    trainer: Annotated[str | None, Field(description="Null if no model was asked")]
    model_version: str | None
    fallback: Annotated[bool, Field(description="A random move, for want of a trainer or model")]
    picks: NotRequired[Annotated[list[Pick], Field(description="For a generic state only")]]


class Decider:
    """A named bot that answers states, one at a time or many at once."""

    def __init__(self, roster: Roster, name: str) -> None:
        self._game, self._trainers, self._bot = roster.spec, roster.trainers, roster.get(name)
        self._schema = roster.spec.state_schema
        self.is_slow = self._bot.slow
        self.is_quick = self._schema is not None and not self.is_slow
        """Whether one state is sure to take only microseconds."""

    @placing_errors
    def act(self, state: Any, seed: int | None = None, *, num_players: int | None = None) -> Any:
        """From the game's own state, which is left as it is, to what its `apply` takes.

        BANK and Pig take the state that `decide` takes. The same seed draws the same action.
        """
        if self._schema:
            return self.decide(state, seed=seed)["action"]
        game = playable(self._game)
        players = None if num_players is None else game.setup(num_players).players
        return act(self._bot, game, state, _seed(seed), players)

    @placing_errors
    def decide(
        self,
        state: Mapping[str, Any],
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> Decided:
        """The same seed draws the same action."""
        return self._decide([self._checked(state, "state")], rules, seed)[0]

    @placing_errors
    def decide_batch(
        self,
        states: Sequence[Mapping[str, Any]],
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> list[Decided]:
        if len(states) > MOST_STATES:
            raise TooLargeError(f"states: {len(states):,} is more than {MOST_STATES:,}")
        checked = [self._checked(state, f"states.{place}") for place, state in enumerate(states)]
        return self._decide(checked, rules, seed)

    def _checked(self, state: object, field: str) -> Any:
        if self._schema:
            return _validated(_adapter(self._schema, "state"), state, field)
        if isinstance(state, Mapping) and isinstance(decision := state.get("decision"), Decision):
            state = {**state, "decision": describe(decision)}
        generic: GenericState = _validated(_GENERIC, state, field)
        try:
            generic.check_features(self._game.features)
            trainer = route(self._trainers, generic.decision.decision().topic)
            if trainer and trainer.features != self._game.features:
                raise BotsysError(f"decision: {trainer.name} takes that name for itself")
        except BotsysError as error:
            raise BotsysError(f"{field}: {error}") from error
        return generic

    def _decide(self, states: list[Any], rules: object, seed: int | None) -> list[Decided]:
        seed = _seed(seed)
        if self._schema and self._schema.rules and rules is not None:
            rules = _validated(_adapter(self._schema, "rules"), rules, "rules")
        elif rules:
            raise BotsysError(f"rules: {self._game.name} has no house rules to set")
        if self._schema:
            return self._decide_positions(self._schema, states, rules, seed)
        check_size(states)
        return [self._decide_generic(state, seed << 16 | at) for at, state in enumerate(states)]

    def _decide_positions(
        self, schema: StateSchema, described: list[Any], rules: object, seed: int
    ) -> list[Decided]:
        # Plain lists where they will do: for one state, each numpy call costs more than its work.
        decided: list[Any] = [None] * len(described)
        game, luck = playable(self._game), np.array([seed], np.uint64)
        for places, states, seats in schema.restore(described, rules):
            asked, by_topic = game.asked(states), defaultdict(list)
            for row, seat in enumerate(seats.tolist()):
                by_topic[asked.item(row, seat)].append(row)
            own_luck = game_keys(seed, np.array(places))
            for topic, rows in by_topic.items():
                group, own_places = np.array(rows), [places[row] for row in rows]
                picks = game.picks(states, topic, group, seats[group])
                picks.origin = Origin(states, group, seats[group], own_luck)
                chances = self._bot.probabilities(picks)
                drawn = draw(chances, luck, np.zeros(len(rows), np.int64), np.array(own_places))
                trainer, version, fallback = self._bot.source(picks.topic)
                for pick, (row_chances, choice) in enumerate(
                    zip(chances.tolist(), drawn.tolist(), strict=True)
                ):
                    options = picks.options_of(pick)
                    decided[own_places[pick]] = {
                        "action": options[choice],
                        "probabilities": dict(zip(options, row_chances, strict=False)),
                        "trainer": trainer,
                        "model_version": version,
                        "fallback": fallback,
                    }
        return decided

    def _decide_generic(self, state: GenericState, seed: int) -> Decided:
        decision = state.decision.decision()
        action, made = answer(self._bot, decision, state.features, seed)
        picks = [
            Pick(
                option=menu.options[choice],
                probabilities=dict(zip(menu.options, chances, strict=True)),
            )
            for menu, chances, choice in made
        ]
        forced = decision.menu(())
        certain = dict.fromkeys(forced.options if forced else (), 1.0)
        source = self._bot.source(decision.topic)
        return Decided(
            action=plain(action),
            probabilities=picks[0]["probabilities"] if picks else certain,
            trainer=source.trainer,
            model_version=source.model_version,
            fallback=source.fallback,
            picks=picks,
        )


def _seed(given: int | None) -> int:
    try:
        return random.getrandbits(64) if given is None else operator.index(given) % 2**64
    except TypeError as error:
        raise BotsysError(f"seed: give a whole number, not {given!r}") from error


_GENERIC = TypeAdapter(GenericState)


@cache
def _adapter(schema: StateSchema, part: str) -> TypeAdapter[Any]:
    return TypeAdapter(getattr(schema, part))


def _validated(adapter: TypeAdapter[Any], value: object, field: str) -> Any:
    try:
        return adapter.validator.validate_python(value)
    except ValidationError as error:
        raise BotsysError(explain(error, field)) from error
