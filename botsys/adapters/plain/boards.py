"""The boards in a view, with the layers that hold each side's pieces drawn as one."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from botsys.adapters.plain.authored import random_moves
from botsys.adapters.plain.drawing import layout_of
from botsys.adapters.plain.encoded import EncodedRules
from botsys.decisions.wording import answer_in_words
from botsys.encoder.data import plain, words
from botsys.encoder.seats import Path
from botsys.engine.boards import SAMPLED_MOVES, Marks, SampledMove, legend_of
from botsys.engine.presenter import Json

_BLANKS = {"0", "-1", "None", "False", "", " ", ".", "-", "_", "EMPTY", "empty", "NONE"}
"""Values that may mean an empty square. The commonest on a game's opening board is used."""

Layers = dict[str, np.ndarray]
"""Each board plane as a 2-D array of strings, by name."""


class Step(NamedTuple):
    """A sampled move, between two views by one seat."""

    seat: int
    label: str
    before: Any
    after: Any


class Boards:
    """Draws the boards in one seat's views. A mark's owner may depend on who is viewing."""

    def __init__(
        self, places: Sequence[tuple[Path, tuple[int, int]]], opening: Any, steps: Sequence[Step]
    ) -> None:
        self._places = places
        first = self._words(opening)
        self._blanks = {name: _blank_in(layer) for name, layer in first.items()}
        moves = [(step, self._layers(step.before), self._layers(step.after)) for step in steps]
        moves = [move for move in moves if _shapes(move[1]) == _shapes(move[2]) == _shapes(first)]
        owners = {name: _owner(name, moves) for name in first}
        owned = {name: seat for name, seat in owners.items() if seat is not None}
        is_one = len({*owned.values()}) > 1 and len({first[name].shape for name in owned}) == 1
        self._owners = owned if is_one else {}
        self._idle = {
            name
            for name in first.keys() - self._owners.keys()
            if self._owners and all(self._says_nothing(name, after) for *_, after in moves)
        }
        drawn = [(step, self._marks(before), self._marks(after)) for step, before, after in moves]
        self._legends = {
            name: legend_of([SampledMove(s.seat, s.label, a[name], b[name]) for s, a, b in drawn])
            for name in self._marks(self._layers(opening))
        }

    def draw(self, view: Any) -> list[Json]:
        boards = self._marks(self._layers(view)).items()
        return [{"name": name, "marks": own, **self._legends.get(name, {})} for name, own in boards]

    def _marks(self, layers: Layers) -> dict[str, Marks]:
        marks = {}
        if owned := [name for name in self._owners if name in layers]:
            merged = np.full(layers[owned[0]].shape, "", object)
            is_pair = sorted(self._owners.values()) == [0, 1]
            for place, name in enumerate(owned):
                merged[layers[name] != ""] = "xo"[self._owners[name]] if is_pair else str(place + 1)
            marks["board"] = merged.tolist()
        rest = (name for name in layers if name not in {*self._owners, *self._idle})
        return marks | {name: layers[name].tolist() for name in rest}

    def _says_nothing(self, name: str, layers: Layers) -> bool:
        """Whether a layer adds nothing to the pieces: it is uniform, or marks the empty squares."""
        is_on, taken = layers[name] != "", np.any([layers[n] != "" for n in self._owners], axis=0)
        return bool(is_on.all() or not is_on.any() or np.array_equal(is_on, ~taken))

    def _layers(self, view: Any) -> Layers:
        layers = self._words(view).items()
        return {name: np.where(own == self._blanks.get(name), "", own) for name, own in layers}

    def _words(self, view: Any) -> Layers:
        layers = {}
        for path, shape in self._places:
            cells = view
            for key in path:
                cells = cells.get(key) if isinstance(cells, dict) else None
            cells = np.array(cells, object)
            if not cells.size or cells.size % (shape[0] * shape[1]):
                continue
            if cells.ndim == 3 and cells.shape[2] < min(cells.shape[:2]):  # Planes come last.
                cells = np.moveaxis(cells, 2, 0)
            grid = cells.shape[-2:] if cells.ndim > 1 else shape
            planes = np.array([*map(_word, cells.ravel())], object).reshape(-1, *grid)
            for number, plane in enumerate(planes, 1):
                layers[(" ".join(path) or "board") + f" {number}" * (len(planes) > 1)] = plane
        return layers


@lru_cache(maxsize=256)
def boards_of(game: EncodedRules[Any], players: int, viewer: int) -> Boards:
    opening, steps = game.deal([{}] * players, random.Random(0)), []
    with suppress(Exception):  # Random play may meet a fault that no table does.
        for step in islice(_random_steps(game, players, viewer), SAMPLED_MOVES):
            steps.append(step)
    return Boards(layout_of(game).boards, plain(game.observe(opening, viewer)), steps)


def _random_steps(game: EncodedRules[Any], players: int, viewer: int) -> Iterator[Step]:
    rng = random.Random(0)
    for _ in range(SAMPLED_MOVES):
        moves = (
            (
                plain(game.observe(state, viewer)),
                asked and (asked[0], answer_in_words(asked[1], own)),
            )
            for state, asked, own in random_moves(game, players, rng)
        )
        for (before, made), (after, _) in pairwise(moves):
            assert made
            yield Step(*made, before, after)


def _word(cell: Any) -> str:
    return f"{cell:g}" if type(cell) in (float, bool) else words(cell)


def _shapes(layers: Layers) -> dict[str, tuple[int, ...]]:
    return {name: layer.shape for name, layer in layers.items()}


def _blank_in(layer: np.ndarray) -> str:
    counts = Counter(word for word in layer.ravel().tolist() if word in _BLANKS)
    return counts.most_common(1)[0][0] if counts else "0"


def _owner(name: str, moves: Sequence[tuple[Step, Layers, Layers]]) -> int | None:
    """The seat whose pieces a layer of flags holds: it alone sets them, and most of them stay."""
    setters, kept, held = set(), 0, 0
    for step, before, after in moves:
        if not {*after[name].ravel()} <= {"", "1"}:
            return None
        was_on, is_on = before[name] != "", after[name] != ""
        setters |= {step.seat} if (is_on & ~was_on).any() else set()
        kept, held = kept + (was_on & is_on).sum(), held + was_on.sum()
    return setters.pop() if len(setters) == 1 and 2 * kept > held else None
