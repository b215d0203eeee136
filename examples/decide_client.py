"""Play a whole game of BANK: this program rolls the dice, and asks a server for each call.

Start `botsys serve`, then run `python decide_client.py [URL] [BOT ...]`.
"""

import argparse
import json
import random
import sys
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

ROUNDS, SAFE_ROLLS = 10, 3


def banks(url: str, bot: str, state: dict[str, Any]) -> bool:
    body = json.dumps({"game": "bank", "state": state}).encode()
    headers = {"Content-Type": "application/json"}
    with urlopen(Request(f"{url}/v1/bots/{quote(bot)}/decide", body, headers)) as response:
        return bool(json.load(response)["action"] == "bank")


def pot_after(pot: int, roll: int) -> int | None:
    """The pot after a throw, or None if a seven ends the round."""
    first, second = random.randint(1, 6), random.randint(1, 6)
    if first + second == 7:
        return pot + 70 if roll <= SAFE_ROLLS else None
    return 2 * pot if first == second and roll > SAFE_ROLLS else pot + first + second


def play_round(url: str, bots: list[str], players: list[dict[str, Any]], number: int) -> None:
    history: list[dict[str, int | None]] = [{"banked_at": None, "passed": None} for _ in bots]
    still_in, pot, roll = list(range(len(bots))), 0, 1
    while still_in and (after := pot_after(pot, roll)) is not None:
        pot = after
        table = {"round": number, "rounds": ROUNDS, "roll": roll, "pot": pot, "players": players}
        # Calls are sealed: everyone is asked before any call is applied.
        calls = {seat: banks(url, bots[seat], table | {"seat": seat}) for seat in still_in}
        for seat, call in calls.items():
            if call:
                players[seat].update(score=players[seat]["score"] + pot, banked=True)
                history[seat]["banked_at"] = pot
                still_in.remove(seat)
            elif roll >= 3:
                history[seat]["passed"] = pot
        roll += 1
    for player, entry in zip(players, history, strict=True):
        player.update(banked=False, history=[*player["history"], entry])


def main(url: str, bots: list[str]) -> None:
    players: list[dict[str, Any]] = [{"score": 0, "banked": False, "history": []} for _ in bots]
    for number in range(1, ROUNDS + 1):
        play_round(url.rstrip("/"), bots, players, number)
        scores = [player["score"] for player in players]
        print(f"Round {number:2}:", *(f"{b} {s:<6}" for b, s in zip(bots, scores, strict=True)))
    print("Winner:", " and ".join(b for b, s in zip(bots, scores, strict=True) if s == max(scores)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", default="http://127.0.0.1:8000")
    parser.add_argument("bots", nargs="*", default=["bot", "cautious", "bold", "threshold"])
    try:
        main(**vars(parser.parse_args()))
    except HTTPError as error:
        sys.exit(f"The server refused: {error.read().decode()}")
    except URLError as error:
        sys.exit(f"Cannot reach the server; is `botsys serve` running? ({error.reason})")
