"""An OpenSpiel game's rules, over a batch of its states."""

from contextlib import suppress
from functools import cached_property
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from botsys.adapters.openspiel.loading import goal_of, in_full_view, library, load, tensor_of
from botsys.adapters.openspiel.lookahead import ROW, SpielLookahead, has_sound_resampler, next_seat
from botsys.adapters.openspiel.poker import poker_of
from botsys.adapters.openspiel.request import own_state
from botsys.adapters.openspiel.wide import MOST_FLAGGED, WideActions, WideLookahead
from botsys.decisions.picks import Picks, Topic
from botsys.engine.game import Game
from botsys.engine.play import random_games
from botsys.engine.rules import MAX_MOVES, Picker, Setup, teams_of
from botsys.engine.spec import Board
from botsys.engine.teams import partners_in
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.errors import BotsysError


class SpielRules(Game):
    batch_size = 512
    is_quick_to_play_out = False
    most_picks = MAX_MOVES  # OpenSpiel ends its games itself.

    def __init__(self, spec: str = "") -> None:
        self._spec, self.spiel = load(spec)
        self.name = f"openspiel:{self._spec}"
        self.rules_library = library()
        self.usual_players = self.spiel.num_players()
        self.players = range(self.usual_players, self.usual_players + 1)
        _, shape = tensor_of(self.spiel)
        is_wide = self.spiel.num_distinct_actions() > MOST_FLAGGED
        self.wide = WideActions(self.spiel) if is_wide else None
        self.actions = () if is_wide else self._action_names()
        self.topics = (Topic("move", "choice" if is_wide else "multiple-choice"),)
        self._look = (WideLookahead if is_wide else SpielLookahead)(self.spiel)
        cells = (f"tensor{list(cell)}" for cell in np.ndindex(*shape))
        self.history = self._look.history
        self.features = (*(self.history.features if self.history else cells), "seat")
        self.goal, self.own_state = goal_of(self.spiel), own_state(self.spiel)
        self.poker = poker_of(self.spiel)
        if self.usual_players > 3:
            self.teams = partners_in(self.scores(random_games(self, self.setup())[0]))
        if in_full_view(self.spiel) and len(shape) > 1 and not self.history:
            self.board_layouts = (Board(0, prod(shape[:-2]), *shape[-2:]),)

    @cached_property
    def look_ahead(self) -> SpielLookahead | None:
        return self._look if self._look.is_open or has_sound_resampler(self.spiel) else None

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        states = np.zeros(len(keys), ROW)
        games = [self.spiel.new_initial_state() for _ in keys]
        states["state"] = np.fromiter(games, object)
        states["seat"] = list(map(next_seat, games, keys.tolist()))
        return states

    def asked(self, states: States) -> Ints:
        return np.where(states["seat"][:, None] == np.arange(self.usual_players), 0, -1)

    def picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        games = states["state"][rows].tolist()
        seen = self._look.views(games, seats.tolist())
        if self.wide:
            return Picks.of(self.topics[topic], seen, [*map(self.wide.menu, games)])
        options = [game.legal_actions() for game in games]
        legal = np.zeros((len(rows), len(self.actions)), np.bool_)
        legal[
            np.arange(len(rows)).repeat([*map(len, options)]), [*chain.from_iterable(options)]
        ] = True
        return Picks(self.topics[topic], seen, (self.actions,), legal)

    def moves(self, states: States) -> Ints:
        return states["move"].copy()

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rows = np.flatnonzero(states["seat"] >= 0)
        games = states["state"][rows].tolist()
        for game, choice in zip(games, choices[rows, states["seat"][rows]].tolist(), strict=True):
            game.apply_action(self._look.action(game, choice))
        states["seat"][rows] = list(map(next_seat, games, luck[rows].tolist()))
        states["move"][rows] += 1

    def over(self, states: States) -> Bools:
        return states["seat"] < 0

    def scores(self, states: States) -> Floats:
        return np.array([game.returns() for game in states["state"]], np.float64)

    def payoffs(self, states: States) -> Floats:
        lowest, highest = self.spiel.min_utility(), self.spiel.max_utility()
        payoffs: Floats = (self.scores(states) - lowest) / (highest - lowest)
        return payoffs

    def win_shares(self, states: States) -> Floats:
        """In a constant-sum game, each seat's share of the payoffs, and not of the wins.

        Counting hands won would favour a poker bot that never folds over a perfect one.
        """
        if self.spiel.utility_sum() is None:
            return super().win_shares(states)
        return teams_of(self).shares(self.payoffs(states))

    def copy(self, states: States, rows: Ints) -> States:
        copies: States = states[rows]
        copies["state"] = np.fromiter((game.clone() for game in copies["state"]), object)
        return copies

    def action_for(self, state: Any, pick: Picker, players: int | None = None) -> int:
        if not hasattr(state, "get_game") or _identity(state.get_game()) != _identity(self.spiel):
            raise BotsysError(f"state: give a pyspiel state of {self._spec}")
        if (seat := state.current_player()) < 0:
            cause = "the game is over" if state.is_terminal() else "chance moves next"
            raise BotsysError(f"{cause} in this state, so there is nothing to decide")
        return self._look.action(state, pick(self._look.batch([state.clone()]), seat))

    def _action_names(self) -> tuple[str, ...]:
        """What the game calls each action, if it can say so without a state; or else its number."""
        numbers = range(self.spiel.num_distinct_actions())
        seats = range(self.usual_players)
        with suppress(RuntimeError):  # Some games refuse to name another seat's action.
            said = [[self.spiel.action_to_string(s, action) for s in seats] for action in numbers]
            names = tuple("/".join(dict.fromkeys(each)) for each in said)
            if len(set(names)) == len(names) and not names[0].startswith("Action("):
                return names
        return tuple(f"action {action}" for action in numbers)


def _identity(spiel: Any) -> tuple[str, dict[str, Any]]:
    """A key that is equal for two games that differ only in which defaults were spelt out."""
    return spiel.get_type().short_name, spiel.get_parameters()
