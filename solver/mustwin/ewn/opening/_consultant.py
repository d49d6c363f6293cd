"""The book first, wherever it is deeper than a search would get."""

import math

from mustwin.ewn._answer import Answer
from mustwin.ewn._position import Move, Position, read_position, require_unfinished
from mustwin.ewn.opening._library import BOOK
from mustwin.ewn.search._analysis import Analyst
from mustwin.ewn.tables._tables import Tables

# In the opening, with the die known, on a fast core.
_SECONDS_FOR_SIX_PLIES, _TIMES_LONGER_A_PLY = 0.25, 6


def analyse(
    position: Position | str,
    die: int | None = None,
    *,
    tables: Tables | None = None,
    seconds: float | None = None,
    depth: int | None = None,
    book: bool = True,
) -> Answer:
    """The best answer that can be had in time, for any position. `source` says how good it is.

    The limit is one second unless given. A `depth` in plies alone makes the answer repeatable.
    The time starts once the code is compiled and the tables are open.
    """
    position, die = read_position(position, die)
    require_unfinished(position)
    consultant = Consultant(tables, seconds, depth, book)
    consultant.prepare(position.size)
    return consultant.answer(position, die)


class Consultant:
    def __init__(
        self, tables: Tables | None, seconds: float | None, depth: int | None, book: bool = True
    ) -> None:
        self._analyst, self._depth = Analyst(tables, seconds, depth), depth
        self._book = BOOK.in_use(tables).content if book else None
        self.seconds = self._analyst.seconds

    def prepare(self, board: int) -> None:
        self._analyst.prepare(board)
        if self._book:
            self._book.warm_up()

    def answer(self, position: Position, die: int | None) -> Answer:
        listed = self._book and self._book.answer(position, die)
        if listed and self._is_out_of_reach(listed, self.seconds):
            return listed
        searched = self._analyst.answer(position, die)
        return listed if listed and _is_deeper(listed, searched.depth) else searched

    def choose(self, position: Position, die: int, seconds: float | None) -> tuple[Move, str]:
        listed = self._book and self._book.answer(position, die)
        if not (listed and self._is_out_of_reach(listed, seconds)):
            move, source, depth = self._analyst.choose(position, die, seconds)
            if not (listed and _is_deeper(listed, depth)):
                return move, source
        return listed.moves[0].move, listed.source

    def _is_out_of_reach(self, listed: Answer, seconds: float | None) -> bool:
        reach = self._depth or math.inf
        if seconds is not None:
            in_time = 6 + math.log(seconds / _SECONDS_FOR_SIX_PLIES, _TIMES_LONGER_A_PLY)
            reach = min(reach, in_time)
        return (listed.depth or 0) > reach


def _is_deeper(listed: Answer, searched_depth: int | None) -> bool:
    """An exact answer has no depth."""
    return searched_depth is not None and (listed.depth or 0) > searched_depth
