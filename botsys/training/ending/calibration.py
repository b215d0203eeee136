"""Measure the slack of each ~level:N, by playing weakened bots against the bot itself.

Each match tests the handicap that the strength curve so far predicts for some level. Games with
search are too slow to fit a curve, so it is fitted without search, and corrected by a few of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.planning import trained_bot
from botsys.bots.trained import Appraisal, TrainedBot
from botsys.bots.weakened import Weakened
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.play import play
from botsys.engine.rules import Setup
from botsys.evaluation.compare import Allowance
from botsys.evaluation.match import Match, start_match
from botsys.evaluation.seating import places_at, spread_of_tables
from botsys.models.levels import TOP_LEVEL, Handicap, Level
from botsys.models.levels_file import Dial, TableLevels, write_levels
from botsys.models.registry import ModelSet
from botsys.support.arrays import Floats
from botsys.support.workers import Workers, in_process
from botsys.training.ending.strength_curve import STEPS, StrengthCurve, Trial, lapses

QUICK, THOROUGH = Allowance(20_000, 3), Allowance(400_000, 60)
MOST_TABLES, SAMPLED_PICKS = 7, 200
AIMS = (0.5, 0.5, 0.75, 0.3, 0.9, 0.6, 0.15, 0.4, 0.8, 0.05, 0.7, 0.25, 0.55, 0.85, 0.4, 0.2)
"""The target strength (level / 100) of each match that fits a curve, in turn."""
SEARCH_AIMS = (0.45, 0.65, 0.4, 0.7)
"""`AIMS` for the matches with search. Nearer 0 or 1, a game says little about the curve."""
FEWEST_GAMES = 4
"""The fewest games in a match. A small allowance gets fewer matches, and not smaller ones."""
FEWEST_SECONDS = 0.3
"""The same limit on a match's time."""


def measure_levels(
    game: Game,
    setups: Sequence[Setup],
    bot: TrainedBot,
    allowance: Allowance,
    workers: Workers = in_process,
) -> Dial:
    """Measure every level's handicap at each of `setups`, of which the first is the usual table."""
    usual, quick = setups[0], bot.without_search
    is_policy = type(quick) is TrainedBot
    # A large table gets fewer games: its win shares are small, and so vary less.
    weights = [(1 + (setup is usual)) / max(places_at(game, setup), 2) for setup in setups]
    extras = [0.15 * sum(weights)] * (not is_policy) + [sum(weights)] * bot.searches
    shares = allowance.split([*weights, *extras])

    curves, games = dict[int, StrengthCurve](), dict[int, int]()
    for setup, share in zip(setups, shares, strict=False):
        table, size = _Table(game, setup, quick, workers), setup.players
        nearest = min(curves, key=lambda other: abs(other - size), default=None)
        curves[size], games[size] = table.measure(share, curves[nearest] if nearest else None)

    policy_tables = []
    if not is_policy:
        policy = _Table(game, usual, TrainedBot(bot.trainers, bot.models), workers)
        policy_tables.append(_levels(usual.players, *policy.measure(next(shares))))
    if bot.searches:
        unsearched = curves[usual.players]
        table, share = _Table(game, usual, bot, workers), next(shares).for_search()
        searched, _ = table.refine(unsearched.with_search, SEARCH_AIMS, share)
        added = np.exp(searched.log_losses) - np.exp(unsearched.log_losses)
        for size, own in curves.items():
            curves[size] = replace(own, log_losses=np.log(np.exp(own.log_losses) + added))
    tables = [_levels(size, curves[size], games[size]) for size in curves]
    return Dial(tables=tables, policy_tables=policy_tables)


def level_snapshot(game: Game, models: ModelSet, allowance: Allowance) -> None:
    """Measure the levels of a set that no run has just published."""
    only = models.only_players
    setups = spread_of_tables(game, game.setup(only), [only] if only else game.players, MOST_TABLES)
    bot = trained_bot(game, trainers_of(game), models, None)
    write_levels(models.folder, measure_levels(game, setups, bot, allowance))


def _levels(players: int, curve: StrengthCurve, games: int) -> TableLevels:
    steps = curve.steps_for(np.arange(TOP_LEVEL) / TOP_LEVEL)
    return TableLevels(
        players=players,
        games=games,
        slacks=[float(f"{slack:.3g}") for slack in curve.slacks(steps)],
        lapses=[lapse for lapse in lapses(steps).round(3).tolist() if lapse],
        habit=curve.habit,
    )


def _score_strength(
    own: Floats, worst: Floats, best: Floats, matches: int
) -> tuple[float, float] | None:
    """The strength of the scores `own`, from `worst` (0) to `best` (1), and one game's variance."""
    span = best.mean() - worst.mean()
    if span <= 0 or len(best) < 2:
        return None
    # Every match reuses `worst` and `best`, so their sampling error never averages out.
    noise = (best.var() + worst.var()) / 2 * (1 + matches * len(own) / len(best) / 2)
    return float(np.clip((own.mean() - worst.mean()) / span, -1, 2)), float(noise / span**2)


class _Appraiser(Bot):
    """Plays as a trained bot does, and keeps its appraisals."""

    takes_dominant = True

    def __init__(self, bot: TrainedBot) -> None:
        self.bot, self.appraisals = bot, list[Appraisal]()

    def probabilities(self, picks: Picks) -> Floats:
        self.appraisals.append(self.bot.appraise(picks))
        return self.appraisals[-1].chances

    def takes_whole_answers(self, topic: Topic) -> bool:
        return self.bot.takes_whole_answers(topic)


@dataclass(frozen=True)
class _Table:
    """One bot at one table, against which its weakened copies are measured."""

    game: Game
    setup: Setup
    bot: TrainedBot
    workers: Workers

    def measure(
        self, allowance: Allowance, like: StrengthCurve | None = None
    ) -> tuple[StrengthCurve, int]:
        """The strength curve, and the games it took. `like`, from another table, is the prior."""
        places = places_at(self.game, self.setup) if self.game.plays_for == "win" else None
        habit = self.game.bad_habit if type(self.bot) is TrainedBot else None
        # Keep the habit only if, at this table, it does no better than the worst-looking option.
        if habit:
            trial, allowance = allowance.share(0.04), allowance.share(0.92)
            own, worst = (self._weakened(Handicap(-1, 1, each)) for each in (habit, None))
            if self._play(own, trial, 0).mean() > self._play(worst, trial, 0).mean():
                habit = None
        guess = like or StrengthCurve.guessed(self._sample(), places)
        prior, doubts = replace(guess, places=places, habit=habit), (0.4, 0.5) if like else (1, 0.7)
        return self.refine(partial(prior.fitted, *doubts), AIMS, allowance)

    def refine(
        self,
        fit: Callable[[Sequence[Trial]], StrengthCurve],
        aims: Sequence[float],
        allowance: Allowance,
    ) -> tuple[StrengthCurve, int]:
        """The curve after a match at each of these strengths, and the games that those took."""
        aims, curve = aims[: max(allowance.games // FEWEST_GAMES, 1)], fit([])
        if allowance.seconds is not None:
            aims = aims[: max(round(allowance.seconds / FEWEST_SECONDS), 2)]
        ends = [] if curve.places else [len(aims) / 6] * 2
        shares = allowance.split([*ends, *[1] * len(aims)])
        marks = [self._play(bot, next(shares), 0) for bot in (RandomBot(), self.bot) if ends]
        trials = list[Trial]()
        for number, (aim, share) in enumerate(zip(aims, shares, strict=True)):
            if share.seconds == 0:
                break
            step = int(np.abs(STEPS - curve.steps_for(np.array(aim))).argmin())
            own = self._play(self._weakened(curve.handicap(step)), share, number)
            if not marks:
                trials.append(Trial(step, len(own), float(own.mean()), None))
            elif found := _score_strength(own, marks[0], marks[1], len(aims)):
                trials.append(Trial(step, len(own), *found))
            curve = fit(trials)
        return curve, sum(trial.games for trial in trials)

    def _weakened(self, handicap: Handicap) -> Weakened:
        by_size = {self.setup.players: handicap}
        return Weakened(self.game, self.bot, Level(by_size, by_size, {}))

    def _play(self, rival: Bot, allowance: Allowance, number: int) -> Floats:
        """The rival's result in each game: its score, or its win share divided by an even share."""
        places = places_at(self.game, self.setup)
        place = number % places  # A short match may not get round all the seats.
        lineup = [rival if each == place else self.bot for each in range(places)]
        match = Match(
            self.game, self.setup, lineup, ("levels", number), self.workers, may_open=False
        )
        match.play(allowance.games + -allowance.games % places, allowance.deadline())
        outcome = match.outcome()
        if outcome.goal == "score":
            return outcome.scores[:, place]
        return outcome.shares[:, place] / outcome.even_share

    def _sample(self) -> list[Appraisal]:
        appraiser = _Appraiser(self.bot)
        lineup = [appraiser] * places_at(self.game, self.setup)
        for size in 1, 2, 4, 8, 16, 32:
            batch, _ = start_match(
                self.game, self.setup, lineup, "levels", np.arange(size, 2 * size)
            )
            play(replace(batch, most_picks=min(batch.most_picks or SAMPLED_PICKS, SAMPLED_PICKS)))
            if sum(len(each.gaps) for each in appraiser.appraisals) >= SAMPLED_PICKS:
                break
        return appraiser.appraisals
