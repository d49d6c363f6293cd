"""What all formats are read into, and written from."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mustwin.core.errors import BadInputError
from mustwin.core.text import counted
from mustwin.gobang.rules.board import (
    BLACK,
    WHITE,
    Line,
    Rule,
    Rules,
    checked_rules,
    line_of,
    with_mover,
)
from mustwin.gobang.rules.position import Position

_MOST_LINES = 20_000


class Game(NamedTuple):
    line: Line
    set_up: int = 0  # So many plies at its start only place stones.
    is_turn_known: bool = True

    @classmethod
    def of_stones(cls, black: Iterable[int], white: Iterable[int]) -> "Game":
        """Their numbers say whose turn it is, if a game could have led to them."""
        black, white = list(black), list(white)
        line = line_of(black, white, WHITE if len(black) > len(white) else BLACK)
        return cls(line, len(line), len(black) - len(white) in (0, 1))


# Cells have numbers only once the board is settled. The main line comes first.
Variations = Callable[[Rules], Iterator[Game]]


class Record(NamedTuple):
    """`board` and `rule` are None unless it names them."""

    name: str
    games: list[Variations]
    board: str | None = None
    rule: Rule | None = None
    fits_larger_boards: bool = False

    def variations(self, number: int, rules: Rules) -> Iterator[Game]:
        if self.board not in (None, rules.board) and not self.fits_larger_boards:
            raise BadInputError(f"{self.name} is a game on {self.board}, not {rules.board}.")
        return self.games[number](rules)


class Variation(NamedTuple):
    """A move and all that follows it. The first child is the main line."""

    move: int
    comment: str
    children: list["Variation"]


def rules_for(
    record: Record, board: str | None, k: int | None, rule: Rule | None, kept: Rules | None = None
) -> Rules:
    """What is not given is as in the `kept` rules of a tree, else as in the record, else usual."""
    usual = kept or Rules(rule=record.rule or Rule.FREESTYLE)
    if board is None:
        board = record.board if record.board and not kept else usual.board
    return checked_rules(board, usual.k if k is None else k, rule or usual.rule)


def position_in(
    record: Record,
    rules: Rules,
    number: int | None = None,
    ply: int | None = None,
    mover: int | None = None,
) -> Position:
    """At the end of a game's main line, or after so many moves of it. Games count from 1."""
    count = len(record.games)
    if (number is None and count > 1) or (number or 1) > count:
        games = counted(count, "game")
        raise BadInputError(f"{record.name} holds {games}. Choose one, as with --game {count}.")
    line, set_up, is_turn_known = next(record.variations((number or 1) - 1, rules))
    if ply is not None and set_up + ply > len(line):
        raise BadInputError(f"{record.name} has only {counted(len(line) - set_up, 'move')}.")
    line = line[: None if ply is None else set_up + ply]
    if mover is None and not is_turn_known:
        raise BadInputError("The numbers of stones do not say who is to move. Add --to-move.")
    return Position.set_up(rules, line if mover is None else with_mover(line, mover))


def all_lines(record: Record, rules: Rules, depth: int | None = None) -> list[Line]:
    """Each variation of each game, cut after so many moves."""
    lines: dict[Line, None] = {}
    every = (record.variations(number, rules) for number in range(len(record.games)))
    for game in itertools.chain.from_iterable(every):
        lines[game.line[: None if depth is None else game.set_up + depth]] = None
        if len(lines) > _MOST_LINES:
            raise BadInputError(f"{record.name} has more than {_MOST_LINES:,} variations.")
    return list(lines)
