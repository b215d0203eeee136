"""Play a game at random, to find out how it can be learned and what its moves cost."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from botsys.decisions.picks import Origin, Picks
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.lookahead import CHANCE, OVER, Lookahead
from botsys.engine.play import Answers, play
from botsys.engine.rules import Setup, final_scores, teams_of
from botsys.engine.teams import Teams
from botsys.evaluation.match import places_at, start_match
from botsys.learning.features import are_few, tamed
from botsys.models.valuation import Search, Valuation
from botsys.search.results import result_columns
from botsys.support.arrays import Floats
from botsys.training.effort import microseconds

MOVES, SAMPLED, TIMED_GAMES = 4000, 300, 3
BOOTSTRAP_PICKS = 20_000
"""Of the random games that new models take their inputs from."""
LONGEST_TABULAR = 20
OFTEN = 0.3
"""The share of picks in which options must differ in their gains, to be worth trying first."""
PICK_COST, FEATURE_COST = 20, 0.025
"""Microseconds of the framework's own, for each pick and for each number that it handles."""
USUAL_BREADTH, OPTION_COST = 20, 2
"""That covers a pick of this many options. Each one more costs so many microseconds."""


@dataclass(frozen=True)
class Survey:
    length: float
    """Picks in a game, of all seats."""
    breadth: float
    """Options in a pick."""
    valuation: Valuation
    by_value: bool
    """Whether to take the option whose result has the best value. If not, a policy decides."""
    with_results: bool
    """Whether that policy should see what each option does to the scores."""
    has_secrets: bool
    """Whether anything may be hidden from a rival. If not, there is no need to be unpredictable."""
    is_tabular: bool
    """Whether other seats have secrets, and views are so few that each gets its own weights."""
    is_mixed: bool
    """Whether good play is likely to be mixed, as in poker. A search would make it predictable."""
    pick_cost: float
    """In microseconds, for a pick of the learner's with its look-ahead."""
    rollout_cost: float
    """For a move of a random rollout."""
    rule_costs: Mapping[str, float]
    """For a pick of each rule bot's."""


def survey(game: Game, setup: Setup, rules: Mapping[str, Bot]) -> Survey:
    moves, _ = _play(game, setup, RandomBot(), TIMED_GAMES)
    games = int(np.clip(MOVES * TIMED_GAMES / max(moves, 1), 8, 400))
    sample, lots = list[Picks](), random.Random(0)
    share = SAMPLED * TIMED_GAMES / max(moves * games, 1)

    def keep(answers: Answers) -> None:
        which = np.flatnonzero([lots.random() < share for _ in answers.rows])
        if len(which):
            picks, rows = answers.picks.take(which), np.arange(len(which))
            states = game.copy(answers.states, answers.rows[which])
            luck = np.array([lots.getrandbits(63) for _ in rows], np.uint64)
            sample.append(replace(picks, origin=Origin(states, rows, answers.seats[which], luck)))

    moves, final = _play(game, setup, RandomBot(), games, keep)
    count = max(sum(map(len, sample)), 1)
    breadth = sum(np.broadcast_to(p.legal.sum(axis=1), len(p)).sum() for p in sample) / count
    valuation = _valuation(game, final, _scores_so_far(game, sample))
    look, width = game.look_ahead, FEATURE_COST * len(game.features)
    framework = PICK_COST + width + OPTION_COST * max(breadth - USUAL_BREADTH, 0)

    def pick_cost(bot: Bot) -> float:
        work = partial(_play, game, setup, bot, TIMED_GAMES)
        return framework + microseconds(work) / max(work()[0], 1)

    length, is_open = max(moves / games, 1), look is not None and look.is_open
    has_secrets = places_at(game, setup) > 1 and not is_open
    is_tabular = setup.players > 1 and not is_open and _has_few_views(game, setup, length, sample)
    totals = final.sum(axis=1)
    is_for_stakes = valuation.goal == "score" and np.ptp(totals) < 1e-6 * np.ptp(final)
    plain = Survey(
        length=length,
        breadth=float(breadth),
        valuation=valuation,
        by_value=False,
        with_results=False,
        has_secrets=has_secrets,
        is_tabular=is_tabular,
        is_mixed=has_secrets and (is_tabular or is_for_stakes),
        pick_cost=pick_cost(RandomBot()),
        rollout_cost=0,
        rule_costs={name: pick_cost(bot) for name, bot in rules.items()},
    )
    if not look or not sample:
        return plain
    positions = [each for p in sample if p.origin for each in look.positions(p.origin.states)]
    looking = _looking_ahead(plain, look, game.players[-1], sample, positions)
    return _with_costs(looking, look, positions, width)


def _looking_ahead(
    plain: Survey, look: Lookahead[Any], players: int, sample: list[Picks], positions: list[Any]
) -> Survey:
    draws = [_luck_draws(look, position) for position in positions]
    # One throw of the dice cannot say what a gamble is worth, unless every option meets it alike.
    has_gambles = any(len(each) > 1 for each in draws)
    by_value = look.is_open and not has_gambles and all(map(_ends_its_decision, sample))
    could_see_gains = plain.valuation.running and not (by_value or plain.is_tabular)

    is_duel = by_value and players == 2 and plain.valuation.goal == "win"
    has_luck = CHANCE in look.results(positions, [0] * len(positions)).movers or any(
        map(any, draws)
    )
    search: Search = "rollouts" if look.is_open else "none"
    if by_value and not has_luck and (players == 1 or is_duel):
        search = "minimax"
    return replace(
        plain,
        valuation=replace(plain.valuation, is_duel=is_duel, search=search),
        by_value=by_value,
        with_results=could_see_gains and _gains_differ(look, plain.valuation.teams, sample),
    )


def _with_costs(found: Survey, look: Lookahead[Any], positions: list[Any], width: float) -> Survey:
    """Add what looking ahead costs."""
    few = positions[:: max(len(positions) // 8, 1)]

    def look_at_results() -> None:
        results = look.results(positions, [0] * len(positions))
        live = np.flatnonzero(results.movers != OVER).tolist()
        if found.by_value and live:
            look.views([results.positions[at] for at in live], results.seats[live].tolist())
        for position in results.positions if found.valuation.running else ():
            look.scores(position)

    def roll_out() -> None:
        rng = random.Random(0)
        for position in few:
            look.rollout(look.imagine(position, look.mover(position), rng), rng)

    looking = 0.0
    if found.by_value or found.with_results:
        looking = found.breadth * (look.copy_cost + width * found.by_value)
        looking += microseconds(look_at_results) / len(positions)
    rollout_cost = look.move_cost + microseconds(roll_out) / (len(few) * found.length / 2)
    return replace(found, pick_cost=found.pick_cost + looking, rollout_cost=rollout_cost)


def _ends_its_decision(picks: Picks) -> bool:
    """If not, its options have no results yet."""
    if picks.topic.kind == "integer":  # A wide range is offered in parts, such as "1 to 9".
        return not any(" to " in name for names in picks.options for name in names)
    return picks.topic.kind not in ("subset", "assignment")


def _play(
    game: Game, setup: Setup, bot: Bot, games: int, also: Callable[[Answers], None] | None = None
) -> tuple[int, Floats]:
    """How many picks some games took, and their final scores."""
    counts = list[int]()

    def watch(answers: Answers) -> None:
        counts.append(len(answers.picks))
        if also:
            also(answers)

    batch, _ = start_match(game, setup, [bot] * setup.players, "survey", np.arange(games))
    scores = final_scores(game, play(batch, watch))
    return sum(counts), scores


def _has_few_views(game: Game, setup: Setup, length: float, sample: list[Picks]) -> bool:
    if length > LONGEST_TABULAR or any(picks.candidates is not None for picks in sample):
        return False
    if _can_be_waited_out(game, setup):
        return False
    views = list[Floats]()
    _play(
        game,
        setup,
        RandomBot(),
        int(BOOTSTRAP_PICKS / max(length, 1)),
        lambda answers: views.append(answers.picks.state),
    )
    return bool(views) and are_few(np.concatenate(views))


@dataclass(eq=False)
class _Stubborn(Bot):
    place: int
    """Of the option that it always takes, among the legal ones."""

    def probabilities(self, picks: Picks) -> Floats:
        chances = np.zeros((len(picks), picks.legal.shape[1]))
        for own, legal in zip(chances, np.broadcast_to(picks.legal, chances.shape), strict=True):
            own[np.flatnonzero(legal)[self.place]] = 1
        return chances


def _can_be_waited_out(game: Game, setup: Setup) -> bool:
    """Whether one option puts off the end for ever. A table learns no difference between that and
    putting it off once. Sealed moves that are played again on a tie go on with any option.
    """
    first, last = (_play(game, setup, _Stubborn(place), 1)[0] for place in (0, -1))
    return min(first, last) <= LONGEST_TABULAR and max(first, last) > 5 * LONGEST_TABULAR


def _scores_so_far(game: Game, sample: list[Picks]) -> Floats | None:
    """Those of games in progress, unless the rules give scores only at the end."""
    try:
        scores = np.concatenate([game.scores(p.origin.states) for p in sample if p.origin])
    except Exception:  # `score` need not work before the end, and may fail in any way.
        return None
    return scores if np.isfinite(scores).all() and np.ptp(scores) else None


def _valuation(game: Game, final: Floats, so_far: Floats | None) -> Valuation:
    running, teams = so_far is not None, teams_of(game)
    if game.plays_for == "score":
        usual = tamed(teams.pooled(final).ravel())
        centre = float(usual.mean() - (0 if so_far is None else tamed(so_far.ravel()).mean()))
        return Valuation("score", centre, float(usual.std()) or 1.0, running, teams=teams)
    sizes = np.abs(teams.margins(final))
    has_margins = len(np.unique(final)) > 3 and sizes.any()
    margin = float(np.quantile(sizes[sizes > 0], 0.7)) if has_margins else 0.0
    return Valuation("win", unit=margin, running=running, teams=teams)


def _luck_draws(look: Lookahead[Any], position: Any) -> set[bool]:
    """For the position's options, whether luck shapes the result that a bot would look at."""
    draws, rng = set(), random.Random(0)
    for option in look.options(position):
        stops_short = look.mover(look.child(position, option, 0)) == CHANCE
        copy = look.imagine(position, look.mover(position), rng)
        draws.add(not stops_short and look.advance(copy, option, 0))
    return draws


def _gains_differ(look: Lookahead[Any], teams: Teams, sample: list[Picks]) -> bool:
    differ = []
    for picks in sample:
        gains = result_columns(look, teams, picks)[:, :, 0]
        legal = np.broadcast_to(picks.legal, gains.shape)
        differ += [np.ptp(own[mask]) > 0 for own, mask in zip(gains, legal, strict=True)]
    return bool(np.mean(differ) > OFTEN)
