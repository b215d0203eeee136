"""Another engine's game, with one decision of each kind."""

DECLARATION = """\
name = "duel"
features = ["x"]

[decisions.mulligan]
kind = "multiple-choice"
phrase = "mulligan"
options = ["Yes", "No"]

[decisions.bid]
kind = "integer"
phrase = "burdens"
high = 4

[decisions.attack]
kind = "yes-no"
phase = "combat"

[decisions.play]
kind = "candidate"
candidate_features = ["power"]

[decisions.discard]
kind = "subset"
candidate_features = ["power"]

[decisions.block]
kind = "assignment"
item_features = ["power"]
slot_features = ["power"]
"""
CARDS = [{"label": "Wolf", "features": [-1]}, {"label": "Wolf", "features": [1]}]
MULLIGAN = {"kind": "multiple-choice", "text": "Do you MULLIGAN?", "options": ["Yes", "No"]}
BID = {"kind": "integer", "name": "bid", "low": 0, "high": 4}
# Each decision, and the best action when x is -1 and when it is 1.
PLANTED = [
    (MULLIGAN, "Yes", "No"),
    (BID, 0, 4),
    ({"kind": "yes-no", "phase": "combat"}, False, True),
    ({"kind": "candidate", "name": "play", "candidates": CARDS}, None, 1),
    ({"kind": "subset", "name": "discard", "candidates": CARDS, "most": 1}, [0], [1]),
    ({"kind": "assignment", "name": "block", "items": CARDS, "slots": CARDS}, [1, 0], [0, 1]),
]


def state(decision, x=1):
    return {"features": [x], "decision": decision}


def declare(folder):
    (folder / "duel.toml").write_text(DECLARATION)
    return str(folder / "duel.toml")
