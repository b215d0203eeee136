"""Five dice, three throws, thirteen boxes, and 35 more for 63 in the upper half.

There is no bonus for a second five alike. Perfect play averages about 246.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import botsys

State = dict[str, Any]

BOXES = (
    "ones",
    "twos",
    "threes",
    "fours",
    "fives",
    "sixes",
    "three alike",
    "four alike",
    "full house",
    "small straight",
    "large straight",
    "five alike",
    "chance",
)


def worth(counts: Sequence[int], box: int) -> int:
    if box < 6:
        return counts[box] * (box + 1)
    total, most = sum(n * (face + 1) for face, n in enumerate(counts)), max(counts)
    run = "".join("x" if n else "." for n in counts)
    return (
        total * (most >= 3),
        total * (most >= 4),
        25 * (most == 3 and 2 in counts),
        30 * ("xxxx" in run),
        40 * ("xxxxx" in run),
        50 * (most == 5),
        total,
    )[box - 6]


def rule(s: State, seat: int, decision: Any, rng: Random) -> Any:
    """Go for a straight when four of it are there, and else for the commonest face.

    Fill the box that is most above par.
    """
    counts, free = [s["dice"].count(face) for face in range(1, 7)], [not used for used in s["used"]]
    if decision.name == "box":
        par = (2, 5, 8, 12, 15, 19, 20, 12, 21, 28, 30, 15, 23)
        return max(
            decision.options,
            key=lambda name: worth(counts, BOXES.index(name)) - par[BOXES.index(name)],
        )
    if free[8] and worth(counts, 8):
        return list(decision.candidates)
    if (free[9] or free[10]) and worth(counts, 9):
        run = next(
            range(low, low + n)
            for n in (5, 4)
            for low in (2, 1, 3)
            if all(f in s["dice"] for f in range(low, low + n))
        )
        return [decision.candidates[s["dice"].index(face)] for face in run]
    face = max(range(6), key=lambda f: (counts[f] + 1.5 * free[f], f)) + 1
    return [die for die in decision.candidates if die.features[0] == face]


class KeepTrainer(botsys.SubsetTrainer):
    candidate_features = ("face",)


class BoxTrainer(botsys.MultipleChoiceTrainer):
    options = BOXES


class DiceSheet(botsys.PlainGame[State]):
    name = "dice_sheet"
    players, usual_players, goal = range(1, 2), 1, "score"
    perfect_information = True
    trainers = (KeepTrainer, BoxTrainer)
    strategies = {"rule": botsys.RuleBot(rule)}  # noqa: RUF012

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> State:
        return {
            "dice": sorted(rng.randint(1, 6) for _ in range(5)),
            "throws": 2,
            "used": [0] * 13,
            "upper": 0,
            "lower": 0,
        }

    def clone(self, s: State) -> State:
        return {**s, "used": s["used"][:]}

    def decision(self, s: State) -> tuple[int, botsys.Decision] | None:
        if all(s["used"]):
            return None
        if s["throws"]:
            return 0, botsys.Subset(
                "keep",
                [botsys.Candidate(f"die {n}: {face}", (face,)) for n, face in enumerate(s["dice"])],
            )
        return 0, botsys.MultipleChoice(
            "box", [name for name, used in zip(BOXES, s["used"]) if not used]
        )

    def apply(self, s: State, action: Any, rng: Random) -> None:
        if s["throws"]:
            kept = [die.features[0] for die in action]
            s["throws"] -= 1
        else:
            box, kept = BOXES.index(action), []
            s["upper" if box < 6 else "lower"] += worth(
                [s["dice"].count(face) for face in range(1, 7)], box
            )
            s["used"][box], s["throws"] = 1, 2
        s["dice"] = sorted(kept + [rng.randint(1, 6) for _ in range(5 - len(kept))])

    def score(self, s: State, seat: int) -> Any:
        return s["upper"] + s["lower"] + 35 * (s["upper"] >= 63)

    def observe(self, s: State, seat: int) -> dict[str, Any]:
        return {
            "counts": [s["dice"].count(face) for face in range(1, 7)],
            "throws": s["throws"],
            "used": s["used"],
            "upper": min(s["upper"], 63),
        }
