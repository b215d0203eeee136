"""Three rule bots for examples/knaves.py. Training never meets them."""

from collections.abc import Callable
from random import Random
from typing import Any

import botsys

RANKS, TRUMPS = "789TJQKA", "S"
PENALTY = {"JH": 4, "JD": 3, "JC": 2, "JS": 1}


def power(card: str, led: str) -> int:
    return RANKS.index(card[0]) + 20 * (card[1] == TRUMPS) + 10 * (card[1] == led)


def unseen(table: Any, seat: int, suit: str) -> list[str]:
    gone = {*table.played, *table.trick, *table.hands[seat]}
    return [rank + suit for rank in RANKS if rank + suit not in gone]


def counter(table: Any, seat: int, decision: Any, rng: Random) -> str:
    """Counts cards: weighs each one's chance of winning by what the trick is likely to be worth."""
    later = 3 - len(table.trick)

    def worth(card: str) -> float:
        trick = [*table.trick, card]
        led, out = trick[0][1], unseen(table, seat, trick[0][1])
        higher = sum(power(other, led) > power(card, led) for other in out)
        wins = (power(card, led) == max(power(c, led) for c in trick)) * 0.55 ** (
            higher * later / 3
        )
        loose = [jack for jack in PENALTY if jack in unseen(table, seat, jack[1])]
        risks = [0.3 * (power(j, led) < power(card, led)) if j[1] == led else 0.03 for j in loose]
        dumped = later * sum(risk * PENALTY[j] for risk, j in zip(risks, loose, strict=True))
        value = 1 - sum(PENALTY.get(c, 0) for c in trick) - dumped
        return float(wins * value + 0.5 * PENALTY.get(card, 0) - 0.01 * power(card, ""))

    return str(max(decision.options, key=worth))


def ducker(table: Any, seat: int, decision: Any, rng: Random) -> str:
    """Stays under a suit's jack while that is out, and otherwise takes what it can."""
    cards: list[str] = sorted(decision.options, key=lambda card: power(card, ""))
    plain = [card for card in cards if card not in PENALTY] or cards
    if not table.trick:
        safe = [card for card in plain if "J" + card[1] not in unseen(table, seat, card[1])]
        best = [
            c for c in safe if all(power(c, "") > power(o, "") for o in unseen(table, seat, c[1]))
        ]
        return (best or plain)[0]
    led = table.trick[0][1]
    top = max(power(card, led) for card in table.trick)
    losers = [card for card in cards if power(card, led) < top]
    winners = [card for card in plain if power(card, led) > top]
    if jacks := [card for card in losers if card in PENALTY]:
        return max(jacks, key=PENALTY.__getitem__)
    is_costly = any(card in PENALTY for card in table.trick)
    is_risky = len(table.trick) < 3 and "J" + led in unseen(table, seat, led)
    return losers[-1] if losers and (is_costly or is_risky) else (winners or plain)[0]


def shortener(table: Any, seat: int, decision: Any, rng: Random) -> str:
    """Leads low from its shortest suit, so that it can soon throw jacks away. Else it counts."""
    hand: list[str] = table.hands[seat]
    low = [card for card in hand if card[0] in "789T" and card[1] != TRUMPS]
    if table.trick or not low or not any(card in PENALTY for card in hand):
        return counter(table, seat, decision, rng)
    return min(low, key=lambda card: sum(other[1] == card[1] for other in hand))


CHOOSERS: tuple[Callable[[Any, int, Any, Random], str], ...] = (counter, ducker, shortener)
RIVALS = {choose.__name__: botsys.RuleBot(choose) for choose in CHOOSERS}
