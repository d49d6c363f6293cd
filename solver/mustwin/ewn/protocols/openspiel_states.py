"""OpenSpiel reaches a position only through actions, while a player is given just the position.

So a history is made up. `apply_action` checks neither a step's direction nor the die, which lets
stones slide home from the position. That, played backwards, leads from a set-up to the position.
"""

import heapq
import itertools
from collections.abc import Iterator

from mustwin.ewn.rules.position import Position
from mustwin.ewn.rules.setups import home_cells

DIRECTIONS = ("rightdown", "down", "right", "up", "leftup", "left")  # In OpenSpiel's order.
_OFFSETS = ((1, 1), (1, 0), (0, 1), (-1, 0), (-1, -1), (0, -1))
_SETUPS = list(itertools.permutations(range(1, 7)))
# For each cell, its neighbours and the direction to each.
_NEIGHBOURS = [
    {
        5 * (row + down) + column + right: direction
        for direction, (down, right) in enumerate(_OFFSETS)
        if 0 <= row + down < 5 and 0 <= column + right < 5
    }
    for row, column in itertools.product(range(5), repeat=2)
]

Step = tuple[int, int]  # From and to.


def turned(position: Position) -> Position:
    """The same game with the colours exchanged."""
    cells = bytes(stone and (stone + 5) % 12 + 1 for stone in reversed(position.cells))
    return Position(cells, not position.red_to_move)


def history_of(position: Position, die: int) -> Iterator[int]:
    """Red's set-up, blue's, and then rolls and moves in turn. Blue moves first."""
    start, steps = _way_from_home(position.cells)
    for red in (True, False):
        yield _SETUPS.index(tuple((start[cell] - 1) % 6 + 1 for cell in sorted(home_cells(red))))
    cells, red_to_move = bytearray(start), False
    while steps or red_to_move != position.red_to_move:
        is_due = steps and (cells[steps[0][0]] <= 6) == red_to_move
        origin, target = steps.pop(0) if is_due else _pass(cells)
        yield from (0, 12 * origin + 2 * _NEIGHBOURS[origin][target] + bool(cells[target]))
        cells[target], cells[origin], red_to_move = cells[origin], 0, not red_to_move
    yield die - 1


def _pass(cells: bytearray) -> Step:
    """From one empty cell to another, but not to a corner, where it would win."""
    empty = [cell for cell in range(1, 24) if not cells[cell]]
    return next((cell, other) for cell in empty for other in _NEIGHBOURS[cell] if other in empty)


def _way_from_home(goal: bytes) -> tuple[bytes, list[Step]]:
    """A best-first search backwards. While a stone is missing, each step undoes its capture."""
    waiting: list[tuple[int, bytes, list[Step]]] = [(_distance(goal), goal, [])]
    seen = {goal}
    while True:
        distance, cells, steps = heapq.heappop(waiting)
        if distance == 0:
            return cells, steps
        missing = next((stone for stone in range(1, 13) if stone not in cells), 0)
        for cell, stone in enumerate(cells):
            for origin in _NEIGHBOURS[cell] if stone else ():
                earlier = bytearray(cells)
                earlier[origin], earlier[cell] = stone, missing
                is_won = 0 < earlier[24] <= 6 or earlier[0] > 6
                if not cells[origin] and not is_won and (board := bytes(earlier)) not in seen:
                    seen.add(board)
                    heapq.heappush(waiting, (_distance(board), board, [(origin, cell), *steps]))


def _distance(cells: bytes) -> int:
    """0 for a set-up, whose stones' rows and columns add up to 8 a side. A missing one is far."""
    own_cells = (cell if stone <= 6 else 24 - cell for cell, stone in enumerate(cells) if stone)
    return sum(cell // 5 + cell % 5 for cell in own_cells) - 16 + 20 * (cells.count(0) - 13)
