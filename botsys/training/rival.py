"""Train a bot against one other alone, to find out how far that one can be exploited."""

import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.rules import Setup
from botsys.support.workers import Workers
from botsys.training.archive import RunArchive
from botsys.training.folders import RunFolders
from botsys.training.learners import learner_class
from botsys.training.learners.sparring import TARGET
from botsys.training.run import Report, new_run, run_in_time


def train_rival(
    roster: Roster,
    bot: Bot,
    setup: Setup,
    asked: Mapping[str, Any],
    workers: Workers,
    report: Report,
) -> Bot:
    """Train a best response to `bot` without its slow search, starting from its models if any."""
    game = roster.game
    target = bot.without_search if isinstance(bot, TrainedBot) else bot
    roster.bots[TARGET] = target
    table = {"players": setup.players, "rounds": setup.rounds, "rules": setup.rules}
    asked = {**asked, **table, "opponents": (TARGET,)}
    saved = new_run(game, asked, bot.models if isinstance(bot, TrainedBot) else None)
    with TemporaryDirectory() as folder:
        folders = RunFolders.of(game, Path(folder), None)
        learner = learner_class(game, saved.settings)(
            folders, saved, roster, workers, time.monotonic()
        )
        learner.target = target
        with folders.locked():
            run_in_time(learner, RunArchive(folders, learner), report)
        return roster.trained("bot", folders.registry.load(*folders.place))
