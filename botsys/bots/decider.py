"""From a described state to an action: what the decide routes do, without the HTTP."""

import operator
import random
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from math import inf
from typing import Annotated, Any, NotRequired

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from botsys.bots.requests import Encoded, Whole, checked_rules, checked_state
from botsys.bots.roster import Roster
from botsys.decisions.described import check_size, plain
from botsys.decisions.picks import Origin
from botsys.engine.answer import Answer, act, answer
from botsys.engine.deadline import give_way, within
from botsys.engine.game import playable
from botsys.engine.luck import draw
from botsys.engine.request import StateSchema
from botsys.support.authors import AuthorError, placing_errors
from botsys.support.errors import BotsysError, TooLargeError

MOST_STATES, MOST_SEARCHED = 10_000, 100
GRACE_SECONDS = 0.1
"""How long a batch may run past its deadline, if its bot has no search to cut short."""


class Pick(TypedDict):
    option: str
    probabilities: dict[str, float]


class Decided(TypedDict):
    action: Annotated[Any, Field(description="As the decision takes it")]
    probabilities: Annotated[dict[str, float], Field(description="What the action was drawn from")]
    trainer: Annotated[str | None, Field(description="Null if no model was asked")]
    model_version: str | None
    fallback: Annotated[bool, Field(description="A random move, for want of a trainer or model")]
    looked_ahead: Annotated[bool, Field(description="Whether moves were tried out by the rules")]
    picks: NotRequired[Annotated[list[Pick], Field(description="Not for BANK or Pig")]]
    cut_short: NotRequired[
        Annotated[bool, Field(description="For a whole state: whether the deadline ended a search")]
    ]


class Decider:
    """A named bot that answers states, one at a time or many at once."""

    def __init__(self, roster: Roster, name: str) -> None:
        self._game, self._trainers, self._bot = roster.spec, roster.trainers, roster.get(name)
        self._schema = roster.spec.state_schema
        self.is_quick = self._schema is not None and not self._bot.slow
        """Whether one state is sure to take only microseconds."""

    @placing_errors
    def act(
        self,
        state: Any,
        seed: int | None = None,
        *,
        num_players: int | None = None,
        deadline_ms: float | None = None,
    ) -> Any:
        """Choose an action, in the form that the game's `apply` takes. `state` is not changed.

        BANK and Pig take the state that `decide` takes. The same seed draws the same action,
        unless a deadline cuts a search short.
        """
        if self._schema:
            return self.decide(state, seed=seed)["action"]
        game = playable(self._game)
        players = None if num_players is None else game.setup(num_players).players
        with within(deadline_ms):
            return act(self._bot, game, state, _seed(seed), players).action

    @placing_errors
    def decide(
        self,
        state: Mapping[str, Any],
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
        *,
        deadline_ms: float | None = None,
    ) -> Decided:
        """Choose an action, and report the probabilities and the model behind it.

        The same seed draws the same action, unless a deadline cuts a search short.
        """
        with _NO_DEADLINE if deadline_ms is None else within(deadline_ms):
            checked = checked_state(self._game, self._trainers, state, "state")
            return self._decide([checked], rules, seed)[0]

    @placing_errors
    def decide_batch(
        self,
        states: Sequence[Mapping[str, Any]],
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
        *,
        deadline_ms: float | None = None,
    ) -> list[Decided]:
        """A deadline is for all the states together. A batch that cannot meet it is refused."""
        if len(states) > MOST_STATES:
            raise TooLargeError(f"states: {len(states):,} is more than {MOST_STATES:,}")
        with within(deadline_ms):
            checked = [
                checked_state(self._game, self._trainers, state, f"states.{at}")
                for at, state in enumerate(states)
            ]
            return self._decide(checked, rules, seed)

    def _decide(self, states: list[Any], rules: object, seed: int | None) -> list[Decided]:
        seed, rules = _seed(seed), checked_rules(self._game, rules)
        if self._schema:
            return self._decide_positions(self._schema, states, rules, seed)
        generic = [state.described for state in states if isinstance(state, Encoded)]
        if self._bot.searches and len(states) - len(generic) > MOST_SEARCHED:
            raise TooLargeError(
                f"states: a bot that searches takes at most {MOST_SEARCHED} whole ones"
            )
        check_size(generic)
        decided: list[Decided] = []
        with within(None) as deadline:
            # A batch with search is never given up: past the deadline, each search stops after its
            # first step.
            is_searched = self._bot.searches and len(generic) < len(states) <= MOST_SEARCHED
            give_up_at = inf if is_searched else deadline.at + GRACE_SECONDS
            for at, state in enumerate(states):
                give_way()
                if at and time.monotonic() > give_up_at:
                    raise BotsysError(
                        f"deadline_ms: only {at:,} of {len(states):,} states could be answered "
                        "in time; send fewer at once, or allow longer"
                    )
                decide = self._decide_whole if isinstance(state, Whole) else self._decide_generic
                decided.append(decide(state, seed << 16 | at))
        return decided

    def _decide_positions(
        self, schema: StateSchema, described: list[Any], rules: object, seed: int
    ) -> list[Decided]:
        # Plain lists where they will do: for one state, each numpy call costs more than its work.
        decided: list[Any] = [None] * len(described)
        game, luck = playable(self._game), np.array([seed] * len(described), np.uint64)
        for places, states, seats in schema.restore(described, rules):
            asked, by_topic = game.asked(states), defaultdict(list)
            for row, seat in enumerate(seats.tolist()):
                by_topic[asked.item(row, seat)].append(row)
            for topic, rows in by_topic.items():
                own_places = [places[row] for row in rows]
                group, streams = np.array(rows), np.array(own_places)
                own_seats = seats if len(by_topic) == 1 else seats[group]
                picks = game.picks(states, topic, group, own_seats)
                picks.origin = Origin(states, group, own_seats, luck)
                chances = self._bot.probabilities(picks)
                drawn = draw(chances, luck, group, streams)
                trainer, version, fallback, looked_ahead = self._bot.source_in_play(picks.topic)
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
                        "looked_ahead": looked_ahead,
                    }
        return decided

    def _decide_generic(self, state: Any, seed: int) -> Decided:
        _, features, decision = state
        made, forced = answer(self._bot, decision, features, seed), decision.menu(())
        return _decided(plain(made.action), made, forced.options if forced else ())

    def _decide_whole(self, whole: Any, seed: int) -> Decided:
        own, game = self._game.own_state, playable(self._game)
        assert own
        try:
            state = own.restore(whole.value)
        except AuthorError:
            raise
        except (BotsysError, ValueError) as error:  # The documented way to refuse a position.
            raise BotsysError(f"{whole.field}: {error}") from error
        except (TypeError, LookupError) as error:
            raise BotsysError(f"{whole.field}: {type(error).__name__}: {error}") from error

        @placing_errors
        def decide() -> Decided:
            with within(None) as deadline:
                made = act(self._bot, game, state, seed)
            decided = _decided(own.as_json(state, made.action), made, ())
            decided["cut_short"] = not deadline.was_met
            return decided

        try:
            return decide()
        except AuthorError as error:
            raise AuthorError(f"{whole.field}: {error}") from error.__cause__
        except (BotsysError, TypeError, ValueError, LookupError) as error:
            # The rules failed on a state that they could not have made: the request's fault.
            raise BotsysError(f"{whole.field}: {error}") from error


def _decided(action: Any, made: Answer, forced: Sequence[str]) -> Decided:
    picks = [
        Pick(
            option=menu.options[choice], probabilities=dict(zip(menu.options, chances, strict=True))
        )
        for menu, chances, choice in made.picks
    ]
    return Decided(
        action=action,
        probabilities=picks[0]["probabilities"] if picks else dict.fromkeys(forced, 1.0),
        trainer=made.source.trainer,
        model_version=made.source.model_version,
        fallback=made.source.fallback,
        looked_ahead=made.source.looked_ahead,
        picks=picks,
    )


def _seed(given: int | None) -> int:
    try:
        return _unseeded.getrandbits(64) if given is None else operator.index(given) % 2**64
    except TypeError as error:
        raise BotsysError(f"seed: give a whole number, not {given!r}") from error


_NO_DEADLINE = nullcontext()
_unseeded = random.SystemRandom()
