"""What an exported bot must know of a game, to play it by rules in JavaScript."""

from typing import Any, TypeGuard

from botsys.adapters.engines.game import EngineGame
from botsys.adapters.openspiel.game import OpenSpiel
from botsys.adapters.plain.authored import defines
from botsys.adapters.plain.game import PlainGame
from botsys.adapters.plain.lockstep import PICKS_A_TURN
from botsys.bots.catalog import trainers_of
from botsys.decisions import subsets
from botsys.engine.rules import MAX_MOVES, teams_of
from botsys.engine.spec import GameSpec
from botsys.export.encoders import described_moves, described_view
from botsys.export.portable import routes_of
from botsys.support.arrays import States

PortableGame = PlainGame[Any] | OpenSpiel


def can_be_ported(game: GameSpec) -> TypeGuard[PortableGame]:
    if isinstance(game, OpenSpiel):  # A port has only flags for actions, and the raw tensor.
        return not (game.wide or game.history)
    return isinstance(game, PlainGame)


def own_state_in(game: PortableGame, states: States) -> Any:
    """What `act` takes, for a batch of one game."""
    return states[0].state if isinstance(game, PlainGame) else states["state"][0]


def described_rules(game: PortableGame, *, looks_ahead: bool) -> dict[str, Any]:
    """The facts about the game that js/acting.js needs."""
    teams, look = teams_of(game).members, game.look_ahead
    tables = [size for size in game.players if size > 2 and not teams]
    marks = {size: game.usual_scores(size).tolist() for size in tables}
    return {
        "players": [*game.players],
        "usualPlayers": game.usual_players,
        "goal": game.plays_for,
        "teams": teams,
        "wonOrLost": {size: own for size, own in marks.items() if len(own) == 2},
        "isOpen": bool(look and look.is_open),
        "topScoreWins": bool(look and look.top_score_wins),
        "looksAhead": looks_ahead,
        "trainers": [{"routes": routes_of(each)} for each in trainers_of(game, "bot")],
        "mostMoves": MAX_MOVES,
        "mostPicks": game.most_picks or MAX_MOVES,
        **(_of_plain(game) if isinstance(game, PlainGame) else _of_openspiel(game)),
    }


def _of_plain(game: PlainGame[Any]) -> dict[str, Any]:
    encoders = map(game.move_encoders.get, range(len(game.topics)))
    # Neither an engine nor rules that use the `random` module can continue a generator that is
    # passed in, so they are seeded afresh, and the port must do the same.
    uses_globals = game.bots_reading.isolation.random
    return {
        "view": described_view(game.bots_reading.view),
        "moves": [each and described_moves(each) for each in encoders],
        "hasObserve": defines(game, "observe"),
        "reseeds": "in search" if isinstance(game, EngineGame) else uses_globals and "always",
        "picksATurn": PICKS_A_TURN,
        "subsets": {"MOST_ANSWERS": subsets.MOST_ANSWERS, "COUNTED": subsets.COUNTED.tolist()},
    }


def _of_openspiel(game: OpenSpiel) -> dict[str, Any]:
    is_constant_sum = game.spiel.utility_sum() is not None
    return {
        "actions": game.actions,
        "lowest": game.spiel.min_utility() if is_constant_sum else None,
        "hasObserve": True,
        "picksATurn": 1,
    }
