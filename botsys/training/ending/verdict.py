"""Say plainly how good a run's published bot is, and what to try next."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from botsys.bots.planning import MctsBot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.play import play, random_games
from botsys.engine.rules import Setup
from botsys.evaluation.compare import Allowance, Comparison, Standing, compare
from botsys.evaluation.match import start_match
from botsys.evaluation.seating import places_at
from botsys.evaluation.wording import counted, figure, openings_in_words, with_interval
from botsys.models.registry import generation_of
from botsys.support.workers import Workers, in_process

MOST_TABLES, MOST_GAMES = 4, 4000
FIRST_LOOK = 400
"""Games before a match may first stop. Fewer may show who is stronger, but not by how much."""
RANDOM_GAMES = 256
OUTCLASSED = 0.98
"""A rival against which the bot has this win share is no measure of it."""
SIMULATIONS = (10, 30, 100, 300, 1000)
"""The strengths of ~mcts to choose from, as a rival for a game that has no rule bots."""
MCTS_GAMES = 40
"""~mcts gets the most simulations that leave time for this many games."""
_VERBS: dict[Standing, str] = {
    "weaker": "loses to",
    "unclear": "cannot be told from",
    "stronger": "beats",
}


class Measurement(BaseModel):
    players: int | None = None
    """None in the verdicts of earlier releases."""
    yardstick: str
    standing: Standing
    games: int
    result: float
    """The bot's win share or mean score, whichever the game is played for."""
    result_ci95: tuple[float, float]


class Verdict(Measurement):
    """Its own figures are those of the table at which the bot stood worst.

    If it outclassed the rival at every table, they are those of `gain`.
    """

    version: str
    tables: list[Measurement] = []
    gain: Measurement | None = None
    """The bot's result against an earlier snapshot of the run, both without search."""
    beats_random: bool
    text: str


class _Duel(NamedTuple):
    players: int
    rival: str
    comparison: Comparison

    @property
    def is_one_sided(self) -> bool:
        is_sure = self.comparison.standing == "stronger"
        return is_sure and bool(self.comparison.outcome.win_rates[0] >= OUTCLASSED)

    def rank(self) -> tuple[int, float]:
        return [*_VERBS].index(self.comparison.standing), self.comparison.lead.mean

    def measurement(self) -> Measurement:
        outcome = self.comparison.outcome
        return Measurement(
            players=self.players,
            yardstick=self.rival,
            standing=self.comparison.standing,
            games=outcome.games,
            result=outcome.result().mean,
            result_ci95=outcome.result().interval,
        )

    def in_words(self, name: str, how: str = "") -> str:
        outcome, verb = self.comparison.outcome, _VERBS[self.comparison.standing]
        own, games = with_interval(outcome.goal, outcome.result()), counted(outcome.games, "game")
        if outcome.goal == "score" and outcome.games == 1:  # Its spread is not known.
            own = figure("score", outcome.result().mean)
        figures = f"it wins {own} of {games}, where {outcome.even_share:.1%} is even"
        if outcome.goal == "score":
            theirs = figure("score", float(outcome.mean_scores[1:].mean()), outcome.result())
            figures = f"its mean score is {own} over {games}, and ~{self.rival}'s {theirs}"
        return f"~{name} {verb} ~{self.rival}{how}: {figures}."


def rivals_of(roster: Roster) -> dict[str, Bot]:
    """The baselines that the game names, or else its author's rule bots."""
    game = roster.game
    if game.baselines is not Game.baselines:
        return {name: roster.get(name) for name in game.baselines}
    return roster.authors_bots()


def give_verdict(
    game: Game,
    setups: Sequence[Setup],
    bot: TrainedBot,
    rivals: Mapping[str, Bot],
    earlier: TrainedBot | None,
    allowance: Allowance,
    workers: Workers = in_process,
    name: str = "bot",
) -> Verdict:
    """The first of `setups` is the usual table. With no `rivals`, it meets ~mcts or ~random."""
    usual, quick = setups[0], bot.without_search
    per_table = allowance.share(0.5 / len(setups))
    rivals = rivals or default_rival(game, usual, per_table, workers)
    screened = rivals if len(rivals) > 1 or bot.searches else {}
    weights = [*[0.4 / len(rivals)] * len(screened), 1] * len(setups)
    shares = allowance.split([0.4 * len(setups)] * bool(earlier) + weights)

    def duel(setup: Setup, own: Bot, rival: str, other: Bot, first_look: int = FIRST_LOOK) -> _Duel:
        share = next(shares).for_search() if own.searches or other.searches else next(shares)
        share, seed = replace(share, games=min(share.games, MOST_GAMES)), ("verdict", first_look)
        found = compare(game, setup, own, other, share, seed, workers, first_look=first_look)
        return _Duel(setup.players, rival, found)

    gain = None
    if earlier:
        snapshot = f"{name}@{generation_of(str(earlier.models.version))}"
        gain = duel(usual, quick, snapshot, earlier.without_search)
    duels, lines = list[_Duel](), list[str]()
    for setup in setups:
        # On other dice than the match itself, or the choice of rival would bias its result.
        trials = [duel(setup, quick, *rival, FIRST_LOOK // 2) for rival in screened.items()]
        closest = min(trials, key=lambda each: each.comparison.lead.mean, default=None)
        rival = closest.rival if closest else next(iter(rivals))
        duels.append(duel(setup, bot, rival, rivals[rival]))
        where = f" with {setup.players} players" * (len(setups) > 1)
        lines.append(duels[-1].in_words(name, where + ", with its search" * bot.searches))
        if closest and bot.searches:  # The match without search had far more games.
            lines.append(f"  Without search, {closest.in_words(name)}")

    telling = [each for each in duels if not each.is_one_sided]
    worst = min(telling or duels, key=_Duel.rank)
    met_random = worst.rival == "random" and worst.comparison.outcome.games >= RANDOM_GAMES
    beats_random = any(each.comparison.standing == "stronger" for each in duels) or (
        not met_random and _beats_random(game, usual, quick, workers)
    )
    if not telling:
        lines.append("A rival that loses nearly every game is no measure of strength.")
    if gain:
        lines += [
            gain.in_words(name, ", its earlier self" + ", both without search" * bot.searches)
        ]
    outcomes = (each.comparison.outcome for each in (*duels, gain) if each)
    notes = dict.fromkeys(openings_in_words(each.opening, each.distinct) for each in outcomes)
    lines += [note for note in notes if note]
    lines += _advice(game, worst, gain, beats_random, has_rules=worst.rival in game.strategies)
    return Verdict(
        **dict((gain if gain and not telling else worst).measurement()),
        version=str(bot.models.version),
        tables=[each.measurement() for each in duels],
        gain=gain.measurement() if gain else None,
        beats_random=beats_random,
        text="\n".join(lines),
    )


def _beats_random(game: Game, setup: Setup, bot: Bot, workers: Workers) -> bool:
    """Whether the bot clearly beats ~random. It is untimed, as a cut match could fail any bot."""
    found = compare(game, setup, bot, RandomBot(), Allowance(RANDOM_GAMES), "verdict", workers)
    return found.standing == "stronger"


def default_rival(
    game: Game, setup: Setup, allowance: Allowance, workers: Workers
) -> dict[str, Bot]:
    if not game.look_ahead:
        return {"random": RandomBot()}
    most = float(allowance.for_search().games)
    if allowance.seconds is not None:
        lineup = [MctsBot(game, SIMULATIONS[0])] * places_at(game, setup)
        batch, _ = start_match(game, setup, lineup, "verdict", np.arange(1))
        started = time.perf_counter()
        play(replace(batch, most_picks=2))
        simulation = (time.perf_counter() - started) / 2 / SIMULATIONS[0]
        # Rollouts shorten as a game goes on, and not every move is the rival's.
        game_cost = simulation * random_games(game, setup)[1] / 3
        most = allowance.seconds * workers.count / (MCTS_GAMES * game_cost)
        if most < SIMULATIONS[0] / 4:  # A handful of games would use up the time, and say nothing.
            return {"random": RandomBot()}
    simulations = max(each for each in SIMULATIONS if each <= max(most, SIMULATIONS[0]))
    return {f"mcts:{simulations}": MctsBot(game, simulations)}


def _advice(
    game: Game, worst: _Duel, gain: _Duel | None, beats_random: bool, has_rules: bool
) -> Iterator[str]:
    standing, longer = worst.comparison.standing, "`--resume --minutes 10`"
    if not beats_random:
        yield "It has shown no gain over random play, and may have learned nothing."
    elif gain and gain.comparison.standing == "stronger":
        yield f"It was still improving, so more time should help: {longer}."
    elif gain and gain.comparison.outcome.games < FIRST_LOOK:
        yield f"Those games are too few to say whether more time ({longer}) would help."
    elif gain:
        yield f"It shows no clear gain since then, so more time ({longer}) may add little."
    if standing == "stronger":
        if worst.rival == "random" or worst.is_one_sided:
            yield "A strong rule bot in `strategies` would be a better yardstick."
        return
    is_open = bool(game.look_ahead and game.look_ahead.is_open)
    advice = {
        "check that `observe` gives all that a good player would look at, and that `score` "
        "pays for it": not beats_random,
        "let it look ahead, with `perfect_information` or `resample`": not game.look_ahead,
        "`botsys evaluate --analyze`, for the positions in which it and a rule bot differ "
        "most; then give `observe` what the rule bot goes by": has_rules,
        "`botsys exploitability`: where moves are sealed, the best play may only break even": (
            standing == "unclear" and not is_open
        ),
        "`botsys evaluate` with more games, which narrows the interval": standing == "unclear",
        f"train for longer, with {longer}": not gain,
    }
    if tips := [f"- {text}" for text, applies in advice.items() if applies]:
        yield from ("What to try:", *tips)
