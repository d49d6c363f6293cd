"""A player as a Gomocup engine, which that protocol calls a brain."""

import itertools
from collections.abc import Iterator
from importlib import metadata
from typing import BinaryIO, TextIO

from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted
from mustwin.arena._players import Limit, Player
from mustwin.gobang._position import Position
from mustwin.gobang._rules import Line, Rule, Rules, checked_rules
from mustwin.gobang.protocols._gomocup import (
    MOST_LINE_BYTES,
    OPPONENTS,
    OWN,
    RULE_BITS,
    cell_of,
    point_of,
)

_K = 5
_USUAL_TURN_MILLISECONDS = 5000


class Brain:
    def __init__(self, player: Player) -> None:
        self._player, self._board = player, ""
        self._line: Line = ()
        self._info = {"timeout_turn": _USUAL_TURN_MILLISECONDS, "rule": 0}

    def run(self, commands: BinaryIO, replies: TextIO) -> None:
        lines = _lines_of(commands)
        for line in lines:
            command, _, rest = line.partition(" ")
            if command.upper() == "END":
                return
            try:
                reply = self._reply(command.upper(), rest.strip(), lines)
            except BadInputError as error:
                reply = f"ERROR {error}"
            if reply:
                print(reply, file=replies, flush=True)

    def _reply(self, command: str, rest: str, lines: Iterator[str]) -> str | None:
        match command:
            case "START" | "RECTSTART":
                board = checked_rules(rest.replace(",", "x"), _K, Rule.FREESTYLE).board
                self._board, self._line = board, ()
            case "RESTART":
                self._line = ()
            case "TAKEBACK":
                if self._line[-1:] != (cell_of(self._rules, rest),):
                    raise BadInputError("only the last move can be taken back")
                self._line = self._line[:-1]
            case "BEGIN":
                return self._move(Position(self._rules))
            case "TURN":
                return self._move(
                    Position(self._rules, self._line).play(cell_of(self._rules, rest))
                )
            case "BOARD":
                rows = itertools.takewhile(lambda row: row.upper() != "DONE", lines)
                return self._move(self._position_of(list(dict.fromkeys(rows))))
            case "INFO":
                key, _, value = rest.lower().partition(" ")
                if value.removeprefix("-").isdecimal() and len(value) < 20:
                    self._info[key] = int(value)
                return None
            case "ABOUT":
                return f'name="mustwin", version="{metadata.version("mustwin")}"'
            case _:
                return f"UNKNOWN {quoted(command)}"
        return "OK"

    @property
    def _rules(self) -> Rules:
        if not self._board:
            raise BadInputError("START comes first")
        rule = next(r for r, bit in RULE_BITS.items() if self._info["rule"] & bit == bit)
        return checked_rules(self._board, _K, rule)

    def _position_of(self, rows: list[str]) -> Position:
        stones: dict[str, list[int]] = {OWN: [], OPPONENTS: []}
        for row in rows:
            point, _, owner = row.rpartition(",")
            if owner.strip() not in stones:
                raise BadInputError(f"{quoted(row)} is not x,y,1 or x,y,2")
            stones[owner.strip()].append(cell_of(self._rules, point))
        own, other = stones.values()
        if len(other) - len(own) not in (0, 1) or len({*own, *other}) < len(rows):
            raise BadInputError("no game leads to this board with us to move")
        pairs = itertools.zip_longest(*((own, other) if len(own) == len(other) else (other, own)))
        line = tuple(cell for pair in pairs for cell in pair if cell is not None)
        position = Position(self._rules, line)
        if any(position.completes_row(cell, ply % 2) for ply, cell in enumerate(line)):
            raise BadInputError("this game is over")
        return position

    def _move(self, position: Position) -> str:
        has_clock = self._info.get("timeout_match") != 0
        clock = self._info.get("time_left", self._info.get("timeout_match")) if has_clock else None
        limit = Limit(self._info["timeout_turn"] / 1000, None if clock is None else clock / 1000)
        move = position.rules.read_cell(self._player.choose(position, None, limit))
        self._line = (*position.line, move)
        return point_of(position.rules, move)


def _lines_of(commands: BinaryIO) -> Iterator[str]:
    while line := commands.readline(MOST_LINE_BYTES + 1):
        if len(line) > MOST_LINE_BYTES:
            raise BadInputError(f"A command has at most {MOST_LINE_BYTES} bytes.")
        if words := line.decode("utf-8-sig", "replace").split():
            yield " ".join(words)
