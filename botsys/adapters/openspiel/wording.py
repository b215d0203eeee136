"""What an OpenSpiel game's own strings say: what a seat sees, and which moves all may know."""

import random
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from time import monotonic
from typing import Any

from botsys.adapters.openspiel.loading import tensor_of
from botsys.adapters.openspiel.rules import SpielRules
from botsys.engine.presenter import Json
from botsys.engine.telling import seat_name

SAMPLED_STATES, PATIENCE = 200, 3
_FIELD = re.compile(r"([A-Za-z][\w ']*?)(?::\s*|\s+(?=\d+$))(.*)")
_PLAYER = re.compile(r"\b(?:Player ?|Pl|P)(\d)\b")
_MOVER = re.compile(r"(current )?player|dealer", re.IGNORECASE)
_BY_SEAT = re.compile(r"money|points|scores|ante|bids|tricks won|\w*contribution", re.IGNORECASE)


def seen_in_words(spiel: Any, state: Any, seat: int) -> str:
    """What a seat may know, in the game's own words if it has any."""
    kind, (tensor, _) = spiel.get_type(), tensor_of(spiel)
    if kind.provides_observation_string and tensor == "observation_tensor":
        return str(state.observation_string(seat))
    if kind.provides_information_state_string:
        return str(state.information_state_string(seat))
    return " ".join(f"{number:g}" for number in getattr(state, tensor)(seat))


def fields_in(text: str, players: int) -> Json | None:
    """The fields of a text such as "[Pot: 4][Money: 97 99]", or with one on each line."""
    lines = re.findall(r"\[(.*?)\]", text) if text.startswith("[") else text.splitlines()
    found = [_FIELD.fullmatch(line.strip()) for line in lines if line.strip()]
    fields = {each[1]: each[2] for each in found if each}
    if len(found) < 2 or len(fields) < len(found):
        return None
    fields.pop("Observer", None)
    return {_with_seats(name, players): _value(name, own, players) for name, own in fields.items()}


def is_public(game: SpielRules, state: Any, action: int) -> bool:
    """Whether every other seat sees which move this is, so that telling it gives nothing away."""
    spiel = game.spiel
    with suppress(RuntimeError):  # Some games have no words for a state in which chance moves.
        if not _is_told_apart(spiel, state, action):
            return False
        if _shows_every_move(game):
            return True
        # A move may differ from the others and still hide something, as a card put face down does.
        label, after = state.action_to_string(action).strip(), state.child(action)
        word = re.compile(rf"(?<!\w){re.escape(label)}(?!\w)")
        pairs = zip(_others_see(spiel, state, state), _others_see(spiel, state, after), strict=True)
        is_shown = all(len(word.findall(now)) > len(word.findall(then)) for then, now in pairs)
        return is_shown and not label.isdigit()
    return False


def random_moves(spiel: Any) -> Iterator[tuple[Any, int]]:
    """A state and the move that is made in it, from one seeded random game after another."""
    rng = random.Random(0)
    while True:
        state = spiel.new_initial_state()
        while not state.is_terminal():
            action = rng.choice(state.legal_actions())
            if not state.is_chance_node():
                yield state, action
            state = state.child(action)


@cache
def _shows_every_move(game: SpielRules) -> bool:
    """Whether all sampled moves are public. False if sampling is too slow, as in bridge."""
    sampled, end = islice(random_moves(game.spiel), SAMPLED_STATES), monotonic() + PATIENCE
    return all(monotonic() < end and _is_told_apart(game.spiel, *move) for move in sampled)


def _is_told_apart(spiel: Any, state: Any, action: int) -> bool:
    """Whether each other seat would have seen something else after any other move."""
    seen = _others_see(spiel, state, state.child(action))
    others = (state.child(other) for other in state.legal_actions() if other != action)
    return not any(
        this == that
        for other in others
        for this, that in zip(seen, _others_see(spiel, state, other), strict=True)
    )


def _others_see(spiel: Any, before: Any, state: Any) -> list[str]:
    seats = (seat for seat in range(spiel.num_players()) if seat != before.current_player())
    return [seen_in_words(spiel, state, seat) for seat in seats]


def _value(name: str, text: str, players: int) -> Any:
    words = text.split()
    if _MOVER.fullmatch(name) and re.fullmatch(r"-?\d+", text):
        return seat_name(int(text)) if 0 <= int(text) < players else None
    if _BY_SEAT.fullmatch(name) and len(words) == players:
        return {"seats": words}
    return _with_seats(text, players)


def _with_seats(text: str, players: int) -> str:
    return _PLAYER.sub(lambda n: seat_name(int(n[1])) if int(n[1]) < players else n[0], text)
