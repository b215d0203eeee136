"""Small games, one for each thing that looking ahead must cope with."""

import botsys

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class MarkTrainer(botsys.MultipleChoiceTrainer):
    options = tuple("012345678")


class Noughts(botsys.PlainGame):
    """A board, and nothing hidden."""

    name = "noughts"
    trainers = (MarkTrainer,)
    perfect_information = True

    def deal(self, loadouts, rng):
        return [0] * 9

    def decision(self, marks):
        free = [str(square) for square in range(9) if not marks[square]]
        if not free or self.score(marks, 0) or self.score(marks, 1):
            return None
        return (9 - len(free)) % 2, botsys.MultipleChoice("mark", free)

    def apply(self, marks, square, rng):
        marks[int(square)] = 2 - marks.count(0) % 2

    def score(self, marks, seat):
        return any(marks[a] == marks[b] == marks[c] == seat + 1 for a, b, c in LINES)

    def observe(self, marks, seat):
        return {"board": [marks[0:3], marks[3:6], marks[6:9]], "seat": seat}

    def from_json(self, data):
        if len(data) != 9:
            raise ValueError("a board has nine squares")
        return [".xo".index(mark) for mark in data]


class RollTrainer(botsys.YesNoTrainer):
    decision = "roll"


class Gamble(botsys.PlainGame):
    """Luck, three seats and repeated turns: roll on for more, but a 1 loses it all."""

    name = "gamble"
    trainers = (RollTrainer,)
    players = range(3, 4)
    perfect_information = True

    def deal(self, loadouts, rng):
        return {"totals": [0, 0, 0], "seat": 0}

    def decision(self, state):
        return (state["seat"], botsys.YesNo("roll")) if state["seat"] < 3 else None

    def apply(self, state, roll, rng):
        die = rng.randint(1, 6) if roll else 0
        state["totals"][state["seat"]] = 0 if die == 1 else state["totals"][state["seat"]] + die
        state["seat"] += die < 2 or state["totals"][state["seat"]] > 40

    def score(self, state, seat):
        return state["totals"][seat]

    def observe(self, state, seat):
        return {"totals": state["totals"], "own": state["totals"][seat], "seat": seat}


class KeepTrainer(botsys.SubsetTrainer):
    candidate_features = ("worth",)


class Keeping(botsys.PlainGame):
    """A decision of several picks: keep any of one's cards, some of which cost."""

    name = "keeping"
    trainers = (KeepTrainer,)
    perfect_information = True

    def deal(self, loadouts, rng):
        worths = [rng.choice([-3, -2, -1, 1, 2, 3]) for _ in range(3)]
        return {"cards": [botsys.Candidate(str(n), (n,)) for n in worths], "kept": []}

    def decision(self, state):
        seat = len(state["kept"])
        return (seat, botsys.Subset("keep", state["cards"])) if seat < 2 else None

    def apply(self, state, cards, rng):
        state["kept"].append(sum(card.features[0] for card in cards))

    def score(self, state, seat):
        return [*state["kept"], 0, 0][seat]

    def observe(self, state, seat):
        return {"seat": seat}

    def from_json(self, worths):
        return {"cards": [botsys.Candidate(str(n), (n,)) for n in worths], "kept": []}


class GuessTrainer(botsys.YesNoTrainer):
    decision = "guess"


class Coin(botsys.PlainGame):
    """Each seat guesses a hidden coin. Only a bot that peeks is right more than half the time."""

    name = "coin"
    trainers = (GuessTrainer,)

    def deal(self, loadouts, rng):
        return {"coins": [rng.random() < 0.5 for _ in loadouts], "said": []}

    def decision(self, state):
        return (len(state["said"]), botsys.YesNo("guess")) if len(state["said"]) < 2 else None

    def apply(self, state, heads, rng):
        state["said"].append(heads)

    def score(self, state, seat):
        return state["said"][seat : seat + 1] == [state["coins"][seat]]

    def observe(self, state, seat):
        return {"seat": seat}

    def resample(self, state, seat, rng):
        state["coins"] = [rng.random() < 0.5 for _ in state["coins"]]


class Toss(Coin):
    """The same, with the coin tossed only after the guess."""

    name = "toss"
    perfect_information = True

    def deal(self, loadouts, rng):
        return {"coins": [None, None], "said": []}

    def apply(self, state, heads, rng):
        state["coins"][len(state["said"])] = rng.random() < 0.5
        state["said"].append(heads)


class ThrowTrainer(botsys.MultipleChoiceTrainer):
    options = ("rock", "paper", "scissors")


class Throw(botsys.PlainGame):
    """Sealed moves. A win with rock pays double, so best play is paper half the time."""

    name = "throw"
    trainers = (ThrowTrainer,)
    goal = "score"

    def deal(self, loadouts, rng):
        return []

    def decision(self, hands):
        asked = len(hands), botsys.MultipleChoice("throw", ThrowTrainer.options)
        return asked if len(hands) < 2 else None

    def apply(self, hands, hand, rng):
        hands.append(ThrowTrainer.options.index(hand))

    def score(self, hands, seat):
        return [[0, -1, 2], [1, 0, -1], [-2, 1, 0]][hands[seat]][hands[1 - seat]]

    def observe(self, hands, seat):
        return {"one": 1}
