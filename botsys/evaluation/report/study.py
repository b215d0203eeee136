"""What a report measures, beyond the match that it is about."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.play import Transition, play
from botsys.engine.rules import Setup
from botsys.evaluation.disagreements import Disagreements, disagreements
from botsys.evaluation.heatmaps import Heatmap, heatmaps
from botsys.evaluation.match import play_match, start_match
from botsys.evaluation.metrics import Metrics, read_metrics
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.seating import against
from botsys.models.model import Model
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers

MOST_GAMES = 4000
"""The most games in each of the further matches that a report plays."""


@dataclass(frozen=True)
class Study:
    """A finished match. The bot under study is the first of its lineup."""

    roster: Roster
    setup: Setup
    lineup: Mapping[str, Bot]
    opponents: Mapping[str, Bot]
    """Each distinct opponent in the lineup, once."""
    outcome: Outcome
    seed: int
    workers: Workers

    @property
    def name(self) -> str:
        return next(iter(self.lineup))

    @property
    def bot(self) -> Bot:
        return self.lineup[self.name]

    @property
    def games(self) -> int:
        return min(self.outcome.games, MOST_GAMES)

    def by_opponent(self) -> dict[str, dict[str, Outcome]]:
        """Outcomes by player, then by opponent. The players are the bot and each quick rule bot."""
        baselines = {f"~{name}": bot for name, bot in self.roster.quick_rule_bots().items()}
        return {
            name: {
                opponent: self._play(bot, rival)
                for opponent, rival in {**self.opponents, **baselines}.items()
            }
            for name, bot in {self.name: self.bot, **baselines}.items()
        }

    def _play(self, bot: Bot, rival: Bot) -> Outcome:
        lineup = against(self.roster.game, self.setup, bot, rival)
        return play_match(self.roster.game, self.setup, lineup, self.games, self.seed, self.workers)

    def disagreements(self) -> dict[str, Disagreements]:
        """Where the bot disagrees with each quick rule bot except ~random."""
        game, rules = self.roster.game, self.roster.quick_rule_bots()
        return {
            f"~{name}": disagreements(game, self.setup, self.bot, rule, self.seed)
            for name, rule in rules.items()
            if name != "random" and isinstance(self.bot, TrainedBot)
        }

    def policies(self) -> dict[str, dict[int, list[Heatmap]]]:
        """Heatmaps by player and round: the bot at this table, heads-up, and perfect play."""
        game, last = self.roster.game, self.setup.rounds or 1
        rounds = sorted({1, (last + 1) // 2, max(last - 1, 1), last})

        def by_round(bot: Bot, setup: Setup) -> dict[int, list[Heatmap]]:
            return {number: heatmaps(game, bot, setup, number) for number in rounds}

        found = {f"{self.name}, {self.setup.players} players": by_round(self.bot, self.setup)}
        if 2 in game.players:
            heads_up = replace(self.setup, players=2)
            found[f"{self.name}, 2 players"] = by_round(self.bot, heads_up)
            with suppress(BotsysError):  # The game, or the game under these rules, is not solved.
                found["~perfect, 2 players"] = by_round(self.roster.get("perfect"), heads_up)
        return found

    def points_by_round(self, rounds: int) -> Floats:
        """(games, rounds, places): each bot's points in each round of the match's first games."""
        game, numbers = self.roster.game, np.arange(self.games)
        bots, opening = [*self.lineup.values()], self.outcome.opening
        batch, seats = start_match(game, self.setup, bots, self.seed, numbers, opening)
        totals = np.full((self.games, rounds + 1, self.setup.players), np.nan)

        def note_round_starts(move: Transition) -> None:
            at = move.games, np.minimum(game.rounds(move.states) - 1, rounds)
            totals[at] = np.where(np.isnan(totals[at]), game.scores(move.states), totals[at])

        totals[:, -1] = game.scores(play(batch, follow=note_round_starts))
        return np.take_along_axis(np.diff(totals, axis=1), seats[:, None], axis=2)

    def history(self) -> list[Metrics]:
        """The training run that the bot's models came from, if its record is beside them."""
        bot = self.bot
        return read_metrics(bot.models.folder.parent) if isinstance(bot, TrainedBot) else []

    def linear_models(self) -> list[Model]:
        """The bot's plain linear models, which are the ones whose weights have names."""
        bot = self.bot
        if not isinstance(bot, TrainedBot):
            return []
        trainers = dict.fromkeys(filter(None, map(bot.trainer_for, self.roster.game.topics)))
        models = (bot.models.models[trainer.name] for trainer in trainers)
        return [model for model in models if type(model) is Model]
