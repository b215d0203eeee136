"""What the sentences of BANK's coach and review claim, read as a player would read them.

This shares nothing with the code that words them: it tries each claim out on the scores.
"""

import re
from typing import NamedTuple

from botsys.games.bank.house_rules import HouseRules

WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
THROWS = [(first, second) for first in range(1, 7) for second in range(1, 7)]


class Position(NamedTuple):
    state: dict
    seat: int
    rules: HouseRules
    joined: int = 0
    """The rivals who then banked on this roll."""

    @property
    def pot(self):
        return self.state["pot"]

    @property
    def mine(self):
        return self.state["players"][self.seat]["score"]

    @property
    def rivals(self):
        return [each for seat, each in enumerate(self.state["players"]) if seat != self.seat]

    @property
    def still_in(self):
        return [rival["score"] for rival in self.rivals if not rival["banked"]]

    @property
    def to_call(self):
        """The scores of the rivals who may yet bank this pot."""
        if self.rules.calls == "sealed":
            return self.still_in
        later = self.state["players"][self.seat + 1 :]
        return [rival["score"] for rival in later if not rival["banked"]]

    @property
    def out(self):
        return sum(rival["banked"] for rival in self.rivals)

    @property
    def best(self):
        return max(rival["score"] for rival in self.rivals)

    @property
    def banked(self):
        """The seat's score if it banks."""
        return self.mine + self.pot

    @property
    def to_go(self):
        return len(range(self.state["round"] + 1, self.state["rounds"] + 1))

    @property
    def is_safe(self):
        return self.state["roll"] + 1 <= self.rules.safe_rolls

    @property
    def busts(self):
        return sum(sum(throw) == 7 and not self.is_safe for throw in THROWS) / len(THROWS)

    def is_passed_by(self, pot, score):
        return any(rival + pot > score for rival in self.to_call)


def random_position(rng, most_seats=20, most_rounds=100):
    """Scores come in steps of one unit, so that ties and near misses are common."""
    seats = rng.choice([2, 2, 3, rng.randint(2, most_seats)])
    seat, unit, out = rng.randrange(seats), rng.choice([1, 37, 500]), rng.choice([0, 0.5, 1])
    players = [
        {"score": unit * rng.randrange(5), "banked": n != seat and rng.random() < out}
        for n in range(seats)
    ]
    rounds = rng.randint(1, most_rounds)
    state = {
        "round": max(rounds - rng.choice([0, 1, rng.randrange(rounds)]), 1),
        "rounds": rounds,
        "roll": rng.randint(1, 9),
        "pot": unit * rng.randint(0, 5),
        "players": players,
    }
    calls = rng.choice(["sealed", "seat-order"])
    return Position(state, seat, HouseRules(safe_rolls=rng.choice([0, 3]), calls=calls))


CLAIMS = {
    "you are # ahead": lambda at, n: at.mine == at.best + n,
    "you are # behind": lambda at, n: at.mine + n == at.best,
    "you are level(?: for the lead)?": lambda at: at.mine == at.best,
    "the pot is empty(?:, so banking gains nothing)?": lambda at: at.banked == at.mine,
    "banking #": lambda at, n: n == at.pot,
    "still leaves you # behind": lambda at, n: at.banked + n == at.best,
    "cuts the gap from # to #": lambda at, was, n: at.mine + was == at.banked + n == at.best,
    "(?:brings you|gets you no further than) level": lambda at: at.mine < at.banked == at.best,
    "puts you # ahead": lambda at, n: at.mine <= at.best == at.banked - n,
    "stretches your lead to #": lambda at, n: at.mine > at.best == at.banked - n,
    "wins the game by #": lambda at, n: not (at.to_go or at.still_in) and at.banked == at.best + n,
    "so it cannot win": lambda at: not at.to_go and at.banked < at.best,
    "unless (?:a|your) rival banks too": lambda at: at.is_passed_by(at.pot, at.best),
    "the leader has banked": lambda at: at.best > max([at.mine, *at.still_in]),
    "a pot of # would take you past them": lambda at, n: n > at.pot and at.mine + n == at.best + 1,
    "in the last round": lambda at: at.to_go == 0,
    "with one round to go": lambda at: at.to_go == 1,
    "with # rounds to go": lambda at, n: at.to_go == n > 1,
    "the next roll cannot bust, so you can take it and still bank": lambda at: at.busts == 0,
    "one roll in six is a seven": lambda at: at.busts == 1 / 6,
    "which leaves you # behind": lambda at, n: not at.still_in and at.mine + n == at.best,
    "which loses you the #": lambda at, n: n == at.pot,
    "a pot of # would put you in the lead": lambda at, n: (
        n > at.pot and not at.still_in and at.mine + n > at.best >= at.mine + n - 1
    ),
    "so whatever the pot gains from here is yours alone": lambda at: not at.still_in,
    "wait for your rival": lambda at: at.still_in == [at.mine] and at.out == 0,
    "whoever banks first gives the other a score to beat": lambda at: at.still_in == [at.mine],
    "you can wait: if nobody banks, a seven leaves you still # ahead": lambda at, n: (
        bool(at.busts) and at.mine == at.best + n
    ),
    "(?:a|your) rival is still in, # ahead of you, and stays ahead by banking too": lambda at, n: (
        at.mine + n in at.to_call
    ),
    "(?:a|your) rival has rolled on, # ahead of you, for a larger pot": lambda at, n: (
        at.still_in.count(at.mine + n) > at.to_call.count(at.mine + n)
    ),
    "if you bank, (?:a|your) rival can roll on and pass you with a pot of #": lambda at, n: (
        n > at.pot and max(at.still_in) + n == at.banked + 1
    ),
    "a pot of # is enough to pass you if you bust": lambda at, n: (
        bool(at.busts) and n == at.pot and at.mine > at.best and at.is_passed_by(n, at.mine)
    ),
    "(?:a|your|the) rival (?:is|was) still in": lambda at: bool(at.still_in),
    "one rival is still in": lambda at: len(at.still_in) == 1,
    "# rivals are still in": lambda at, n: len(at.still_in) == n > 1,
    "(?:everyone else has|your rival has) banked": lambda at: not at.still_in,
    "(?:every|the) rival had already banked": lambda at: not at.still_in,
    "no rival had banked yet": lambda at: at.out == 0,
    "# of the # rivals had already banked": lambda at, n, of: (n, of) == (at.out, len(at.rivals)),
    "and # banked on that roll": lambda at, n: at.joined == n,
    "and banked on that roll": lambda at: at.joined == 1,
    "and rolled on": lambda at: at.joined == 0,
}
_NUMBER = rf"([1-9]\d{{0,2}}(?:,\d{{3}})*(?!\d)|{'|'.join(WORDS)})"
_PATTERNS = {claim: re.compile(claim.replace("#", _NUMBER)) for claim in CLAIMS}


def check(sentence, at):
    """The claims that it makes. All must be true, and it may say nothing else."""
    assert sentence[0].isupper() or sentence[0].isdigit(), sentence
    left, made = sentence.lower(), set()
    assert len(at.rivals) == 1 or not re.search("(your|the) rival ", left), sentence
    for claim, pattern in _PATTERNS.items():
        if found := pattern.search(left):
            assert CLAIMS[claim](at, *map(_number, found.groups())), (sentence, claim, at)
            left, made = left.replace(found[0], ""), made | {claim}
    if re.search("puts you|stretches|cuts|brings", sentence) and "unless" not in sentence:
        assert not at.is_passed_by(at.pot, at.best), f"a rival could make {sentence!r} untrue"
    assert not re.sub(r"\band\b|[ ,.:]", "", left), f"nothing checks {left!r} in {sentence!r}"
    return made


def _number(text):
    return WORDS.index(text) + 1 if text in WORDS else int(text.replace(",", ""))
