"""The cone kernel: one strip of armies against all enemy armies, with either side to move.

The cone is a matrix, with a row for each army of one side and a column for each of the other's.
A move changes only the mover's army, so it leads to another row, or to another column:

                   tile 0   tile 1   tile 2      1. Each row of the strip, with its own side to
    earlier row   |........|...a....|........|      move: x = 1 - the mean over the die of the
    earlier row   |........|...b....|........|      least of a, b, ... The lanes are columns.
                  +--------+--------+--------+   2. Transpose the tile.
    the strip     |..c...d.|...x    |        |   3. Each column, with the other side to move, from
                  |..c...d.|...x    |        |      c, d, ... in the same way. The lanes are rows.
                  +--------+--------+--------+   4. Transpose back, for later rows to read.

Where two stones share a cell, the entry is that of the position in which the side that has just
moved has captured. So a capture needs no gather, only a blend with the army that lacks the stone.

Contract: the armies of a call are of one wave, and all earlier waves are done. Each entry of a real
position is then exactly what an endgame table of that precision would hold. Other lanes hold
rubbish, which no such entry depends on.
"""

from typing import NamedTuple

import numpy as np

from mustwin.core import simd
from mustwin.core.jit import Array, Numbers, as_int, compiled, inlined, subroutine
from mustwin.core.simd import Pointer, Vector, add, advance, load_wide, minimum, start_of, store
from mustwin.ewn.search.cone.armies import Stone
from mustwin.ewn.search.cone.schedule import ZEROS
from mustwin.ewn.tables.rounding import our_chance

WIDTH = simd.WIDE_LANES
TILE = WIDTH * WIDTH
_IN_ORDER = np.arange(simd.LANES, dtype=np.uint16)


class Matrix(NamedTuple):
    """What all threads share."""

    scale: int
    facing: int  # A place and the same cell as the enemy sees it add up to this.
    rows: Array[Array[Stone]]  # [row, stone], in the order of solving. They name slots, not armies.
    slots: Numbers  # [row]: where it goes with its own side to move, and with the other.
    columns: Array[Array[Stone]]  # [column, stone]
    tiles_kept: int  # The first tiles, which hold all columns that lack a stone.
    columns_on: (
        Numbers  # [tile, place as the rows see it]: a bit for each column with a stone there.
    )
    values: Numbers  # [tile, slot, lane]


class Workspace(NamedTuple):
    """One thread's."""

    rows_on: Numbers  # As `columns_on`, for the strip.
    tile: Numbers  # [row, column]
    rows_turn: Numbers  # [column, row]: the strip with the rows' side to move.
    columns_turn: Numbers  # The same with the other to move: the tiles kept, and one more.


@compiled
def solve_strips(matrix: Matrix, work: Workspace, first: int, end: int) -> None:
    for start in range(first, end, WIDTH):
        count = min(end - start, WIDTH)
        for place in range(len(work.rows_on)):
            work.rows_on[place] = 0
        for lane in range(count):
            stones = matrix.rows[start + lane]
            for number in range(len(stones)):
                work.rows_on[matrix.facing - stones[number].place] |= 1 << lane
        for tile in range(len(matrix.values)):
            _solve_tile(matrix, work, start, count, tile)


@inlined
def _solve_tile(matrix: Matrix, work: Workspace, start: int, count: int, tile: int) -> None:
    size = matrix.values.shape[1] * WIDTH
    values, square = advance(start_of(matrix.values), tile * size), start_of(work.tile)
    rows_turn, columns_turn = start_of(work.rows_turn), start_of(work.columns_turn)
    columns_on, zeros = start_of(matrix.columns_on[tile]), load_wide(values, ZEROS)
    for lane in range(count):
        # Memory is the limit, so it is kept busy throughout: half of the rows are fetched here,
        # and the next tile's other half while the columns are solved.
        if lane % 2 == 0 and (WIDTH + lane) // 2 < count:
            _prefetch_row(matrix, start + (WIDTH + lane) // 2, values, columns_on)
        chances = _chances(matrix.rows[start + lane], values, values, columns_on, matrix.scale)
        store(square, lane * WIDTH, chances)
        if matrix.slots[start + lane, 0] != ZEROS:
            store(values, matrix.slots[start + lane, 0] * WIDTH, chances)
    _transpose(square, advance(rows_turn, tile * TILE))
    store(rows_turn, 0, zeros)  # The empty army, where a winning move leads.
    solved = advance(columns_turn, min(tile, matrix.tiles_kept) * TILE)
    rows_on, coming = start_of(work.rows_on), advance(values, size)
    for lane in range(tile == 0, WIDTH):
        if lane % 2 and lane // 2 < count:
            _prefetch_row(matrix, start + lane // 2, coming, start_of(matrix.columns_on[tile + 1]))
        column = tile * WIDTH + lane
        chances = _chances(matrix.columns[column], rows_turn, columns_turn, rows_on, matrix.scale)
        store(solved, lane * WIDTH, chances)
    _transpose(solved, square)
    for lane in range(count):
        if matrix.slots[start + lane, 1] != ZEROS:
            store(values, matrix.slots[start + lane, 1] * WIDTH, load_wide(square, lane * WIDTH))


@inlined
def _chances(
    army: Array[Stone], theirs: Pointer, ours: Pointer, enemies_on: Pointer, scale: int
) -> Vector:
    """Against WIDTH enemies at once. In `theirs` they are to move, and in `ours` the army is."""
    total = eighths = previous = captured = load_wide(theirs, ZEROS)
    hit = 0
    for number in range(len(army)):
        stone = army[number]
        if stone.place == 0:
            continue
        least = load_wide(theirs, stone.moves[0] * WIDTH)
        least = minimum(least, load_wide(theirs, stone.moves[1] * WIDTH))
        least = minimum(least, load_wide(theirs, stone.moves[2] * WIDTH))
        total, eighths = _add_faces(total, eighths, least, stone.own_faces)
        if stone.shared_faces:
            total, eighths = _add_faces(
                total, eighths, minimum(least, previous), stone.shared_faces
            )
        enemies, previous = enemies_on[stone.place], least
        # With no enemy there, the slot of zeros is read, which is in the cache.
        without = load_wide(ours, stone.without * (enemies != 0) * WIDTH)
        captured, hit = simd.blend(enemies, without, captured), hit | enemies
    chances: Vector = simd.blend(hit, captured, our_chance(total, eighths, scale))
    return chances


@inlined
def _add_faces(total: Vector, eighths: Vector, chance: Vector, faces: int) -> tuple[Vector, Vector]:
    eighth = simd.divide(chance, 8)
    if faces > 1:
        chance, eighth = simd.multiply(chance, faces), simd.multiply(eighth, faces)
    return add(total, chance), add(eighths, eighth)


@inlined
def _prefetch_row(matrix: Matrix, row: int, values: Pointer, columns_on: Pointer) -> None:
    for number in range(len(matrix.rows[row])):
        stone = matrix.rows[row, number]
        for direction in range(3):
            _prefetch_slot(values, as_int(stone.moves[direction]))
        _prefetch_slot(values, stone.without * (columns_on[stone.place] != 0))
    _prefetch_slot(values, as_int(matrix.slots[row, 0]))
    _prefetch_slot(values, as_int(matrix.slots[row, 1]))


@inlined
def _prefetch_slot(values: Pointer, slot: int) -> None:
    simd.prefetch(advance(values, slot * WIDTH))
    simd.prefetch(advance(values, slot * WIDTH + 32))


@subroutine
def _transpose(source: Pointer, target: Pointer) -> None:
    for row in range(0, WIDTH, simd.LANES):
        for column in range(0, WIDTH, simd.TILE_COLUMNS):
            part, turned = (
                advance(source, row * WIDTH + column),
                advance(target, column * WIDTH + row),
            )
            simd.transpose_tile(part, WIDTH, start_of(_IN_ORDER), turned, WIDTH)
