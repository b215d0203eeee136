"""Small games, one for each kind of goal, and for each way that numbers and rules can mislead."""

import botsys


class CallTrainer(botsys.YesNoTrainer):
    decision = "call"


class Calls(botsys.PlainGame):
    """Each seat in turn is dealt two dice, and is right if it says whether the first is higher."""

    name = "calls"
    trainers = (CallTrainer,)

    def deal(self, loadouts, rng):
        return {"dice": [rng.sample(range(12), 2) for _ in loadouts], "calls": []}

    def decision(self, state):
        seat = len(state["calls"])
        return (seat, botsys.YesNo("call")) if seat < len(state["dice"]) else None

    def apply(self, state, call, rng):
        state["calls"].append(call)

    def score(self, state, seat):
        first, second = state["dice"][seat]
        return state["calls"][seat] == (first > second)

    def observe(self, state, seat):
        return dict(zip("ab", state["dice"][seat], strict=True))


class Alone(Calls):
    players = range(1, 2)

    def score(self, state, seat):
        return 500 + 40 * super().score(state, seat)


class AllOrNothing(Calls):
    """Everyone scores only if everyone is right."""

    goal = "score"

    def score(self, state, seat):
        return all(Calls.score(self, state, each) for each in range(len(state["dice"])))


class OneAgainstTwo(Calls):
    players = range(3, 4)
    teams = ((1, 2),)


class Crowds(Calls):
    """At a table of more than two, it pays to be wrong."""

    players = range(2, 6)

    def score(self, state, seat):
        return super().score(state, seat) == (len(state["dice"]) == 2)

    def observe(self, state, seat):
        return {**super().observe(state, seat), "seats": len(state["dice"])}


class Siege(botsys.PlainGame):
    """Whoever calls an attack nearly always loses, so good players wait for ever."""

    name = "siege"
    trainers = (CallTrainer,)

    def deal(self, loadouts, rng):
        return {"turn": 0}

    def decision(self, state):
        return None if "loser" in state else (state["turn"] % 2, botsys.YesNo("call"))

    def apply(self, state, attack, rng):
        if attack:
            state["loser"] = (state["turn"] + (rng.random() < 0.1)) % 2
        state["turn"] += 1

    def score(self, state, seat):
        return state["loser"] != seat

    def observe(self, state, seat):
        return {"one": 1}


class LotTrainer(botsys.CandidateChoiceTrainer):
    candidate_features = ("price",)


class Auction(botsys.PlainGame):
    """One pick among more lots than a request once could hold, at prices like timestamps."""

    name = "auction"
    trainers = (LotTrainer,)
    players = range(1, 2)
    lots = tuple(botsys.Candidate(f"lot {n}", (1.7e9 + n * 7 % 400,)) for n in range(400))

    def deal(self, loadouts, rng):
        return []

    def decision(self, taken):
        return None if taken else (0, botsys.CandidateChoice("lot", self.lots))

    def apply(self, taken, lot, rng):
        taken.append(lot.features[0] - 1.7e9 if lot else 0)

    def score(self, taken, seat):
        return taken[0]

    def observe(self, taken, seat):
        return {"one": 1}


def right_call(state, seat, decision, rng):
    first, second = state["dice"][seat]
    return first > second
