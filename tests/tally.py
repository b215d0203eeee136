"""Two pairs of partners each name a number once, and every seat scores its pair's sum."""

import botsys


class NumberTrainer(botsys.IntegerTrainer):
    decision = "number"


class Tally(botsys.PlainGame):
    players = range(4, 5)
    trainers = (NumberTrainer,)
    goal = "score"
    teams = ((0, 2), (1, 3))
    strategies = {  # noqa: RUF012
        "high": botsys.RuleBot(lambda *_: 9),
        "low": botsys.RuleBot(lambda *_: 1),
    }

    def deal(self, loadouts, rng):
        return []

    def decision(self, said):
        return (len(said), botsys.Integer("number", 0, 9)) if len(said) < 4 else None

    def apply(self, said, number, rng):
        said.append(number)

    def score(self, said, seat):
        return sum(said[seat % 2 :: 2])

    def observe(self, said, seat):
        return {"numbers named": len(said)}
