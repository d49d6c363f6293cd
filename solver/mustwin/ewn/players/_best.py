"""The lookup-first player."""

from mustwin.arena._players import Limit
from mustwin.ewn._notation import BOARD_SIZES
from mustwin.ewn._position import Move, Position, checked_die, legal_moves_or_fail
from mustwin.ewn.players._clock import seconds_for_move
from mustwin.ewn.search._analysis import Analyst
from mustwin.ewn.tables._tables import Tables, notice_if_missing


class BestPlayer:
    """`source` says where the last move came from: table, solved, search, or forced."""

    def __init__(
        self, tables: Tables | None, seconds: float | None = None, depth: int | None = None
    ) -> None:
        self.source: str | None = None
        self._analyst = Analyst(tables, seconds, depth)
        if tables:
            notice_if_missing(tables, 5)
        for board in BOARD_SIZES:
            self._analyst.prepare(board)

    def choose(self, position: Position, die: int, limit: Limit | None = None) -> Move:
        moves = legal_moves_or_fail(position, die)
        winning = [move for move in moves if position.play(move).winner]
        if winning or len(moves) == 1:
            self.source = "forced"
            return (winning or moves)[0]
        seconds = seconds_for_move(position, limit, self._analyst.seconds)
        face = checked_die(die, position.red_to_move)
        move, self.source = self._analyst.choose(position, face, seconds)
        return move
