"""An engine with only the required calls: each seat names a number, and the higher wins.

A file called `fault` in its folder says how it goes wrong at its next `apply`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

FAULT, SLOTS = Path("fault"), {}
NONSENSE = {
    "seat": {"seat": 7, "decision": {"kind": "yes-no", "name": "call"}},
    "kind": {"seat": 0, "decision": {"kind": "maybe", "name": "call"}},
    "moves": {"seat": 0, "decision": {"kind": "choice", "name": "call", "moves": []}},
    "empty": {},
    "unscored": {"decision": None, "scores": [1]},
    "refusal": {"error": "no such card"},
    "number": 3,
}


def go_wrong(fault):
    if fault in NONSENSE:
        return NONSENSE[fault]
    child = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
    Path("pids").write_text(f"{os.getpid()} {child.pid}")
    print("the deck is on fire", file=sys.stderr, flush=True)
    if fault == "crash":
        sys.exit(3)
    if fault == "print":
        print("Ann draws a card", flush=True)
    time.sleep(600)
    return None


def answer(name, slot, *given):
    if name == "hello":
        return {"protocol": 1}
    if name == "observe":
        return {"view": {"named": len(SLOTS[slot])}}
    if name == "apply" and FAULT.exists():
        return go_wrong(FAULT.read_text())
    named = SLOTS[slot] = [] if name == "deal" else [*SLOTS[slot], given[0]]
    decision = {"kind": "integer", "name": "call", "low": 1, "high": 3}
    return {"seat": len(named), "decision": decision if len(named) < 2 else None, "scores": named}


for line in sys.stdin:
    print(json.dumps([answer(*call) for call in json.loads(line)]), flush=True)
