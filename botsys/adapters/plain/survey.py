"""Play a game's rules at random, to sample the views and the decisions that they give."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp
from typing import Any

from botsys.adapters.plain.authored import AuthoredRules, asked_in, may_look_ahead, state_after
from botsys.decisions.choice import Choice
from botsys.decisions.kinds import Chosen, Decision, MultipleChoice
from botsys.decisions.picks import Topic
from botsys.encoder.data import plain
from botsys.encoder.fitting import Sample
from botsys.encoder.pointers import Offer
from botsys.encoder.seats import Probe
from botsys.support.authors import EngineError
from botsys.support.errors import TooLargeError
from botsys.support.hangs import HangError, ending_hangs

FEWEST_GAMES, MOST_GAMES, LONGEST_GAME = 24, 400, 1500
"""LONGEST_GAME is in decisions. A longer game is cut off, since sampling needs no result."""
OVERRUN = 4
"""To reach the number of games asked for, a survey may take this many times the picks."""
OPTIONS_A_PICK = 50
"""For the survey's budget, this many options cost as much time as one more pick."""
KEPT_VALUES, FEWEST_VIEWS, MOST_VIEWS, MOST_PROBES = 250_000, 200, 1200, 300
HABIT = 2.0
"""In every second game, options get random biases with this standard deviation in log-odds.
Players who always buy the same card reach positions that uniform play never does."""


@dataclass
class Met:
    """What was seen of the decisions of one topic."""

    widths: dict[str, int] = field(default_factory=dict)
    """How many features its candidates, items or slots have."""
    options: set[str] = field(default_factory=set)
    moves: dict[tuple[str, int], Sample] = field(default_factory=dict)
    """A sample of each move offered, keyed by the move's name and the game's number."""
    offers: list[Offer] = field(default_factory=list)


class Survey:
    """Samples views and decisions from random play. It is seeded, and so repeatable."""

    def __init__(self, rules: AuthoredRules[Any], sizes: Sequence[int]) -> None:
        """`sizes` are the player counts, which successive games cycle through."""
        self._rules, self._sizes, self._rng = rules, sizes, random.Random(0)
        self._games = self._picks = 0
        self._share = 1.0
        self.views, self.probes = list[Sample](), list[Probe]()
        self.met = defaultdict[Topic, Met](Met)

    def play(self, picks: int, games: int) -> None:
        """Play until the survey has this many picks and games in all, or reaches a limit."""
        with ending_hangs() as is_unwatched:
            try:
                self._play(picks, games)
            except HangError:
                # A command, which has its own hang guard, fails at once. A server goes on with the
                # samples so far, since its tables may never meet the hang.
                if not (is_unwatched and self.views):
                    raise
                self._games = MOST_GAMES

    def _play(self, picks: int, games: int) -> None:
        while self._games < MOST_GAMES and (
            self._picks < picks or (self._games < games and self._picks < OVERRUN * picks)
        ):
            before, players = self._picks, self._sizes[self._games % len(self._sizes)]
            try:
                self._play_one(players, before + OVERRUN * picks)
            except Exception as error:  # `check-game`, or the play that meets it, reports it.
                if not self.views or isinstance(error, TooLargeError | HangError | EngineError):
                    raise
            self._games, self._picks = self._games + 1, max(self._picks, before + 1)
            self._thin()

    def _play_one(self, players: int, last: int) -> None:
        rules, rng, spread = self._rules, self._rng, HABIT * (self._games % 2)
        habits = defaultdict[str, float](lambda: rng.gauss(0, spread))
        state = rules.deal([{}] * players, random.Random(rng.getrandbits(64)))
        for _ in range(LONGEST_GAME):
            asked = asked_in(rules, state, players)
            seat = asked[0] if asked else 0
            is_open = bool(asked and asked[1].next_pick(())[1])
            is_kept = (is_open and rng.random() < self._share) or not self.views
            view = Sample(self._seen(state, seat), self._games, seat, players) if is_kept else None
            self.views += [view] if view else []
            if asked and is_open:
                self._note(asked[1], view)
            if not asked or self._picks > last:
                return
            is_probed = view and len(self.probes) < MOST_PROBES
            others = self._seen_if_given(state, (seat + 1) % players) if is_probed else None
            action = asked[1].action(self._choose(asked[1], habits))
            luck = random.Random(rng.getrandbits(64))
            state = state_after("apply", rules.apply(state, action, luck), state)
            if view and is_probed:
                after = self._seen_if_given(state, seat)
                self.probes.append(Probe(seat, players, view.value, after, others))
                # Bots that look ahead are shown what a move leads to, as its mover sees that.
                if after is not None and may_look_ahead(rules) and rules.decision(state):
                    self.views.append(view.of(after))

    def _seen(self, state: Any, seat: int) -> Any:
        return plain(self._rules.observe(state, seat), typed=True)

    def _seen_if_given(self, state: Any, seat: int) -> Any:
        try:
            return self._seen(state, seat)
        except EngineError:
            raise
        except Exception:  # `observe` need only work for the seat that decides.
            return None

    def _note(self, decision: Decision, view: Sample | None) -> None:
        met = self.met[decision.topic]
        if isinstance(decision, MultipleChoice):
            met.options.update(decision.options)
        if isinstance(decision, Choice):
            for move in decision.as_data:
                met.moves[move.name, self._games] = Sample(move, self._games, 0, 1)
            met.offers += [Offer(view, decision.as_data)] if view else []
        for name in "candidates", "items", "slots":
            if candidates := getattr(decision, name, ()):
                met.widths[name] = len(candidates[0].features)

    def _choose(self, decision: Decision, habits: defaultdict[str, float]) -> Chosen:
        chosen, menu = decision.next_pick(())
        self._picks += not menu
        while menu:
            names = [*menu.options]
            self._picks += 1 + len(names) // OPTIONS_A_PICK
            order = sorted(range(len(names)), key=names.__getitem__)
            likes = [sum(habits[word] for word in names[at].split()[:2]) for at in order]
            (option,) = self._rng.choices(order, [*map(exp, likes)])
            chosen, menu = decision.next_pick((*chosen, option))
        return chosen

    def _thin(self) -> None:
        """Keep an even sample of all the games, of a size that is quick to fit."""
        size = len(repr(self.views[-1].value)) / 4
        while len(self.views) > min(max(KEPT_VALUES / size, FEWEST_VIEWS), MOST_VIEWS):
            self.views = self._rng.sample(self.views, len(self.views) // 2)
            self.views.sort(key=lambda view: view.game)
            self._share /= 2
            for met in self.met.values():
                met.offers = met.offers[:: 1 + (len(met.offers) > FEWEST_VIEWS)]
