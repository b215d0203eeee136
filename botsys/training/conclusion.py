"""Say plainly how good a run's published bot is, and what to try if it is poor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from botsys.bots.planning import InstantBot, SearchBot
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.estimates import Estimate
from botsys.evaluation.match import Outcome, against, play_match
from botsys.evaluation.wording import counted, figure, with_interval
from botsys.learning.results import ResultTrainer
from botsys.support.workers import Workers
from botsys.training.budget import Budget

Standing = Literal["stronger", "unclear", "weaker"]

FEWEST_GAMES, MOST_GAMES = 12, 4000
_VERBS: dict[Standing, str] = {
    "stronger": "beats",
    "unclear": "cannot be told from",
    "weaker": "loses to",
}


class Conclusion(BaseModel):
    version: str
    yardstick: str
    """The one that the bot did worst against."""
    standing: Standing
    games: int
    result: float
    """The bot's win share or mean score, whichever the game is played for."""
    result_ci95: tuple[float, float]
    beats_random: bool
    text: str


@dataclass(frozen=True)
class Examination:
    """A published bot's last matches, on dice that neither training nor the judge has seen."""

    game: Game
    setup: Setup
    bot: TrainedBot
    budget: Budget
    time: float
    """For each match, in microseconds of one core."""
    workers: Workers

    def conclude(self, name: str, yardsticks: Mapping[str, Bot], random: Bot) -> Conclusion:
        matches = {rival: self._best_match(bot) for rival, bot in yardsticks.items()}
        rival = min(matches, key=lambda each: matches[each][0].lead().mean)
        outcome, has_searched = matches[rival]
        standing, lines = _standing(outcome.lead()), []
        beats_random = standing == "stronger" or (
            rival != "random" and _standing(self._best_match(random)[0].lead()) == "stronger"
        )
        how = ", with its search" if has_searched else _unsearched(self.bot)
        lines.append(f"~{name} {_VERBS[standing]} ~{rival}{how}: {_in_words(outcome, rival)}.")
        if not beats_random:
            lines.append("It has shown no gain over random play, and may have learned nothing.")
        if standing != "stronger":
            lines += ["What to try:", *(f"- {each}" for each in self._advice(beats_random))]
        elif rival == "random":
            lines.append("That says little. A rule bot in `strategies` would be a real yardstick.")
        return Conclusion(
            version=str(self.bot.models.version),
            yardstick=rival,
            standing=standing,
            games=outcome.games,
            result=outcome.result().mean,
            result_ci95=outcome.result().interval,
            beats_random=beats_random,
            text="\n".join(lines),
        )

    def _best_match(self, rival: Bot) -> tuple[Outcome, bool]:
        """A search leaves time for few games, so it is used only if the bot needs it to win."""
        outcome = self._match(self.bot.without_search, rival)
        if not isinstance(self.bot, SearchBot) or _standing(outcome.lead()) == "stronger":
            return outcome, False
        games = self._games(self.bot, rival)
        if games < FEWEST_GAMES:
            return outcome, False
        return self._match(self.bot, rival), True

    def _match(self, bot: Bot, rival: Bot) -> Outcome:
        games = int(np.clip(self._games(bot, rival), FEWEST_GAMES, MOST_GAMES))
        lineup = against(self.game, self.setup, bot, rival)
        return play_match(self.game, self.setup, lineup, games, "conclusion", self.workers)

    def _games(self, bot: Bot, rival: Bot) -> float:
        lineup = against(self.game, self.setup, bot, rival)
        cost = np.mean([self.budget.pick_cost(each) for each in lineup])
        return float(self.time / (self.budget.length * cost))

    def _advice(self, beats_random: bool) -> list[str]:
        game, survey = self.game, self.budget.survey
        advice = {
            "`botsys exploitability`: where moves are sealed, the best play may only break even": (
                survey.is_mixed
            ),
            "check that `observe` gives all that a good player would look at, and that `score` "
            "pays for it": not beats_random,
            "let it look ahead, with `perfect_information` or `resample`": not game.look_ahead,
            "`botsys evaluate --analyze`, for the positions in which it and a rule bot differ "
            "most; then give `observe` what the rule bot goes by": bool(survey.rule_costs),
            "`botsys evaluate` with more games, which narrows the interval": True,
            "train for longer, with a larger --games": True,
        }
        return [text for text, applies in advice.items() if applies]


def _unsearched(bot: TrainedBot) -> str:
    """How the bot played. One that looks ahead is not the policy that answers from features."""
    looks = isinstance(bot, InstantBot) and (
        bot.goes_by_value or any(isinstance(each, ResultTrainer) for each in bot.trainers)
    )
    if looks:
        return ", looking one move ahead" + " and no further" * bot.searches
    return ", without its search" * bot.searches


def _standing(lead: Estimate) -> Standing:
    return "stronger" if lead.low > 0 else "weaker" if lead.high < 0 else "unclear"


def _in_words(outcome: Outcome, rival: str) -> str:
    result, games = outcome.result(), counted(outcome.games, "game")
    own = with_interval(outcome.goal, result)
    if outcome.goal == "win":
        return f"it wins {own} of {games}, where {outcome.even_share:.1%} is even"
    theirs = figure("score", float(outcome.mean_scores[1:].mean()), result)
    return f"its mean score is {own} over {games}, and ~{rival}'s {theirs}"
