"""What the network sees of a cell: the eight cells around it in each of its four lines.

A line's *pattern* is 16 bits, a byte for the attacker's stones and one for the defender's. A cell
beyond the edge is set in both. A side's *shape* is what of that line it could use for a row through
the cell, read either way round:

    X O . X * X . . O      The line, around the cell at the star.
        . X * X . .        X's shape. O has none: these stones leave it no room.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from mustwin.gobang.rules.board import DIRECTIONS, Rules

K = 5  # The only length of row that the network knows.
DISTANCES = (-4, -3, -2, -1, 1, 2, 3, 4)  # One for each bit of a side's byte.
NEIGHBOURS = len(DIRECTIONS) * len(DISTANCES)
# A cell's four patterns make one word. These are the attacker's bits in it, neighbour by neighbour.
BITS = np.array([1 << 16 * line + bit for line in range(4) for bit in range(8)])
ATTACKERS_BYTES, WITHIN_TWO = 0x00FF00FF00FF00FF, 0x003C003C003C003C


def geometry(rules: Rules, beyond: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each cell, the cells whose `BITS` it sets, and its patterns on the empty board."""
    offsets = np.array([(x * far, y * far) for x, y in DIRECTIONS for far in DISTANCES])
    places = np.stack(np.divmod(np.arange(rules.cells), rules.columns)[::-1], axis=1)[:, None]

    def cells_at(spots: NDArray[np.int64]) -> NDArray[np.int64]:
        is_inside = ((spots >= 0) & (spots < (rules.columns, rules.rows))).all(axis=2)
        return np.where(is_inside, spots @ (1, rules.columns), beyond)

    edges = (cells_at(places + offsets) == beyond) @ BITS
    return cells_at(places - offsets), edges | edges << 8


@functools.cache
def shapes() -> tuple[NDArray[np.int64], list[str]]:
    """By pattern, the number of the shape of the side in its low byte; and each shape's picture."""
    # Each half of a line is 4 bits of either side's, which are read outwards until one blocks.
    halves = [_half(own, other) for other in range(16) for own in range(16)]
    distinct = sorted(set(halves))
    pairs = [[_picture(left, right) for right in distinct] for left in distinct]
    pictures = sorted({picture for row in pairs for picture in row})
    numbers = {picture: number for number, picture in enumerate(pictures)}
    table = np.array([[numbers[picture] for picture in row] for row in pairs])
    half = np.array([distinct.index(each) for each in halves])
    backwards = np.array([int(f"{bits:04b}"[::-1], 2) for bits in range(16)])
    other, own = np.divmod(np.arange(1 << 16), 256)
    left = half[backwards[other & 15] * 16 + backwards[own & 15]]
    return table[left, half[(other >> 4) * 16 + (own >> 4)]], pictures


def _half(own: int, other: int) -> str:
    marks = ("O" if other >> bit & 1 else "X" if own >> bit & 1 else "." for bit in range(4))
    return "".join(marks).partition("O")[0]


def _picture(left: str, right: str) -> str:
    picture = f"{left[::-1]}*{right}"
    return min(picture, picture[::-1]) if len(picture) >= K else ""
