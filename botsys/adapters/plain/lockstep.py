"""Rules for one state at a time, wrapped so that a batch of games advances in lockstep."""

import random
from collections.abc import Sequence
from contextlib import suppress
from math import isfinite, nan
from typing import Any

import numpy as np

from botsys.adapters.plain.authored import State, asked_in, defines, may_look_ahead, state_after
from botsys.adapters.plain.encoded import EncodedRules
from botsys.adapters.plain.position import LazyRandom, OwnRandom, Position, seats_in
from botsys.decisions.choice import Choice
from botsys.decisions.kinds import Chosen, Subset
from botsys.decisions.picks import Menu, Picks
from botsys.decisions.subsets import WholeSubset, in_form_of
from botsys.decisions.wording import answer_in_words
from botsys.engine.play import endless
from botsys.engine.rules import MAX_MOVES, NOT_ASKED, Picker, Setup, teams_of, unsound
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.errors import BotsysError

PICKS_A_TURN = 2**20


class LockstepRules(EncodedRules[State]):
    batch_size = 128
    is_quick_to_play_out = False

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        isolation, positions = self.bots_reading.isolation, []
        for key, own in zip(keys.tolist(), loadouts.tolist(), strict=True):
            rng = OwnRandom(key)
            positions.append(Position(self.deal(own, rng), setup.players, isolation))
            self._advance(positions[-1], rng)
        return np.fromiter(positions, object)

    def asked(self, states: States) -> Ints:
        asked = np.full((len(states), states[0].players), NOT_ASKED)
        asked[np.arange(len(states)), [p.seat for p in states]] = [p.topic for p in states]
        return asked

    def picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        return self.picks_at(states[rows].tolist(), topic)

    def bare_picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        menus = [Menu(position.menu.options) for position in states[rows]]
        return Picks.of(states[rows[0]].decision.topic, np.empty((len(rows), 0)), menus)

    def moves(self, states: States) -> Ints:
        # Numbered by turn, so later luck does not depend on how many picks a decision took.
        return np.array([p.turn * PICKS_A_TURN + len(p.chosen) for p in states], np.int64)

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rng = LazyRandom()
        for position, own, key in zip(states, choices.tolist(), luck.tolist(), strict=True):
            if position.menu:
                rng.key = key
                self.take_pick(position, own[position.seat], rng)

    def over(self, states: States) -> Bools:
        return np.array([position.menu is None for position in states], np.bool_)

    def is_mid_decision(self, states: States) -> Bools:
        return np.array([bool(p.menu and p.chosen) for p in states], np.bool_)

    def decisions_made(self, states: States) -> Ints:
        return np.array([position.turn for position in states], np.int64)

    def scores(self, states: States) -> Floats:
        return np.array([*map(self.scores_at, states)], np.float64)

    def win_shares(self, states: States) -> Floats:
        shares = super().win_shares(states)
        if defines(self, "winners"):
            for row, position in enumerate(states):
                if not position.menu and (seats := self.winners(position.state)) is not None:
                    shares[row] = teams_of(self).side_shares(seats_in(seats, position.players))
        return shares

    @property
    def can_be_copied(self) -> bool:  # type: ignore[override]
        return may_look_ahead(self) or defines(self, "clone")

    def copy(self, states: States, rows: Ints) -> States:
        copies = (self.with_state(each, self.clone(each.state)) for each in states[rows])
        return np.fromiter(copies, object, len(rows))

    def offer_whole_answers(self, states: States, rows: Ints) -> list[tuple[WholeSubset, Chosen]]:
        for position in states[rows]:
            if isinstance(position.decision, Subset):
                position.decision = WholeSubset.of(position.decision, position.chosen)
                position.menu = position.decision.menu(position.chosen)
        return [(position.decision, position.chosen) for position in states[rows]]

    def action_for(self, state: State, pick: Picker, players: int | None = None) -> Any:
        (position,) = states = self.batch_of(state, players)
        if position.decision is None:
            raise BotsysError("the game is over in this state, so there is nothing to decide")
        while position.menu:
            chosen = (*position.chosen, pick(states, position.seat))
            position.chosen, position.menu = position.decision.next_pick(chosen)
        return position.decision.action(position.chosen)

    def batch_of(self, state: State, players: int | None = None) -> States:
        """A batch of one game, in this very state."""
        isolation = self.bots_reading.isolation
        position = Position(state, players or self._count_seats(state), isolation)
        self._ask(position)
        return np.fromiter([position], object)

    def scores_at(self, position: Position) -> Sequence[float]:
        """Each seat's score. If `score` fails in an unfinished game, all seats get 0."""
        try:
            scores = [self.score(position.state, seat) for seat in range(position.players)]
        except Exception as error:
            if not position.menu or isinstance(error, BotsysError):
                raise
            scores = [nan]
        with suppress(TypeError):
            if isfinite(sum(scores)):
                return scores
        if not position.menu:
            raise unsound(scores)
        return [0] * position.players

    def take_pick(self, position: Position, option: int, rng: random.Random) -> None:
        position.chosen, position.menu = position.decision.next_pick((*position.chosen, option))
        if not position.menu:
            self._apply(position, rng)
            self._advance(position, rng)

    def with_state(self, p: Position, state: State) -> Position:
        """The same point of the same decision, in a copy of the position's state."""
        decision = p.decision
        is_choice = isinstance(decision, Choice)
        if p.menu and (not decision.suits_copies if is_choice else p.menu.rows is not None):
            # Asked again, so that an action hands back the copy's own cards, not the original's.
            if not (asked := self.decision(state)):
                raise BotsysError(
                    "a copy of a game in progress is over; `clone` must copy all of it"
                )
            decision = in_form_of(decision, asked[1])
        progress = p.chosen, p.menu, p.planner, p.plan
        return Position(state, p.players, p.isolation, p.turn, p.seat, p.topic, decision, *progress)

    def _apply(self, position: Position, rng: random.Random) -> None:
        if position.story is not None:
            position.story.append(told(position, position.chosen))
        action, state = position.decision.action(position.chosen), position.state
        position.state = state_after("apply", self.apply(state, action, rng), state)
        position.turn += 1
        position.planner = None

    def _advance(self, position: Position, rng: random.Random) -> None:
        """Go on to the next decision that offers a choice."""
        last = position.turn + MAX_MOVES
        while self._ask(position):
            if position.menu:
                return
            if position.turn > last:
                raise endless(self)
            self._apply(position, rng)
        position.topic = NOT_ASKED

    def _ask(self, position: Position) -> bool:
        """Begin the state's decision, or return False if the game is over."""
        if not (asked := asked_in(self, position.state, position.players)):
            return False
        position.seat, position.decision = asked
        position.chosen, position.menu = position.decision.next_pick(())
        if position.menu:
            position.topic = self.topic_of(position.decision, position.menu)
        return True

    def _count_seats(self, state: State) -> int:
        """Guess a state's player count: the first seat for which the rules raise a LookupError."""
        for players in self.players if len(self.players) > 1 else ():
            try:
                self.observe(state, players)
                with suppress(TypeError, KeyError):  # Scores may not exist until the end.
                    self.score(state, players)
            except LookupError:
                return players
        asked = self.decision(state)
        return max(self.usual_players, asked[0] + 1 if asked else 0)


def told(position: Position, chosen: Chosen) -> tuple[int, str]:
    """An entry of a position's `story`."""
    decision = position.decision
    return position.seat, f"({decision.name}): {answer_in_words(decision, chosen)}"
