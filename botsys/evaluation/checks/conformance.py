"""Find the usual mistakes in a game by playing it at random, and name the fix for each."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from botsys.adapters.plain.diagnosis import place_of
from botsys.adapters.plain.game import PlainGame
from botsys.adapters.plain.position import Position
from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.bots.trained import route
from botsys.decisions.described import refusal_of
from botsys.decisions.kinds import Decision
from botsys.decisions.picks import Picks
from botsys.encoder.data import nan_in, plain
from botsys.engine.bot import Bot, RandomBot, uniform
from botsys.engine.game import Game
from botsys.engine.play import play
from botsys.engine.rules import final_scores
from botsys.engine.spec import GameSpec
from botsys.evaluation.checks.goals import check_goal
from botsys.evaluation.checks.repeatability import (
    REPLAYED_GAMES,
    check_copies,
    check_elsewhere,
    check_repeats,
)
from botsys.evaluation.checks.secrecy import check_secrecy
from botsys.evaluation.match import sample_games
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process

GAMES = 200

logger = logging.getLogger(__name__)


def check_game(game: GameSpec, workers: Workers = in_process) -> Iterator[str]:
    """Yield the name of each check as it passes. The first fault raises BotsysError."""
    if not isinstance(game, Game):
        trainers_of(game)
        yield "its decisions are declared soundly; the rules are its own engine's to check"
        return
    inspector = _Inspector(game)
    _check_ending(game, inspector, GAMES)
    yield "games end, with legal moves and sound features and scores"
    check_goal(game)
    yield "the goal and the teams fit the scores"
    inspector.check_trainers()
    yield "every decision has a trainer that fits it"
    usual = check_repeats(game)
    yield "a seed repeats a game"
    if game.can_be_copied:
        check_copies(game, usual)
        yield "copies are whole, and share nothing"
    if (look := game.look_ahead) and not look.is_open:
        check_secrecy(game, look, 2 * GAMES)
        yield "`resample` keeps what a seat is told, so that gives no secret away"
    check_elsewhere(game, usual, workers)
    yield "a worker plays the same games"
    _check_named_bots(game)
    yield "the named bots can be seated"


def check_quickly(game: Game) -> None:
    """The short check before training. Goal and secrecy faults raise; others only warn."""
    check_goal(game)
    if (look := game.look_ahead) and not look.is_open:
        check_secrecy(game, look, 2 * REPLAYED_GAMES)
    try:
        inspector = _Inspector(game)
        _check_ending(game, inspector, REPLAYED_GAMES)
        inspector.check_routing()
        usual = check_repeats(game)
        if game.can_be_copied:
            check_copies(game, usual)
    except BotsysError as error:
        logger.warning("check-game would refuse this game: %s", error)


class _Inspector(RandomBot):
    """A random bot that checks each pick's features, options and trainer before it answers."""

    reads_features = True

    def __init__(self, game: Game) -> None:
        self.game = game
        self.trainers = [t for t in trainers_of(game, "bot") if t.model_set == "bot"]
        self.untrained: set[str] = set()
        self.unservable: set[str] = set()
        self.options: dict[Trainer, set[str]] = defaultdict(set)

    def probabilities(self, picks: Picks) -> Floats:
        name, features = picks.topic.name, self.game.features
        if picks.state.shape[1:] != (len(features),):
            raise BotsysError(f"{name!r} must have a number for each name in `features`")
        if not (sound := _sound(picks.state).all(axis=0)).all():
            raise BotsysError(f"the feature {features[sound.argmin()]!r} {_UNSOUND}")
        if picks.candidates is not None and not _sound(picks.candidates).all():
            raise BotsysError(f"a feature of a candidate of {name!r} {_UNSOUND}")
        if not picks.legal.any(axis=1).all():
            raise BotsysError(f"{name!r} can have no legal move; add a pass, or do not ask then")
        if any(len(set(options)) < len(options) for options in picks.options):
            raise BotsysError(f"two options of {name!r} have the same name; tell them apart")
        if picks.origin and isinstance(
            position := picks.origin.states[picks.origin.rows[0]], Position
        ):
            self._check_size(position.decision)
            self._check_view(position)
        if trainer := route(self.trainers, picks.topic):
            self._check_fit(trainer, picks)
        elif not picks.topic.dominant:
            self.untrained.add(f"{name!r} ({picks.topic.kind})")
        return uniform(picks)

    def check_routing(self) -> None:
        if self.untrained:
            raise BotsysError(
                f"no trainer applies to {', '.join(sorted(self.untrained))}, so bots would answer "
                "at random; subclass the base trainer of that kind, and list it in `trainers`"
            )

    def check_trainers(self) -> None:
        self.check_routing()
        names = [trainer.name for trainer in self.trainers]
        defaults = {make(self.game).name for make in self.game.default_trainers}
        for trainer in self.trainers:
            if names.count(trainer.name) > 1:
                raise BotsysError(f"two trainers are called {trainer.name}; each needs its own log")
            if trainer not in self.options:
                logger.warning("%s was never asked in %d random games", trainer.name, GAMES)
            elif trainer.name in defaults:
                continue
            # One option may go without weights of its own: the others are weighed against it.
            elif len(unknown := sorted(self.options[trainer] - set(trainer.layout.columns))) > 1:
                raise BotsysError(
                    f"{trainer.name} cannot tell {unknown[0]!r} from {unknown[1]!r}; "
                    "list them in its `options`"
                )

    def _check_size(self, decision: Decision) -> None:
        if decision.name not in self.unservable and (fault := refusal_of(decision)):
            self.unservable.add(decision.name)
            logger.warning("Only `act` can answer %r, and no request: %s", decision.name, fault)

    def _check_view(self, position: Position) -> None:
        """Refuse a NaN in the view. The encoder reads it as 0, but it is nearly always a bug."""
        assert isinstance(self.game, PlainGame)
        if path := nan_in(plain(self.game.observe(position.state, position.seat))):
            raise BotsysError(
                f"{place_of(self.game, 'observe')}: the field {path.lstrip('.')!r} is NaN; "
                "give it a number, or None"
            )

    def _check_fit(self, trainer: Trainer, picks: Picks) -> None:
        layout = trainer.layout
        if picks.candidates is not None:
            trainer.check_columns(picks.topic, picks.candidates.shape[2])
        self.options[trainer].update(*(picks.options if picks.candidates is None else ()))
        regions, terms = trainer.expand(picks.state)
        if terms.shape != (len(picks), len(layout.terms)) or not _sound(terms).all():
            raise BotsysError(
                f"{trainer.name}.expand must give a finite number for each of `terms`"
            )
        if not np.isin(regions, np.arange(len(layout.regions))).all():
            raise BotsysError(f"{trainer.name}.expand must give an index into `regions`")


_UNSOUND = "is NaN, infinite or beyond ±1e18; give it an ordinary number in every state"


def _sound(numbers: Floats) -> Any:
    return np.abs(numbers) <= 1e18


def _check_ending(game: Game, inspector: _Inspector, usual: int) -> None:
    play(sample_games(game, [0], inspector))
    sizes = {game.players[0]: REPLAYED_GAMES, game.players[-1]: REPLAYED_GAMES}
    for players, games in (sizes | {game.usual_players: usual}).items():
        final = play(sample_games(game, range(games), inspector, players))
        if final_scores(game, final).shape != (games, players):
            raise BotsysError("a final score is missing; give every seat a number")
        if game.plays_for == "win" and not (np.abs(game.payoffs(final) - 0.5) <= 0.5 + 1e-9).all():
            raise BotsysError('a payoff lies outside 0 to 1; scale it, or set `goal = "score"`')


def _check_named_bots(game: Game) -> None:
    roster = Roster(game)
    bots = {f"~{name}": bot for name, bot in roster.quick_rule_bots().items()}
    for name, definition in roster.definitions.items():
        # Its models may not be trained yet, so a random bot tries its loadout.
        if definition.loadout:
            bearer = bots[f"the loadout of ~{name}"] = RandomBot()
            bearer.loadout = definition.loadout

    @placing_errors
    def try_out(bot: Bot) -> None:
        play(sample_games(game, range(REPLAYED_GAMES), bot))

    for name, bot in bots.items():
        try:
            try_out(bot)
        except BotsysError as error:
            raise BotsysError(f"with {name}: {error}") from error
