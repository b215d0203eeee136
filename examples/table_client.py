"""Play a game of BANK at a table on a running `botsys serve`, with the standard library alone.

python examples/table_client.py [http://127.0.0.1:8000]
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import IncompleteRead
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen


def post(url: str, body: object, token: str = "") -> Any:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
        return json.load(response)


def follow(table_url: str) -> Iterator[dict[str, Any]]:
    """Every event once, in order. A stream that drops is taken up where it stopped."""
    seen = 0
    while True:
        url = f"{table_url}/events?after={seen}"
        with urlopen(url) as stream, suppress(ConnectionError, IncompleteRead):
            for line in stream:
                if line.startswith(b"data:"):
                    event = json.loads(line.removeprefix(b"data:"))
                    seen = event["id"]
                    yield event
        time.sleep(1)


def main(server: str) -> None:
    seats = [{"name": "Ann"}, {"bot": "bot"}, {"bot": "threshold:200"}]
    table = post(f"{server}/v1/tables", {"seats": seats, "rounds": 5})
    url, token = f"{server}/v1/tables/{table['id']}", table["tokens"][0]
    names = [seat["name"] for seat in table["seats"]]
    print(f"Watch at {server}/#/tables/{table['id']}")

    for event in follow(url):
        state, who = event["state"], " and ".join(names[seat] for seat in event["seats"])
        match event["type"]:
            case "asked":
                call = "bank" if state["pot"] >= 150 else "roll"
                post(f"{url}/moves", {"turn": event["turn"], "call": call}, token)
            case "banked" | "busted":
                print(f"Round {state['round']}: {who} {event['type']} at {state['pot']}")
            case "stopped":
                sys.exit(f"The table has stopped: {event['text']}")
            case "finished":
                print(f"{who} won with {max(player['score'] for player in state['players'])}")
                return


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", default="http://127.0.0.1:8000")
    try:
        main(parser.parse_args().url.rstrip("/"))
    except HTTPError as error:
        sys.exit(f"The server refused: {error.read().decode()}")
    except URLError as error:
        sys.exit(f"Cannot reach the server; is `botsys serve` running? ({error.reason})")
