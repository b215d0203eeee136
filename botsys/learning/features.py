"""Make a new model's inputs from the steps that it first sees: scalings, bins and patterns."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from math import prod

import numpy as np

from botsys.engine.spec import Board
from botsys.models.encoding import Cell, Patterns, Scaling
from botsys.support.arrays import Floats, Ints

MOST_BINS = 16
MOST_FILLINGS = 2**16
"""The most entries in one pattern: the product of its cells' numbers of bins."""
MOST_CROSSED = 24
"""The most numbers off the board that get a pattern for each pair of them."""
FEW_STATES = 4
"""A board whose squares have at most this many states also gets diagonal lines as patterns."""
UNSEEN_LEVELS = 4
"""Extra bins above a square's highest value so far, for values that only good play reaches."""
UNSEEN_SHARE = 0.01
"""Views count as few if the Good-Turing chance that the next one is new is below this."""
RARE, FEWEST_WINSORIZED = 500, 20


@np.errstate(invalid="ignore")  # The fit that follows reports an infinite feature.
def winsorized(numbers: Floats) -> Floats:
    """Clip rare outliers, along the first axis. Values as common as 1 row in RARE are kept."""
    if len(numbers) < FEWEST_WINSORIZED:
        return numbers
    lone = max(len(numbers) // RARE, 1)
    low, high = np.partition(numbers, (lone, -1 - lone), axis=0)[[lone, -1 - lone]]
    # Where all but a few are equal, those few are all that there is to learn from.
    reach = np.where(high > low, high - low, np.inf)
    drawn_in: Floats = numbers.clip(low - reach, high + reach)
    return drawn_in


def scaling_of(rows: Floats) -> Scaling:
    """Centre on the median, and scale by the upper quartile of the non-zero distances from it.

    Outliers move neither, and a flag that is mostly 0 stays 0 or 1.
    """
    centres = np.quantile(rows, 0.5, axis=0, method="lower") if rows.size else np.zeros(0)
    gaps = (gap[gap > 0] for gap in np.abs(rows - centres).T)
    units = [np.quantile(gap, 0.75, method="lower") if len(gap) else 1.0 for gap in gaps]
    return Scaling(centres, np.maximum(np.array(units, np.float64), 1e-300))


def patterns_of(terms: Floats, boards: Sequence[Board], most_entries: int) -> Patterns:
    """The patterns that fit in `most_entries`, most useful first. `boards` index into `terms`."""
    cells: list[Cell] = []
    on_boards: list[tuple[int, ...]] = []
    is_plain = np.ptp(terms, axis=0) > 0
    for board in boards:
        squares, grids = _squares(terms, board)
        is_simple = squares[0].bins <= FEW_STATES
        squares = _with_supports(squares, grids) or squares
        places = len(cells) + np.arange(len(squares)).reshape(board.rows, board.columns)
        on_boards += _shapes(places, is_simple, squares[0].bins, most_entries)
        cells += squares
        is_plain[board.first : board.first + board.size] = False
    plain = range(len(cells), len(cells) + int(is_plain.sum()))
    cells += [Cell((t,), (1.0,), _edges(terms[:, t])) for t in np.flatnonzero(is_plain).tolist()]

    whole_view = tuple(cell for cell in range(len(cells)) if cells[cell].bins > 1)
    if are_few(terms):  # A table with an entry for each view makes pairs redundant.
        whole_view, crossed = (len(cells),), 0
        cells += each_view(terms).cells
    else:
        crossed = MOST_CROSSED

    richest = sorted(sorted(plain, key=lambda cell: -cells[cell].bins)[:crossed])
    wanted = [
        (),  # The empty pattern has one entry, which is the bias.
        *((cell,) for cell in plain if cells[cell].bins > 2),
        whole_view,
        *on_boards,
        *combinations(richest, 2),
    ]
    kept = []
    for pattern in dict.fromkeys(wanted):
        fillings = prod(cells[cell].bins for cell in pattern)
        if not pattern or fillings <= min(MOST_FILLINGS, most_entries):
            kept.append(pattern)
            most_entries -= fillings
    return Patterns(tuple(cells), tuple(kept))


def are_few(views: Floats) -> bool:
    """Whether these rows seem to be nearly all that there are: few of them occur only once."""
    _, counts = np.unique(views, axis=0, return_counts=True)
    return bool(np.sum(counts == 1) < UNSEEN_SHARE * len(views))


def each_view(terms: Floats) -> Patterns:
    """A pattern with an entry for each distinct row. A random projection tells the rows apart."""
    weights = np.random.default_rng(0).random(terms.shape[1]) / scaling_of(terms).units
    levels = np.unique(np.sum(np.unique(terms, axis=0) * weights, axis=1))
    edges = (levels[1:] + levels[:-1]) / 2
    cell = Cell(tuple(range(len(weights))), tuple(weights.tolist()), tuple(edges.tolist()))
    return Patterns((cell,), ((0,),))


def _squares(terms: Floats, board: Board) -> tuple[list[Cell], Floats]:
    """A cell for each square, and each row's grid. Plane p counts 2**p, to keep flags distinct."""
    places = board.first + np.arange(board.size).reshape(board.planes, -1)
    weights = 2.0 ** np.arange(board.planes)
    numbers = np.einsum("rps,p->rs", terms[:, places], weights)
    edges = _edges(numbers.ravel(), may_grow=board.planes == 1)
    squares = [Cell(tuple(own), tuple(weights.tolist()), edges) for own in places.T.tolist()]
    return squares, numbers.reshape(-1, board.rows, board.columns)


def _with_supports(squares: list[Cell], grids: Floats) -> list[Cell] | None:
    """Cells that also tell whether an empty square can be filled next, as in Connect Four.

    Each cell reads its square and the one that supports it. None if pieces do not always stack.
    """
    levels, counts = np.unique(grids, return_counts=True)
    if not 1 < len(levels) <= FEW_STATES:
        return None
    empty, places = levels[counts.argmax()], np.arange(len(squares)).reshape(grids.shape[1:])
    for turns in range(4):
        filled, turned = np.rot90(grids != empty, turns, (1, 2)), np.rot90(places, turns)
        if filled[:, :-1].any() and not (filled[:, :-1] & ~filled[:, 1:]).any():
            break
    else:
        return None
    # Weigh the square so heavily that the square beneath it only breaks ties.
    factor = 2 * np.ptp(levels) / np.diff(levels).min()
    edges = [
        (factor * (own + then) + under + beneath) / 2
        for (own, under), (then, beneath) in pairwise(product(levels, levels))
        if own != then or (own == empty and empty in (under, beneath))
    ]
    supports = dict(zip(turned[:-1].ravel().tolist(), turned[1:].ravel().tolist(), strict=True))
    floor, cells = levels[levels != empty][0], []
    for place, own in enumerate(squares):
        under = squares[supports[place]] if place in supports else Cell((), (), ())
        weights = *(float(factor * weight) for weight in own.weights), *under.weights
        shifted = tuple(float(edge - floor * (not under.terms)) for edge in edges)
        cells.append(Cell(own.terms + under.terms, weights, shifted))
    return cells


def _edges(numbers: Floats, may_grow: bool = False) -> tuple[float, ...]:
    """Bin edges, halfway between the values that occur or, if those are many, their quantiles."""
    levels = np.unique(numbers)
    if len(levels) > MOST_BINS:
        marks = (np.arange(MOST_BINS) + 0.5) / MOST_BINS
        levels = np.unique([levels[0], *np.quantile(numbers, marks[1:], method="lower")])
    elif may_grow and len(levels) > FEW_STATES:
        # Good play reaches higher values than random play did, so extrapolate more bins.
        for _ in range(min(UNSEEN_LEVELS, MOST_BINS - len(levels))):
            before, last = np.diff(levels[-3:])
            levels = np.append(levels, levels[-1] + last * np.clip(last / before, 1, 2))
    return tuple(((levels[1:] + levels[:-1]) / 2).tolist())


def _shapes(places: Ints, is_simple: bool, bins: int, room: int) -> Iterator[tuple[int, ...]]:
    """Every line of four squares, and then every block: 2×3, or 2×2 if those would be too large."""
    rows, columns = places.shape
    length = min(4, max(rows, columns))
    directions = [(0, 1), (1, 0), *([(1, 1), (1, -1)] if is_simple else [])]
    shapes = [[(down * n, across * n) for n in range(length)] for down, across in directions]
    are_large = bins < FEW_STATES or (bins == FEW_STATES and 2 * places.size * bins**6 <= room)
    blocks = [(2, 3), (3, 2)] if are_large else [(2, 2)]
    shapes += [[*product(range(height), range(width))] for height, width in blocks]
    for shape, row, column in product(shapes, range(rows), range(columns)):
        squares = [(row + down, column + across) for down, across in shape]
        if all(0 <= r < rows and 0 <= c < columns for r, c in squares):
            yield tuple(int(places[square]) for square in squares)
