"""The baselines that do not search."""

from mustwin.arena.clock import Limit
from mustwin.arena.players import Seeded
from mustwin.ewn.rules.position import Move, Position, legal_moves_or_fail, target_cell


class RandomPlayer(Seeded):
    source = "random"

    def choose(self, position: Position, die: int, limit: Limit | None = None) -> Move:
        return self.chance.choice(legal_moves_or_fail(position, die))


class GreedyPlayer(RandomPlayer):
    """Wins if it can, else captures an enemy, else gets as near to the goal as it can."""

    source = "greedy"

    def choose(self, position: Position, die: int, limit: Limit | None = None) -> Move:
        def merit(move: Move) -> tuple[float, ...]:
            cell = target_cell(position, move) or 0
            victim = position.cells[cell]
            is_enemy = victim != 0 and (victim > 6) == position.red_to_move
            own_cell = cell if position.red_to_move else len(position.cells) - 1 - cell
            row, column = divmod(own_cell, position.size)
            wins = position.play(move).winner is not None
            return wins, is_enemy, min(row, column), row + column, self.chance.random()

        return max(legal_moves_or_fail(position, die), key=merit)
