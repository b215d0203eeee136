"""Measure an exported bot's strength against a yardstick, with and without its look-ahead."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from botsys.bots.planning import MctsBot
from botsys.bots.roster import Roster
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.evaluation.compare import Allowance, Comparison, compare
from botsys.evaluation.wording import counted, with_interval
from botsys.export.packing import looks_ahead
from botsys.export.ports import can_be_ported
from botsys.support.arrays import Floats
from botsys.support.workers import in_process
from botsys.training.ending.verdict import default_rival, rivals_of

SECONDS = 20
SCREENING = 0.25
"""With several rivals, the time spent on finding the hardest, relative to one match."""


class Exported(NamedTuple):
    roster: Roster
    name: str
    bot: Bot
    whole: str | None
    """What the report calls the part of the export that can look ahead, such as "`act`", if any."""
    alone: str
    """What the report calls the part that plays from features alone, such as "`decide`"."""


class FromFeatures(Bot):
    """Wraps a bot and hides the game's state from it, so that it cannot look ahead."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.loadout, self.takes_dominant = bot, bot.loadout, bot.takes_dominant

    def probabilities(self, picks: Picks) -> Floats:
        return self.bot.probabilities(replace(picks, origin=None))


def report(exported: Exported, games: int) -> Iterator[str]:
    """Lines on the export's strength. Python plays the games: tests hold exports to its moves."""
    roster, name, bot, whole, alone = exported
    looks = looks_ahead(roster.spec, bot)
    lineup = {f"~{name}, as exported": bot}
    if looks:
        lineup = {f"~{name}, by {whole}" if whole else f"~{name}, looking ahead": bot}
        if not isinstance(bot, MctsBot):
            lineup[f"its policy alone, by {alone}"] = FromFeatures(bot)
    if games and isinstance(roster.spec, Game):
        yield from _measured(roster, lineup, games)
    if looks and not whole:
        remedy = " `--format js` exports the whole bot." * can_be_ported(roster.spec)
        yield f"~{name} looks ahead, and {alone} cannot.{remedy}"


def _measured(roster: Roster, lineup: dict[str, Bot], games: int) -> Iterator[str]:
    game, setup, allowance = roster.game, roster.game.setup(), Allowance(games, SECONDS)
    rivals = rivals_of(roster) or default_rival(game, setup, allowance.share(0.4), in_process)
    screened = rivals if len(rivals) > 1 else {}
    shares = allowance.split([*[SCREENING / len(rivals)] * len(screened), *[1] * len(lineup)])

    def duel(own: Bot, rival: str, seed: str, most: float) -> Comparison:
        share = replace(next(shares), games=round(most))
        return compare(game, setup, own, rivals[rival], share, seed, stop_early=False)

    *_, quickest = lineup.values()
    leads = {each: duel(quickest, each, "screen", SCREENING * games).lead.mean for each in screened}
    rival = min(rivals, key=lambda each: leads.get(each, 0))
    yield f"Against ~{rival}, with {counted(setup.players, 'player')}:"
    for label, own in lineup.items():
        outcome = duel(own, rival, "export", games).outcome
        verb = "wins" if outcome.goal == "win" else "scores"
        figures = with_interval(outcome.goal, outcome.result())
        yield f"  {label}, {verb} {figures} in {counted(outcome.games, 'game')}"
