"""Run one table's game: take people's moves, ask the bots and draw the luck.

The rules are the game's own. This only waits for people, and tells what happened as events.
"""

import logging
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial

from pydantic import ValidationError

from botsys.decisions.described import indexed, plain
from botsys.decisions.kinds import Chosen, Decision
from botsys.decisions.wording import answer_in_words
from botsys.engine.bot import Bot
from botsys.engine.deadline import give_way, within
from botsys.engine.luck import derive_seed
from botsys.engine.presenter import Json
from botsys.engine.rules import MAX_MOVES, teams_of
from botsys.engine.telling import listening
from botsys.evaluation.wording import numbered
from botsys.server.http.errors import RULES_FAILED
from botsys.server.scheduler import BusyError
from botsys.server.tables.bots import TableBots
from botsys.server.tables.errors import ConflictError, RulesError, StoreError
from botsys.server.tables.hints import hint_for
from botsys.server.tables.history import keep, question, restore
from botsys.server.tables.result import note_result
from botsys.server.tables.saved import LONGEST_THOUGHT, Change, History
from botsys.server.tables.schemas import Hint, Move, Own
from botsys.support.arrays import States
from botsys.support.errors import BotsysError

SECONDS_TO_SHOW, LONGEST_SHOW = 0.8, 10
"""A turn's clock is delayed so that the page can show the events since the last turn.

The delay is SECONDS_TO_SHOW for each event, up to LONGEST_SHOW seconds.
"""

_luck = partial(secrets.randbits, 64)

logger = logging.getLogger(__name__)


@contextmanager
def _running_rules() -> Iterator[None]:
    """What the rules or a bot raise may quote a hidden card, so only the log gets it."""
    try:
        yield
    except (ConflictError, BusyError, StoreError):
        raise
    except Exception as error:
        logger.exception("A game's rules failed at a table")
        raise RulesError(RULES_FAILED) from error


class Dealer:
    def __init__(self, change: Change, bots: TableBots) -> None:
        self.change, self.saved, self.table, self.bots = change, change.saved, change.table, bots
        self.game = bots.roster.game
        self.presenter = self.game.presenter

    @cached_property
    def states(self) -> States:
        return restore(self.game, self.saved)

    def deal(self) -> list[str]:
        """Deal a new game for the current seats. Returns the lines that the rules narrated."""
        seats = enumerate(self.table.seats)
        loadouts = [dict(self.bots.at(n).loadout) if seat.bot else {} for n, seat in seats]
        try:
            history = History(key=secrets.randbits(64), loadouts=loadouts)
        except ValidationError as error:
            raise BotsysError("at a table, a bot's loadout must be plain JSON") from error
        with _running_rules():
            with listening() as news:
                self.states = self.presenter.start(self.table.setup, history.key, history.loadouts)
            self.saved.history, self.table.state = history, self.presenter.state(self.states)
        keep(self.game, history, self.states)
        teams = teams_of(self.game)
        self.table.teams = teams.at(len(loadouts)) if teams.members else None
        return news

    @_running_rules()
    def begin(self) -> None:
        news = self.deal()
        self.table.status = "playing"
        if views := self.views(self.saved.token_hashes):
            self.change.tell("dealt", [], views)
        for line in news:
            self.change.tell("told", [], text=line)
        self.play_on()

    @_running_rules()
    def check(self) -> None:
        """Raises RulesError if the game, or one of its bots, is no longer what the table had."""
        restore(self.game, self.saved)
        self.bots.company()

    @_running_rules()
    def views(self, seats: Iterable[int]) -> dict[int, Own]:
        names = self._names()
        views = {seat: self.presenter.view(self.states, seat, names) for seat in seats}
        return {seat: Own(view=view) for seat, view in views.items() if view}

    def move(self, seat: int, move: Move) -> None:
        table = self.table
        if move in self.saved.moves.get(seat, ()):
            return
        if table.status == "waiting":
            raise ConflictError("the table is still waiting for its players")
        if table.status == "finished":
            raise ConflictError("the game is over")
        if move.turn < table.turn:
            raise ConflictError("the game has moved on since you were asked")
        if move.turn > table.turn:
            raise ConflictError("that move has not been asked for yet")
        decision = self._decision(seat)
        chosen = indexed(decision).choices_for(move.action)
        self.saved.note_move(seat, move)
        self.change.tell("called", [seat], {seat: self._seal(seat, decision, chosen)})
        self.play_on()

    @_running_rules()
    def time_out(self) -> None:
        late, option = {}, self.presenter.late_option
        for seat in [*self.table.waiting_for]:
            decision = self._decision(seat)
            if option:
                chosen = decision.choices_for(option)
            else:
                chosen = self._ask(self.bots.roster.get("instant"), seat)
            action = plain(indexed(decision).action(chosen))
            self.saved.note_move(seat, Move(turn=self.table.turn, action=action))
            late[seat] = self._seal(seat, decision, chosen)
        self.change.tell("timed-out", [*late], late)
        self.play_on()

    @_running_rules()
    def play_on(self, searches: int = 0) -> None:
        """Play until a person must move, or to the end.

        At most `searches` steps may involve a bot's search. At the next, the table is `thinking`.
        """
        table = self.table
        if table.status != "playing" or table.waiting_for:
            return
        states = self.states  # Restore first, since `restore` checks `table.thinking`.
        table.deadline, table.thinking = None, []
        for _ in range(MAX_MOVES):
            give_way()
            if self.presenter.is_over(states):
                self._finish()
                break
            asked = self.presenter.decisions(states)
            left = [seat for seat in asked if seat not in self.saved.sealed]
            if people := {seat: asked[seat] for seat in left if not table.seats[seat].bot}:
                self._open_turn(people)
                break
            if slow := [seat for seat in left if self.bots.at(seat).searches]:
                if not searches:
                    table.thinking = slow
                    self.change.tell("thinking", slow)
                    break
                searches -= 1
            self._step(left)
        else:
            raise RulesError(f"a game of {table.game} is not over after {MAX_MOVES:,} moves")
        keep(self.game, self.saved.history, states)

    @_running_rules()
    def hint(self, seat: int) -> Hint:
        """~bot's best move for the seat. Asking again in the same turn gives the same hint."""
        self._decision(seat)
        bot, key = self.bots.roster.get("bot"), self._private_key("hint", seat)
        with within(1000 * LONGEST_THOUGHT):
            return hint_for(self.presenter, bot, self.states, seat, key, self.table.turn)

    def coach(self, seat: int) -> Json:
        """The game's advice for the seat. Asking again in the same turn gives the same advice."""
        self._decision(seat)
        key = self._private_key("coach", seat)
        advice = self.presenter.coach(self.bots.company(), self.states, seat, key)
        return {"turn": self.table.turn, **advice}

    @_running_rules()
    def _decision(self, seat: int) -> Decision:
        if seat not in self.table.waiting_for:
            raise ConflictError("you have no move to make just now")
        return self.presenter.decision(self.states, seat)

    def _private_key(self, purpose: str, seat: int) -> int:
        """A seed for this turn, derived from the seat's token so that rivals cannot know it."""
        return derive_seed(purpose, self.saved.token_hashes[seat], self.table.id, self.table.turn)

    def _seal(self, seat: int, decision: Decision, chosen: Chosen) -> Own:
        self.saved.sealed[seat] = chosen
        self.table.waiting_for.remove(seat)
        return Own(answer=answer_in_words(decision, chosen))

    def _ask(self, bot: Bot, seat: int) -> Chosen:
        with within(1000 * LONGEST_THOUGHT):
            return self.presenter.ask(bot, self.states, seat, secrets.randbits(64)).chosen

    def _step(self, bots: list[int]) -> None:
        """Ask the `bots` seats, and play all answers. Luck is drawn only now, so none can leak."""
        answers = self.saved.sealed | {seat: self._ask(self.bots.at(seat), seat) for seat in bots}
        said = {
            seat: own.answer for seat, own in self.saved.own.items() if seat in self.saved.sealed
        }
        key, self.saved.sealed = _luck(), {}
        self.saved.history.steps.append((answers, key))
        story = [*self.presenter.play(self.states, answers, key, self._names())]
        for happening in story:
            self.table.state = happening.state
            people = [*self.saved.token_hashes, *self.table.reopened]
            own = self.views(people) if happening is story[-1] else {}
            if happening is story[0] and happening.type == "moved":
                # The public text may hide the move from its mover too.
                for seat, answer in said.items():
                    own.setdefault(seat, Own()).answer = answer
            self.change.tell(happening.type, happening.seats, own, **happening.details)
        self.saved.unshown += len(story)

    def _open_turn(self, people: dict[int, Decision]) -> None:
        table = self.table
        table.turn, table.waiting_for = table.turn + 1, [*people]
        if table.turn_seconds:
            showing = min(SECONDS_TO_SHOW * self.saved.unshown, LONGEST_SHOW)
            table.deadline = time.time() + showing + table.turn_seconds
        self.saved.unshown = 0
        own = {seat: Own(decision=self._question(seat, each)) for seat, each in people.items()}
        self.change.tell("asked", [*people], own, deadline=table.deadline)

    def _question(self, seat: int, decision: Decision) -> Json:
        """The decision as JSON, with the action for each square that only one option uses."""
        squares = self.presenter.squares(self.states, seat)
        taps = [
            {"square": square, "action": plain(indexed(decision).action((option,)))}
            for option, square in enumerate(squares)
            if square and squares.count(square) == 1
        ]
        return question(decision) | ({"squares": taps} if taps else {})

    def _finish(self) -> None:
        table = self.table
        table.status, table.reopened = "finished", []
        note_result(table, self.game, self.states)
        self.change.tell("finished", table.winners, scores=table.scores)

    def _names(self) -> list[str]:
        return numbered([seat.name or "" for seat in self.table.seats])
