"""What the players that search share: a board, forced moves, and the clock."""

import abc
import itertools

from mustwin.arena._players import Limit, Seeded
from mustwin.gobang._position import Position
from mustwin.gobang._rules import Rules
from mustwin.gobang.threats._board import ATTACKER, DEFENDER
from mustwin.gobang.threats._searcher import Searcher
from mustwin.gobang.threats._steps import Store

_MOVES_STILL_TO_COME = 20
_SHARE_OF_A_LIMIT, _RESERVE_SECONDS = 0.85, 0.03
_CAUTION = 4


def seconds_for_move(limit: Limit, wanted: float) -> float:
    by_clock = None if limit.clock is None else limit.clock / _MOVES_STILL_TO_COME
    allowed = [
        _SHARE_OF_A_LIMIT * s - _RESERVE_SECONDS for s in (limit.seconds, by_clock) if s is not None
    ]
    return max(min([wanted, *allowed]), 0)


class Thinker(Seeded, abc.ABC):
    def __init__(self) -> None:
        """Compiles before any clock runs."""
        self.source: str | None = None
        super().__init__()
        self._searcher = Searcher(Rules(), Store())
        self.choose(Position(Rules(), (112, 113, 127)), None, Limit(0.05))

    def begin(self, rules: Rules) -> None:
        if self._searcher.rules != rules:
            self._searcher = Searcher(rules, Store())

    def choose(self, position: Position, roll: None, limit: Limit) -> str:
        position.require_unfinished()
        self.begin(position.rules)
        searcher = self._searcher
        searcher.store = Store()
        searcher.set_up(position.line, position.mover)
        move = searcher.five(ATTACKER)
        if move is None:
            move = self.known_move(position)
        else:
            self.source = "forced"
        if (
            move is None
            and (block := searcher.five(DEFENDER)) is not None
            and position.allows(block)
        ):
            move, self.source = block, "forced"
        return position.rules.name(self.think(searcher, position, limit) if move is None else move)

    def known_move(self, position: Position) -> int | None:
        return None

    @abc.abstractmethod
    def think(self, searcher: Searcher, position: Position, limit: Limit) -> int:
        """The searcher is set up, with the mover as its attacker."""

    @staticmethod
    def promising(searcher: Searcher, position: Position, count: int) -> list[int]:
        rules = position.rules
        if not position.line:
            return [rules.rows // 2 * rules.columns + rules.columns // 2]
        legal = filter(position.allows, searcher.ranked(ATTACKER, _CAUTION))
        return list(itertools.islice(legal, count))
