"""The block kernel: solves all labellings of two geometries at once, from their successors.

A successor holds the opponent's chances, in a row for each of our labellings. A move only reorders
those rows, so choosing the best move and averaging over the die work on whole rows, in vectors. The
result is transposed at the end, since in its own block the roles are the other way round.

The lanes past the end of a row hold rubbish, which is never kept.
"""

from typing import Any

from numpy.typing import NDArray

from mustwin._core.compiled import compiled, inlined, subroutine
from mustwin._core.machine import (
    LANES,
    TILE_COLUMNS,
    add,
    advance,
    divide,
    load,
    maximum,
    minimum,
    multiply,
    pointer_like,
    prefetch,
    start_of,
    store,
    subtract,
    transpose_tile,
)
from mustwin.ewn.tables._geometries import Integers
from mustwin.ewn.tables._steps import UNCHANGED, Steps
from mustwin.ewn.tables._successors import find_successors
from mustwin.ewn.tables._workspace import Workspace


@compiled
def solve_blocks(
    views: NDArray[Any], steps: Steps, blocks: Integers, work: Workspace, out: NDArray[Any]
) -> None:
    """Writes a run's blocks, and up to a vector of rubbish after the last of each slab."""
    view = views[0]
    # Successors are found one block ahead, so that they can be fetched while that block waits.
    for ahead in range(len(blocks) + 1):
        coming, moves = work.successors[ahead & 1], work.successors[~ahead & 1]
        if ahead < len(blocks):
            find_successors(view, steps, blocks[ahead, 0], blocks[ahead, 1], coming)
        if ahead == 0:
            continue
        mover, waiter = blocks[ahead - 1, 0], blocks[ahead - 1, 1]
        rows = columns = start_of(steps.relabelled[UNCHANGED])
        if view.rank[waiter] < 0:  # The successors are those of the mirror image.
            rows = start_of(steps.relabelled[steps.mirror[mover].relabelling])
            columns = start_of(steps.relabelled[steps.mirror[waiter].relabelling])
        padding = (ahead - 1 >> work.slab_shift) * work.slab_padding
        target = advance(start_of(out), (ahead - 1) * work.rows * work.columns + padding)
        if work.columns == 1:
            _solve_against_lone_stone(steps, work, moves, rows, target)
        else:
            for slot in range(work.stones):
                _choose_direction(steps, work, slot, moves[slot], coming[slot])
            _roll_die(work)
            _store_transposed(work, rows, columns, target)


@inlined
def _choose_direction(steps: Steps, work: Workspace, slot: int, moves: Any, coming: Any) -> None:
    """Fills `best[vector of columns, row, slot]` with the least chance that a stone can leave."""
    first, first_stride, first_order = _rows_after(steps, work, moves, 0)
    second, second_stride, second_order = _rows_after(steps, work, moves, 1)
    third, third_stride, third_order = _rows_after(steps, work, moves, 2)
    best = advance(start_of(work.best), slot * LANES)
    wanted, fetched = (coming[0].address, coming[1].address, coming[2].address), 0
    for column in range(0, work.width, LANES):
        for row in range(work.rows):
            # A little at a time: a burst would stall on the few misses that a core can track.
            prefetch(wanted[0] + fetched)
            prefetch(wanted[1] + fetched)
            prefetch(wanted[2] + fetched)
            fetched += work.bytes_per_vector
            least = load(first, first_order[row] * first_stride + column)
            least = minimum(least, load(second, second_order[row] * second_stride + column))
            least = minimum(least, load(third, third_order[row] * third_stride + column))
            store(best, 0, least)
            best = advance(best, work.stones * LANES)


@inlined
def _rows_after(steps: Steps, work: Workspace, moves: Any, direction: int) -> tuple[Any, int, Any]:
    """A move's rows, over our own columns: their start, their stride and their order."""
    move = moves[direction]
    order = start_of(steps.relabelled[move.row_relabelling])
    if move.address == 0:
        return start_of(work.zeros), 0, order
    if not move.captures:
        return pointer_like(work.zeros, move.address), work.columns, order
    plane = advance(start_of(work.captured), direction * work.height * work.width)
    _spread_captured(steps, work, move, plane)
    return plane, work.width, order


@subroutine
def _spread_captured(steps: Steps, work: Workspace, move: Any, plane: Any) -> None:
    """Spreads a successor with one enemy stone fewer over our own columns.

    Only rows are cheap to reorder, so its columns become rows for a moment.
    """
    columns = start_of(work.column_order)
    for column in range(work.columns):
        remaining = steps.relabelled[move.column_relabelling, column]
        columns[column] = steps.relabelled[move.column_mirroring, remaining]
    successor, narrow = pointer_like(work.zeros, move.address), work.columns_after_capture
    rows, turned = start_of(steps.relabelled[move.row_mirroring]), start_of(work.transposed)
    if move.row_mirroring == UNCHANGED:  # Its whole last tile would lead out of the block.
        rows = start_of(work.same_rows)
    _transpose(successor, narrow, rows, work.rows, narrow, turned, work.height)
    _transpose(turned, work.height, columns, work.columns, work.rows, plane, work.width)


@inlined
def _roll_die(work: Workspace) -> None:
    """Fills `result` with our chance: the mean over the die, moving the better stone each time."""
    best, zeros = start_of(work.best), load(start_of(work.zeros), 0)
    for column in range(0, work.width, LANES):
        for row in range(work.rows):
            slots = start_of(work.rolled[row])
            total = eighths = zeros
            for die in range(6):
                least = minimum(load(best, slots[2 * die]), load(best, slots[2 * die + 1]))
                total, eighths = add(total, least), add(eighths, divide(least, 8))
            chance = _our_chance(total, eighths, work.scale)
            store(start_of(work.result), row * work.width + column, chance)
            best = advance(best, work.stones * LANES)


@inlined
def _our_chance(total: Any, eighths: Any, scale: int) -> Any:
    """(6 * scale - sum + 3) // 6 for a sum of six chances, kept off 0 and `scale` unless certain.

    The sum outgrows a lane, and wider lanes would halve the speed. So it comes as `total`, which
    has wrapped round, and `eighths`, the sum of each term's eighth. Then sum = 8 * eighths + rest.
    """
    rest = subtract(total, multiply(eighths, 8))
    mean = add(eighths, divide(add(eighths, divide(add(rest, 2), 2)), 3))  # (sum + 2) // 6
    may_lose = minimum(maximum(eighths, rest), 1)
    may_win = minimum(subtract(6 * scale // 8, eighths), 1)
    return maximum(subtract(scale, maximum(mean, may_lose)), may_win)


@inlined
def _store_transposed(work: Workspace, rows: Any, columns: Any, target: Any) -> None:
    result, turned = start_of(work.result), start_of(work.transposed)
    if work.rows == 1:
        for column in range(work.columns):
            target[column] = result[columns[column]]
        return
    _transpose(result, work.width, rows, work.rows, work.columns, turned, work.height)
    # In order, so that each row overwrites the rubbish after the one before.
    for column in range(work.columns):
        source = advance(turned, columns[column] * work.height)
        for row in range(0, work.rows, LANES):
            store(target, column * work.rows + row, load(source, row))


@subroutine
def _transpose(
    source: Any, stride: int, order: Any, rows: int, columns: int, target: Any, target_stride: int
) -> None:
    """target[column, row] = source[order[row], column], in whole tiles."""
    for row in range(0, rows, LANES):
        for column in range(0, columns, TILE_COLUMNS):
            turned = advance(target, column * target_stride + row)
            tile_order = advance(order, row)
            transpose_tile(advance(source, column), stride, tile_order, turned, target_stride)


@subroutine
def _solve_against_lone_stone(
    steps: Steps, work: Workspace, moves: Any, rows: Any, target: Any
) -> None:
    """Rows of one entry would waste all lanes but one, so here the vectors run down the rows."""
    best, result = start_of(work.best), start_of(work.result)
    for slot in range(work.stones):
        _choose_against_lone_stone(steps, work, moves[slot], advance(best, slot * work.height))
    for row in range(0, work.rows, LANES):
        total = eighths = load(start_of(work.zeros), 0)
        for first in range(work.stones):
            for second in range(first, work.stones):
                least = load(best, first * work.height + row)
                least = minimum(least, load(best, second * work.height + row))
                faces = load(start_of(work.faces[first, second]), row)
                total = add(total, multiply(faces, least))
                eighths = add(eighths, multiply(faces, divide(least, 8)))
        store(result, row, _our_chance(total, eighths, work.scale))
    for row in range(work.rows):
        target[row] = result[rows[row]]


@inlined
def _choose_against_lone_stone(steps: Steps, work: Workspace, moves: Any, best: Any) -> None:
    for direction in range(3):
        move = moves[direction]
        chances = pointer_like(best, move.address) if move.address else start_of(work.zeros)
        if move.address and move.row_relabelling != UNCHANGED:
            order, reordered = steps.relabelled[move.row_relabelling], start_of(work.transposed)
            for row in range(work.rows):
                reordered[row] = chances[order[row]]
            chances = reordered
        so_far = best if direction else chances
        for row in range(0, work.rows, LANES):
            store(best, row, minimum(load(so_far, row), load(chances, row)))
