"""Play random games, and choose from them the algorithm and the model families for a run."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.lookahead import CHANCE, OVER, Lookahead
from botsys.engine.play import Answers, play
from botsys.engine.rules import Setup, final_scores, teams_of
from botsys.evaluation.match import start_match
from botsys.evaluation.seating import places_at
from botsys.learning.features import FEW_STATES, are_few, winsorized
from botsys.models.model import Family
from botsys.models.valuation import Valuation
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

AlgorithmName = Literal["ppo", "td", "hedge"]

SURVEYED_PICKS = 4000
"""About how many picks the random games that a plan is made from have in all."""
SAMPLED_PICKS = 200
"""About how many of those picks are kept for inspection."""
BOOTSTRAP_PICKS = 20_000
"""About how many picks are played to measure the scalings and patterns of new models."""
LONGEST_TABULAR = 20
"""The most picks in an average game for which a table of every view is considered."""
WIDEST_TRIED = 40
"""With more options than this in an average pick, trying them all would leave too few games."""
BOARD_SHARE = 0.8
"""A policy learns by patterns only if the board makes up this share of the features."""
LARGEST_PATTERNED = 700
"""The most squares × options for such a policy, since every pattern has weights for each option."""


class Plan(BaseModel):
    """How a run learns its game. It is made once, and kept in the checkpoint."""

    algorithm: AlgorithmName
    value_family: Family
    policy_family: Family = "mlp"
    """The family of the policy that learns from every match. The published one may have another."""
    valuation: Valuation
    game_length: float
    """The mean number of picks in a random game, counting every seat."""
    breadth: float
    """Options in a pick, on average."""
    option_features: float = 0
    """The numbers that describe an option, on average."""
    has_secrets: bool
    """Whether anything may be hidden from a rival. If not, there is no need to be unpredictable."""
    is_mixed: bool
    """Whether good play is likely to be mixed, as in poker. A search would make it predictable."""


@dataclass
class _Sample:
    """What some random games showed."""

    game_length: float
    final_scores: Floats
    running_scores: Floats | None
    """Scores from games in progress. None if the rules give useful scores only at the end."""
    picks: list[Picks]
    positions: list[Any]
    """Copies of some positions, if bots may look ahead."""


def make_plan(
    game: Game, setup: Setup, algorithm: AlgorithmName | None, family: Family | None
) -> Plan:
    """`algorithm` and `family` are those that were asked for, if any."""
    sample, look = _sample(game, setup), game.look_ahead
    is_open = look is not None and look.is_open
    has_secrets = places_at(game, setup) > 1 and not is_open
    has_few_views = _has_few_views(game, setup, sample)
    is_tabular = (
        has_few_views and setup.players > 1 and not is_open and _suits_hedge(game, setup, sample)
    )
    has_afterstates = is_open and all(map(_ends_its_decision, sample.picks))
    is_exact = has_afterstates and look is not None and _is_exact(look, sample.positions)
    breadths = np.concatenate([[], *(picks.legal.sum(axis=1) for picks in sample.picks)])
    breadth = float(breadths.mean()) if len(breadths) else 1.0

    if algorithm == "td" and not has_afterstates:
        raise BotsysError("--algorithm td needs perfect information, and decisions of one pick")
    if algorithm == "hedge" and not is_tabular:
        raise BotsysError("--algorithm hedge needs a short game with secrets and few views")
    if algorithm is None and is_tabular and family != "mlp":
        algorithm = "hedge"
    elif algorithm is None:
        algorithm = "td" if is_exact and breadth <= WIDEST_TRIED else "ppo"

    valuation = _valuation(game, sample)
    if algorithm == "td" and look:
        is_duel = game.players[-1] == 2 and valuation.goal == "win"
        has_chance = not is_exact or CHANCE in _afterstates(look, sample.positions, 0).movers
        can_minimax = (is_duel or game.players[-1] == 1) and not has_chance
        search: Literal["minimax", "none"] = "minimax" if can_minimax else "none"
        valuation = replace(valuation, picks_moves=True, is_duel=is_duel, search=search)
    totals = sample.final_scores.sum(axis=1)
    is_for_stakes = valuation.goal == "score" and np.ptp(totals) < 1e-6 * np.ptp(
        sample.final_scores
    )
    may_place = family != "mlp" and (look is None or algorithm == "td")
    is_placing = may_place and _fills_a_board(game, setup, sample, breadth)
    has_patterns = has_few_views or is_placing or bool(game.board_layouts and algorithm == "td")
    return Plan(
        algorithm=algorithm,
        value_family=family or ("logistic" if has_patterns else "mlp"),
        policy_family="logistic" if is_placing else "mlp",
        valuation=valuation,
        game_length=sample.game_length,
        breadth=breadth,
        option_features=_option_features(sample.picks),
        has_secrets=has_secrets,
        is_mixed=bool(has_secrets and (is_tabular or is_for_stakes)),
    )


def _play(
    game: Game, setup: Setup, bot: Bot, games: int, watch: Callable[[Answers], None]
) -> Floats:
    batch, _ = start_match(game, setup, [bot] * setup.players, "survey", np.arange(games))
    return final_scores(game, play(batch, watch))


def _count_picks(game: Game, setup: Setup, bot: Bot, games: int) -> int:
    counts = list[int]()
    _play(game, setup, bot, games, lambda answers: counts.append(len(answers.picks)))
    return sum(counts)


def _sample(game: Game, setup: Setup) -> _Sample:
    length = max(_count_picks(game, setup, RandomBot(), 3) / 3, 1)
    games, lots = int(np.clip(SURVEYED_PICKS / length, 8, 400)), np.random.default_rng(0)
    look, counts = game.look_ahead, list[int]()
    picks, positions, so_far = list[Picks](), list[Any](), list[Floats]()

    def keep(answers: Answers) -> None:
        counts.append(len(answers.picks))
        which = np.flatnonzero(lots.random(counts[-1]) < SAMPLED_PICKS / (games * length))
        if len(which):
            picks.append(replace(answers.picks.take(which), origin=None))
            so_far.append(_scores_so_far(game, answers.states[answers.rows[which]], setup))
            if look:
                positions.extend(look.positions(game.copy(answers.states, answers.rows[which])))

    final = _play(game, setup, RandomBot(), games, keep)
    running = np.concatenate([np.empty((0, setup.players)), *so_far])
    is_running = len(running) and np.isfinite(running).all() and np.ptp(running)
    return _Sample(
        max(sum(counts) / games, 1), final, running if is_running else None, picks, positions
    )


def _scores_so_far(game: Game, states: Any, setup: Setup) -> Floats:
    try:
        return game.scores(states)
    except Exception:  # `score` need not work before the end, and may fail in any way.
        return np.full((1, setup.players), np.nan)


def _valuation(game: Game, sample: _Sample) -> Valuation:
    final, so_far, teams = sample.final_scores, sample.running_scores, teams_of(game)
    if game.plays_for == "score":
        usual = winsorized(teams.pooled(final).ravel())
        centre = float(usual.mean() - (0 if so_far is None else winsorized(so_far.ravel()).mean()))
        return Valuation(
            "score", centre, float(usual.std()) or 1.0, so_far is not None, teams=teams
        )
    sizes = np.abs(teams.margins(final))
    has_margins = len(np.unique(final)) > 3 and sizes.any()
    margin = float(np.quantile(sizes[sizes > 0], 0.7)) if has_margins else 0.0
    return Valuation("win", unit=margin, running=so_far is not None, teams=teams)


def _option_features(sampled: list[Picks]) -> float:
    widths = [0 if each.candidates is None else each.candidates.shape[2] for each in sampled]
    return float(np.average(widths, weights=[*map(len, sampled)])) if sampled else 0


def _ends_its_decision(picks: Picks) -> bool:
    """Whether one pick completes the decision. Only then do its options have afterstates."""
    if picks.topic.kind == "integer":  # A wide range is offered in parts, such as "1 to 9".
        return not any(" to " in name for names in picks.options for name in names)
    return picks.topic.kind not in ("subset", "assignment")


def _afterstates(look: Lookahead[Any], positions: list[Any], key: int) -> Any:
    rng = random.Random(key)
    copies = [look.determinize(position, look.mover(position), rng) for position in positions]
    return look.afterstates(copies, [rng.getrandbits(60) for _ in copies])


def _is_exact(look: Lookahead[Any], positions: list[Any]) -> bool:
    """Whether luck changes nothing that the mover sees of its options' afterstates."""

    def seen(key: int) -> list[Any]:
        afterstates = _afterstates(look, positions, key)
        live = np.flatnonzero(afterstates.movers != OVER).tolist()
        own = [afterstates.positions[at] for at in live], afterstates.seats[live].tolist()
        return [live, *map(look.scores, afterstates.positions), live and look.views(*own).tolist()]

    return bool(positions) and seen(0) == seen(1)


def _fills_a_board(game: Game, setup: Setup, sample: _Sample, breadth: float) -> bool:
    """Whether rivals put a few kinds of piece on a small board that starts empty, and see no more.

    Lines of pieces then decide, which patterns learn in far fewer games than a network does.
    """
    if len(game.board_layouts) != 1 or setup.players == 1 or not sample.picks:
        return False
    board, openings = game.board_layouts[0], list[Floats]()
    _play(game, setup, RandomBot(), 1, lambda answers: openings.append(answers.picks.state))
    seen = np.concatenate([*openings, *(each.state for each in sample.picks)])
    planes = seen[:, board.first : board.first + board.size].reshape(len(seen), board.planes, -1)
    squares = planes.swapaxes(1, 2)
    return (
        board.size >= BOARD_SHARE * len(game.features)
        and squares.shape[1] * breadth <= LARGEST_PATTERNED
        and len(np.unique(squares[0], axis=0)) == 1
        and len(np.unique(squares.reshape(-1, board.planes), axis=0)) <= FEW_STATES
    )


def _has_few_views(game: Game, setup: Setup, sample: _Sample) -> bool:
    """Whether random play meets nearly every view that there is."""
    if sample.game_length > LONGEST_TABULAR:
        return False
    views, games = list[Floats](), int(BOOTSTRAP_PICKS / sample.game_length)
    _play(game, setup, RandomBot(), games, lambda answers: views.append(answers.picks.state))
    return bool(views) and are_few(np.concatenate(views))


@dataclass(eq=False)
class _Stubborn(Bot):
    place: int
    """The index, among the legal options, of the one that this bot always takes."""

    def probabilities(self, picks: Picks) -> Floats:
        chances = np.zeros((len(picks), picks.legal.shape[1]))
        for own, legal in zip(chances, np.broadcast_to(picks.legal, chances.shape), strict=True):
            own[np.flatnonzero(legal)[self.place]] = 1
        return chances


def _suits_hedge(game: Game, setup: Setup, sample: _Sample) -> bool:
    """Whether options have only names, and always taking the first or the last cannot stall a game.

    A table cannot tell stalling for ever from stalling once. Sealed moves that are played again on
    a tie do not count as stalling, since the game goes on whichever option is repeated.
    """
    first, last = (_count_picks(game, setup, _Stubborn(place), 1) for place in (0, -1))
    can_stall = min(first, last) <= LONGEST_TABULAR and max(first, last) > 5 * LONGEST_TABULAR
    return not can_stall and all(picks.candidates is None for picks in sample.picks)
