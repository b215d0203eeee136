"""Does skill matter? The bot against random play, its own levels, and the game's rule bots."""

from contextlib import suppress

from botsys.bots.planning import trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.evaluation.playtest.answer import Answer, Finding
from botsys.evaluation.playtest.budget import Budget
from botsys.evaluation.playtest.claims import SLIGHT
from botsys.evaluation.playtest.duels import Duel
from botsys.evaluation.playtest.self_play import SelfPlay
from botsys.evaluation.table import Table
from botsys.models.levels import NAMED_LEVELS
from botsys.support.errors import BotsysError

LITTLE = 0.05
"""A lead over random play that is surely below this share of a win is reported as "no skill"."""
WEAK_BOT, _USUAL = "weak bot", "the bot of the usual rules"


def skill(table: SelfPlay, roster: Roster, usual: Bot | None, budget: Budget) -> Answer:
    """Play the bot against each rival.

    For a variant, the bot of the `usual` rules is a rival too, which exposes a badly trained bot.
    """
    levels = {f"~{name}": roster.get(name) for name in NAMED_LEVELS if name in roster.names()}
    yardsticks = {f"~{name}": bot for name, bot in roster.quick_rule_bots().items()}
    if isinstance(usual, TrainedBot):
        with suppress(BotsysError):  # The models may not fit the variant's features.
            yardsticks[_USUAL] = trained_bot(table.game, roster.trainers, usual.models, 0)
    rivals = yardsticks | levels
    duels = {
        name: Duel.of(part.match(table, table.bot, rival), len(rivals))
        for (name, rival), part in zip(rivals.items(), budget.split([1] * len(rivals)), strict=True)
    }
    duels = dict(sorted(duels.items(), key=lambda item: -item[1].lead.mean))
    rows = [(name, *duel.cells()) for name, duel in duels.items()]
    answer = Answer(
        {"skill": [{"rival": name, **duel.fields()} for name, duel in duels.items()]},
        details=[Table("The bot against others", ("rival", *Duel.headers(table.goal)), rows)],
    )
    if levels:
        answer.details.append(
            "The levels are the bot itself, made to err. They were tuned to lose by a set amount, "
            "so the result against ~random says most about the room for skill."
        )
    random = duels["~random"]
    answer.series["the bot's result against ~random"] = random.series
    told = f"Against ~random the bot {random.in_words()}."
    if random.lead.high < LITTLE * random.span:
        cause = "Either choices hardly matter, or the bot has not learned the game."
        answer.findings.append(Finding("no skill", f"{told} {cause}"))
    else:
        answer.summary.append(told)
    if others := [name for name in duels if name in yardsticks and name != "~random"]:
        best = duels[others[-1]]
        told = f"Against {others[-1]}, its hardest rival, the bot {best.in_words()}."
        if best.standing < 0 and best.lead.mean < -SLIGHT * best.span:
            advice = "So these figures may be those of weak play: train for longer."
            answer.findings.append(Finding(WEAK_BOT, f"{told} {advice}"))
        else:
            answer.summary.append(told)
    return answer
