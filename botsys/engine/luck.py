"""Randomness keyed by seed, game and move, so that no result depends on how work is split."""

import hashlib

import numpy as np

from botsys.decisions.picks import Origin
from botsys.support.arrays import Floats, Ints, Keys
from botsys.support.compiled import kernel

_OWN_STREAMS = 2**40
"""Where bots' private keys start in a move's random stream, far past the seats' draws."""


def derive_seed(*parts: object) -> int:
    """A 63-bit seed for one purpose. Different parts give unrelated streams."""
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def game_keys(seed: int, games: Ints) -> Keys:
    """One key for each numbered game."""
    return fold(np.full(len(games), seed, np.uint64), games)


def own_keys(origin: Origin) -> Keys:
    """A random key for each pick, for the bot's own use. It reveals nothing of the coming dice."""
    return fold(origin.luck[origin.rows], _OWN_STREAMS + origin.seats)


@kernel
def mix(key: np.uint64, number: int) -> np.uint64:
    """Output `number` of the SplitMix64 stream that starts at `key`."""
    bits = key + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def fold(keys: Keys, numbers: Ints) -> Keys:
    """A fresh key from each key and its number."""
    folded = np.empty_like(keys)
    for index in range(len(keys)):
        folded[index] = mix(keys[index], numbers[index])
    return folded


@kernel
def fraction(luck: np.uint64, seat: int) -> float:
    """A uniform draw in [0, 1) for this seat, from the move's random key `luck`."""
    return float(mix(luck, seat) >> np.uint64(11)) * 2.0**-53


@kernel
def draw(probabilities: Floats, luck: Keys, rows: Ints, seats: Ints) -> Ints:
    """Draw an option for each pick, by its game's luck and its seat. Chance 0 is never drawn."""
    drawn = np.empty(len(rows), np.int64)
    for pick in range(len(rows)):
        left = fraction(luck[rows[pick]], seats[pick])
        choice = 0
        for option in range(probabilities.shape[1]):
            chance = probabilities[pick, option]
            choice = option if (chance > 0) & (left >= 0) else choice
            left -= chance
        drawn[pick] = choice
    return drawn
