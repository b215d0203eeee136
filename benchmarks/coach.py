"""How well a person does who always follows the headline of BANK's coach, beside ~bot.

The coach plays thousands of games for each call, so its own games are few, and their win share is
rough. Its gain on ~bot is measured far more closely by the performance difference lemma (Kakade
and Langford, 2002): it is the sum, over the calls where it overrules the bot, of what the change is
worth if the bot plays on. Each is valued by fresh playouts against the table's real rivals.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from measure import GAMES, match, print_table, share

from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed, game_keys, own_keys
from botsys.engine.play import Batch, play
from botsys.engine.presenter import Company
from botsys.evaluation.estimates import Estimate, mean_of
from botsys.games.bank.chances import play_out
from botsys.games.bank.coach import advise
from botsys.support.arrays import Floats

PLAYOUTS = 2000


class Rivals(NamedTuple):
    name: str
    number: int
    pass_for_people: bool = False
    """The coach is then not told how they play."""

    def __str__(self) -> str:
        return f"{self.number} `~{self.name}`{', taken for people' * self.pass_for_people}"


TABLES = [
    *(Rivals(name, number) for name in ("bot", "threshold") for number in (3, 1)),
    Rivals("bot", 3, True),
    *(Rivals("threshold", number, True) for number in (3, 1)),
]


@dataclass
class Follower(Bot):
    """Plays one game, and adds up what the coach gains in it."""

    game: Game
    real: Company
    told: Company
    gain: float = 0
    were_close: list[bool] = field(default_factory=list)
    takes_dominant = True

    def probabilities(self, picks: Picks) -> Floats:
        assert picks.origin
        game, states, seat = self.game, picks.origin.states, int(picks.origin.seats[0])
        bot, key = self.real.adviser, int(own_keys(picks.origin)[0])
        advice = advise(game, self.told, states, seat, key)
        banks, (bot_banks,) = advice.call == "bank", game.presenter.ask(bot, states, seat, key)[0]
        if banks != bot_banks:
            seed = derive_seed("worth", key)
            worth = play_out(game, self.real, states[0], seat, seed, range(PLAYOUTS)).mean(axis=1)
            self.gain += worth[int(banks)] - worth[bot_banks]
        self.were_close.append(advice.close)
        return yes_no([banks])


def follow(
    roster: Roster, rivals: Rivals, games: int, rounds: int = 10, seed: int = 0
) -> tuple[Estimate, Estimate, float]:
    """The follower's win share, its gain on ~bot, and the share of its calls that were close."""
    game, wins, gains, were_close = roster.game, [], [], []
    keys = game_keys(derive_seed("coach", rivals, seed), np.arange(games))
    rival, players = roster.get(rivals.name), rivals.number + 1
    real = Company(roster.get("bot"), [rival] * players)
    told = real._replace(seats=[None] * players) if rivals.pass_for_people else real
    for number in range(games):
        seat, follower = number % players, Follower(game, real, told)
        bots, seating = [rival, follower], np.eye(players, dtype=np.int64)[[seat]]
        batch = Batch.start(game, game.setup(players, rounds), keys[[number]], bots, seating)
        wins.append(game.win_shares(play(batch))[0, seat])
        gains.append(follower.gain)
        were_close += follower.were_close
    return mean_of(np.array(wins)), mean_of(np.array(gains)), float(np.mean(were_close))


def rows(games: int, seed: int) -> Iterator[tuple[str, ...]]:
    roster = Roster(load_game("bank"))
    for rivals in TABLES:
        wins, gain, close = follow(roster, rivals, games, seed=seed)
        yield (
            str(rivals),
            share(match(roster, "bot", rivals.name, rivals.number + 1)),
            f"{wins.mean:.0%} ±{100 * (wins.high - wins.mean):.0f}",
            f"{100 * gain.mean:+.1f} ±{100 * (gain.high - gain.mean):.1f}",
            f"{close:.0%}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40, help="that the coach plays at each table")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    wins = f"`~bot`, {GAMES:,} games", f"the coach, {given.games:,} games"
    headers = ["against", *wins, "its gain, in points", "close calls"]
    print_table(headers, rows(given.games, given.seed))
