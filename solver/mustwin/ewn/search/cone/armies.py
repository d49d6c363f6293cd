"""Armies: all that one side can become, and the moves between them.

Stones only advance and keep their numbers, so each is somewhere in the rectangle ahead of it, or
captured. A stone's *digit* says where: 0 if it is captured, else counted back from the goal.
An army's *code* has these digits in mixed radix, so every move and every capture lowers it.
"""

import functools
import math
from typing import Any

import numpy as np

from mustwin.core.jit import Array, Numbers, Struct, as_int, compiled, field
from mustwin.ewn.rules.packed import FACES, place_of, target_of

EMPTY = 0  # The army without stones. It also stands for the result of a winning move.
_ARMIES_A_CALL = 100_000  # Ctrl-C waits for a compiled call.


class Stone(Struct):
    """One stone of one army."""

    moves: Numbers = field("i4", 3)  # The army after each. On an edge, the one move stands thrice.
    without: int = field("i4")  # The army after this stone's capture.
    place: int = field("u1")  # 0 if it is captured.
    own_faces: int = field("u1")  # The faces of the die that offer this stone alone.
    shared_faces: int = field("u1")  # Those that offer it and the next lower one.


def places_ahead(board: int, place: int) -> list[int]:
    """By digit. The goal is left out, for the game would be over."""
    row, column = divmod(place - 1, board)
    cells = (
        cell for cell in range(board**2 - 1) if cell // board >= row and cell % board >= column
    )
    return [0, *sorted((cell + 1 for cell in cells), reverse=True)]


@functools.lru_cache(maxsize=64)
def count_armies(board: int, side: int) -> int:
    """Without listing them: cell by cell, the ways to have placed each set of stones."""
    ahead = [places_ahead(board, place) for n in range(6) if (place := place_of(side, n))]
    sets = np.arange(1 << len(ahead))
    last_placed = [(sets >> n & 1, sets ^ 1 << n) for n in range(len(ahead))]
    ways = (sets == 0).astype(np.int64)
    for place in range(1, board**2):
        able = (last for last, places in zip(last_placed, ahead, strict=True) if place in places)
        ways = ways + sum(has * ways[before] for has, before in able)
    return int(ways.sum())


class Armies:
    """They are numbered by their set of stones and then by code, so each after all it leads to."""

    def __init__(self, board: int, side: int) -> None:
        self.board = board
        self._numbers = [n for n in range(6) if place_of(side, n)]
        self.ahead = [places_ahead(board, place_of(side, n)) for n in self._numbers]
        # By stone and place, what that adds to a code. The stone with most room counts most.
        self._terms, stride = np.zeros((len(self.ahead), 32), np.int32), 1
        places, codes = np.zeros((len(self.ahead), 1), np.uint8), np.zeros(1, np.int32)
        for stone in sorted(range(len(self.ahead)), key=lambda stone: len(self.ahead[stone])):
            ahead = self.ahead[stone]
            self._terms[stone, ahead] = stride * np.arange(len(ahead))
            free = [np.flatnonzero((places != (place or 255)).all(axis=0)) for place in ahead]
            kept, chosen = np.concatenate(free), np.repeat(ahead, list(map(len, free)))
            places, codes = places.take(kept, axis=1), codes[kept] + self._terms[stone, chosen]
            places[stone], stride = chosen, stride * len(ahead)
        sets = sum((places[n] != 0) * np.uint8(1 << k) for n, k in enumerate(self._numbers))
        order = np.argsort(sets, kind="stable")
        self.places = places.take(order, axis=1)  # By stone and army.
        self.sets: Numbers = np.take(sets, order)
        self._codes, self._by_code = codes[order], np.zeros(stride, np.int32)
        self._by_code[self._codes] = np.arange(len(order))

    def __len__(self) -> int:
        return len(self.sets)

    def number_of(self, side: int) -> int:
        places = [place_of(side, n) for n in self._numbers]
        assert all(place in ahead for place, ahead in zip(places, self.ahead, strict=True))
        return int(self._by_code[self._terms[range(len(places)), places].sum()])

    def stones(self, padding: int = 0) -> Any:
        """A `Stone` for each army and each stone of the side, and then so many empty armies."""
        stones = Stone.zeros(len(self) + padding, len(self.ahead))
        faces = _faces_by_set().take(self._numbers, axis=1).take(self.sets, axis=2)
        tables = self.places, self._codes, self._terms, self._by_code, faces
        for first in range(0, len(self), _ARMIES_A_CALL):
            _describe(self.board, *tables, stones, first, min(first + _ARMIES_A_CALL, len(self)))
        return stones


@compiled
def _describe(
    board: int,
    places: Numbers,
    codes: Numbers,
    terms: Numbers,
    by_code: Numbers,
    faces: Numbers,
    stones: Array[Array[Stone]],
    first: int,
    end: int,
) -> None:
    for army in range(first, end):
        for number in range(len(places)):
            stone, place = stones[army, number], as_int(places[number, army])
            if place == 0:
                continue
            rest = codes[army] - terms[number, place]
            stone.place, stone.without = place, by_code[rest]
            stone.own_faces, stone.shared_faces = faces[0, number, army], faces[1, number, army]
            legal = max(target_of(board, place, as_int(0)), target_of(board, place, as_int(1)))
            for direction in range(3):
                target = target_of(board, place, direction) or legal
                after = rest + terms[number, target]
                for other in range(len(places)):  # It may capture a stone of its own.
                    after -= terms[other, target] * (places[other, army] == target)
                stone.moves[direction] = EMPTY if target == board * board else by_code[after]


def size_of_codes(board: int, side: int) -> int:
    places = (place_of(side, stone) for stone in range(6))
    return math.prod(len(places_ahead(board, place)) for place in places if place)


@functools.cache
def _faces_by_set() -> Numbers:
    """Own and shared faces, by stone and by set of stones."""
    faces = FACES.T
    by_lower = np.bitwise_or.accumulate(np.pad(faces, ((1, 0), (0, 0))))[:-1]
    by_higher = np.bitwise_or.accumulate(np.pad(faces, ((0, 1), (0, 0)))[::-1])[-2::-1]
    return np.bitwise_count([faces & ~(by_lower | by_higher), faces & by_lower])
