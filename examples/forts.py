"""Forts: a small card game for two that uses every kind of decision.

Each player draws four cards and may take one mulligan. A sealed bid settles who chooses whether
to go first. Then, in each of two rounds, the players take turns to hire cards from their hands
until both pass, and send their armies to three forts. The stronger army at a fort scores its
worth. Between the rounds they may discard, and draw back up to four. The most points win.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import botsys

HAND, INCOME, ROUNDS = 4, 8, 2


class Card(NamedTuple):
    label: str
    cost: int
    power: int

    @property
    def features(self) -> tuple[int, int]:
        return self.cost, self.power


SCOUT, ARCHER, KNIGHT = Card("Scout", 1, 1), Card("Archer", 2, 3), Card("Knight", 3, 4)
OGRE, GIANT, JESTER = Card("Ogre", 4, 5), Card("Giant", 5, 8), Card("Jester", 3, 0)
DECKS = {
    "swarm": [SCOUT] * 3 + [ARCHER] * 4 + [KNIGHT] * 2 + [JESTER] * 3,
    "giants": [SCOUT] * 2 + [ARCHER] * 2 + [OGRE] * 2 + [GIANT] * 3 + [JESTER] * 3,
}
FORTS = ("Mill", "Bridge", "Tower")


@dataclass
class Player:
    deck: list[Card]
    hand: list[Card] = field(default_factory=list)
    army: list[Card] = field(default_factory=list)
    strength: dict[str, int] = field(default_factory=lambda: dict.fromkeys(FORTS, 0))
    gold: int = INCOME
    bid: int = 0
    points: int = 0

    def draw(self, rng: Random) -> None:
        while len(self.hand) < HAND:
            self.hand.append(self.deck.pop(rng.randrange(len(self.deck))))


@dataclass
class Table:
    players: list[Player]
    worth: dict[str, int]
    agenda: list[tuple[str, int]]
    """What is still to be decided, and by which seat."""
    first: int | None = None
    round: int = 1


class MulliganTrainer(botsys.YesNoTrainer):
    decision = "mulligan"


class BidTrainer(botsys.IntegerTrainer):
    decision = "bid"


class GoFirstTrainer(botsys.MultipleChoiceTrainer):
    phrase = "go first"
    options = ("first", "second")


class HireTrainer(botsys.CandidateChoiceTrainer):
    decision = "hire"
    candidate_features = ("cost", "power")


class DiscardTrainer(botsys.SubsetTrainer):
    decision = "discard"
    candidate_features = ("cost", "power")


class MarchTrainer(botsys.AssignmentTrainer):
    decision = "march"
    item_features = ("cost", "power")
    slot_features = ("worth", "defenders", "undefended")


class Forts(botsys.PlainGame[Table]):
    name = "forts"
    bots_file = Path(__file__).with_name("forts-bots.toml")
    trainers = (
        MulliganTrainer,
        BidTrainer,
        GoFirstTrainer,
        HireTrainer,
        DiscardTrainer,
        MarchTrainer,
    )

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> Table:
        # The learner brings no deck and is dealt any, so its models come to know them all.
        names = [loadout.get("deck") or rng.choice(list(DECKS)) for loadout in loadouts]
        players = [Player(list(DECKS[name])) for name in names]
        for player in players:
            player.draw(rng)
        worth = {fort: rng.randint(1, 4) for fort in FORTS}
        return Table(players, worth, [("mulligan", 0), ("mulligan", 1), ("bid", 0), ("bid", 1)])

    def decision(self, table: Table) -> tuple[int, botsys.Decision] | None:
        if not table.agenda:
            return None
        name, seat = table.agenda[0]
        me, rival = table.players[seat], table.players[1 - seat]
        match name:
            case "mulligan":
                return seat, botsys.YesNo(name, text="Draw a new hand?")
            case "bid":
                return seat, botsys.Integer(name, 0, me.gold, text="Bid gold to choose the order.")
            case "order":
                options = ["first", "second"]
                return seat, botsys.MultipleChoice(name, options, text="Go first or second?")
            case "hire":
                affordable = [card for card in me.hand if card.cost <= me.gold]
                return seat, botsys.CandidateChoice(name, affordable, text="Hire a card, or pass.")
            case "discard":
                return seat, botsys.Subset(name, me.hand, most=3, text="Discard up to three.")
            case _:
                forts = [
                    botsys.Candidate(fort, (table.worth[fort], held, held == 0))
                    for fort, held in rival.strength.items()
                ]
                text = "Send each card to a fort."
                return seat, botsys.Assignment(name, me.army, forts, capacity=2, text=text)

    def apply(self, table: Table, action: Any, rng: Random) -> None:
        name, seat = table.agenda.pop(0)
        me = table.players[seat]
        match name:
            case "mulligan" if action:
                me.deck, me.hand = me.deck + me.hand, []
                me.draw(rng)
            case "bid":
                me.bid = action
                if seat == 1:
                    settle_bids(table, rng)
            case "order":
                table.first = seat if action == "first" else 1 - seat
                plan_round(table, table.first)
            case "hire" if action:
                me.hand.remove(action)
                me.army.append(action)
                me.gold -= action.cost
                rival_hires = table.agenda[0][0] == "hire"
                table.agenda.insert(1 if rival_hires else 0, ("hire", seat))
            case "march":
                for card, fort in zip(me.army, action, strict=True):
                    me.strength[fort.label] += card.power
                if seat != table.first:
                    fight(table, last=seat)
            case "discard":
                for card in action:
                    me.hand.remove(card)
                me.draw(rng)

    def score(self, table: Table, seat: int) -> float:
        return table.players[seat].points

    def observe(self, table: Table, seat: int) -> dict[str, float]:
        # Nothing here may tell of the rival's hand or bid.
        me, rival = table.players[seat], table.players[1 - seat]
        return {
            "gold": me.gold,
            "hand cost": sum(card.cost for card in me.hand),
            "hand power": sum(card.power for card in me.hand),
            "army size": len(me.army),
            "rival army power": sum(card.power for card in rival.army),
            "lead": me.points - rival.points,
            "going first": table.first == seat,
            "last round": table.round == ROUNDS,
        }

    def announce(self, table: Table, seat: int, action: Any) -> str:
        match table.agenda[0][0]:
            case "mulligan":
                return "draws a new hand" if action else "keeps the hand"
            case "bid":
                return "makes a sealed bid"
            case "order":
                return f"goes {action}"
            case "hire":
                return f"hires the {action.label}" if action else "passes"
            case "discard":
                return f"discards {len(action)}"
            case _:
                return f"marches on {', '.join(sorted(fort.label for fort in action)) or 'no fort'}"

    def show(self, table: Table, seat: int) -> dict[str, Any]:
        me, rival = table.players[seat], table.players[1 - seat]
        return {
            "players": {
                botsys.seat_name(n): {"points": player.points, "army": player.army}
                for n, player in enumerate(table.players)
            },
            "round": table.round,
            "gold": me.gold,
            "forts": [
                {"name": fort, "worth": table.worth[fort], "rival has": rival.strength[fort]}
                for fort in FORTS
            ],
            "hand": me.hand,
        }


def settle_bids(table: Table, rng: Random) -> None:
    """The higher bidder pays, and chooses the order. A coin settles a tie."""
    first, second = (player.bid for player in table.players)
    winner = rng.randrange(2) if first == second else int(second > first)
    table.players[winner].gold -= max(first, second)
    table.agenda.append(("order", winner))
    botsys.tell(f"{botsys.seat_name(winner)} wins the bid")


def plan_round(table: Table, first: int) -> None:
    table.agenda += [(name, seat) for name in ("hire", "march") for seat in (first, 1 - first)]


def fight(table: Table, last: int) -> None:
    """Score the forts, and start the next round if there is one."""
    for fort, worth in table.worth.items():
        first, second = (player.strength[fort] for player in table.players)
        if first != second:
            winner = int(second > first)
            table.players[winner].points += worth
            armies = f"{max(first, second)} against {min(first, second)}"
            botsys.tell(f"{botsys.seat_name(winner)} wins the {fort}, {armies}: +{worth}")
    if table.round < ROUNDS:
        table.round += 1
        for player in table.players:
            player.army, player.strength = [], dict.fromkeys(FORTS, 0)
            player.gold += INCOME
        table.agenda += [("discard", 0), ("discard", 1)]
        plan_round(table, 1 - last)
