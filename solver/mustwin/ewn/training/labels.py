"""Values for the positions of games: from the tables, else solved, else searched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mustwin.core.deadline import Deadline
from mustwin.ewn.rules.batch import Batch, values_before_the_roll
from mustwin.ewn.rules.packed import NO_MOVE, list_successors
from mustwin.ewn.rules.position import Position, move_index, stone_counts
from mustwin.ewn.search.cone.retrograde import Cone
from mustwin.ewn.search.estimates import evaluate_moves
from mustwin.ewn.search.root import Root, chance_of
from mustwin.ewn.tables.probe.api import Tables, search_tables_of
from mustwin.ewn.tables.sample import Sample


class Labeller(NamedTuple):
    """It goes by no clock, so the labels are repeatable."""

    tables: Tables | None
    solve_stones: int
    depth: int
    memory: float

    def label(self, games: Sequence[Sequence[Position]]) -> Sample:
        """Each game's positions come in the order of play, and there is at least one in all."""
        positions = [position for game in games for position in game]
        count, cells = len(positions), b"".join(position.cells for position in positions)
        rows: Sample = {
            "boards": np.frombuffer(cells, np.int8).reshape(count, 5, 5),
            "red_to_move": np.array([position.red_to_move for position in positions]),
            "values": np.full(count, np.nan),
            "move_values": np.full((count, 6, 3), np.nan),
            "source": np.full(count, "search"),
            "error": np.full(count, np.nan),
            "depth": np.zeros(count, np.int8),
        }
        ((_, sides),) = Batch(rows["boards"], rows["red_to_move"]).chunks(count)
        if self.tables:
            _look_up(self.tables, rows, sides)
        bits, first = search_tables_of(self.tables, 5).bits, 0
        for game in games:
            unknown = {
                row: position
                for row, position in enumerate(game, first)
                if sum(stone_counts(position)) <= self.solve_stones
                and rows["source"][row] != "table"
            }
            self._solve(rows, unknown, bits)
            first += len(game)
        rest = rows["source"] == "search"
        moves = evaluate_moves(rows["boards"][rest], rows["red_to_move"][rest], self.depth)
        rows["move_values"][rest], rows["depth"][rest] = moves, self.depth
        rows["values"][rest] = values_before_the_roll(sides[rest, 0], moves)
        return rows

    def _solve(self, rows: Sample, ending: dict[int, Position], bits: int) -> None:
        """One cone, from the first position whose cone fits, holds all the later ones."""
        roots = [(row, Root(position, None)) for row, position in ending.items()]
        for first in range(len(roots)):
            cone = Cone([root for _, root in roots[first:]], bits, 1)
            if cone.fits(self.memory) and (found := cone.solve(Deadline(None))):
                for (row, root), values in zip(roots[first:], found, strict=True):
                    rows["source"][row], rows["error"][row] = "solved", cone.error
                    rows["values"][row] = chance_of(root.value(values))
                    for move, value in values.items():
                        rows["move_values"][row][move_index(move)] = chance_of(value)
                return


def _look_up(tables: Tables, rows: Sample, sides: Any) -> None:
    values = tables.values(rows["boards"], rows["red_to_move"], "nan")
    moves = tables.move_values(rows["boards"], rows["red_to_move"], "nan")
    successors = np.empty((len(sides), 6, 3, 2), np.int64)
    list_successors(5, sides, successors)
    lacks_a_move = (np.isnan(moves) & (successors[..., 0] != NO_MOVE)).any(axis=(1, 2))
    known = ~np.isnan(values) & ~lacks_a_move
    rows["values"][known], rows["move_values"][known] = values[known], moves[known]
    rows["source"][known], rows["error"][known] = "table", tables.error
