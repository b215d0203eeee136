"""What the strength benchmarks share: win shares in words, and Markdown tables."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from botsys.bots.roster import Roster
from botsys.evaluation.estimates import wilson
from botsys.evaluation.match import play_match
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.seating import lineup_of

GAMES = 20_000


def match(
    roster: Roster, bot: str, opponent: str, players: int = 2, rounds: int | None = None
) -> Outcome:
    """The same games as `botsys evaluate --games 20000` plays."""
    lineup = lineup_of(roster.get(bot), [roster.get(opponent)], players)
    return play_match(roster.game, roster.game.setup(players, rounds), lineup, GAMES)


def share(outcome: Outcome, place: int = 0) -> str:
    low, high = outcome.interval(place)
    return f"{outcome.win_rates[place]:.1%} ±{50 * (high - low):.1f}"


def pooled(outcomes: Sequence[Outcome]) -> str:
    """The share of all the games of some equally long matches."""
    rate = fmean(outcome.win_rates[0] for outcome in outcomes)
    low, high = wilson(rate, sum(outcome.games for outcome in outcomes))
    return f"{rate:.1%} ±{50 * (high - low):.1f}"


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Rows print as they are measured."""
    print(f"\n| {' | '.join(headers)} |\n|{' --- |' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
