"""The Gomocup protocol from both ends: our player as an engine, which it calls a brain, and another
program as a player. A point is `x,y` from 0, with y downwards.
"""

import itertools
import re
import time
from collections.abc import Iterator
from importlib import metadata
from typing import BinaryIO, TextIO

from mustwin.arena.clock import Limit, seconds_allowed
from mustwin.arena.players import Player
from mustwin.arena.program import Program
from mustwin.arena.referee import Forfeit, ForfeitError
from mustwin.core.errors import BadInputError
from mustwin.core.process import split_command
from mustwin.core.text import quoted
from mustwin.gobang.rules.board import Line, Rule, Rules, checked_rules
from mustwin.gobang.rules.position import Position

MOST_LINE_BYTES = 4096
RULE_BITS = {Rule.RENJU: 4, Rule.EXACT: 1, Rule.FREESTYLE: 0}
OWN, OPPONENTS = "1", "2"


def point_of(rules: Rules, cell: int) -> str:
    return f"{cell % rules.columns},{rules.rows - 1 - cell // rules.columns}"


def cell_of(rules: Rules, point: str) -> int:
    match = re.fullmatch(r"([0-9]{1,3}),([0-9]{1,3})", "".join(point.split()))
    cell = rules.cell_at(int(match[1]), rules.rows - 1 - int(match[2])) if match else None
    if cell is None:
        raise BadInputError(f"{quoted(point)} is not x,y on a board of {rules.board}")
    return cell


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


_START_SECONDS = 120  # An engine may have to compile or load.
_USUAL_SECONDS, _PATIENCE_SECONDS = 1, 30  # What it is told and what it gets, without a limit.
_SHARE_TOLD = 0.9
_PAUSE_SECONDS = 0.01  # Rapfi drops what it is sent just after its own move.
_MOST_REPLIES = 1000
_REMARKS = (b"MESSAGE", b"DEBUG", b"INFO")


class EnginePlayer:
    """The program starts afresh for each game, before the clocks."""

    source = "engine"

    def __init__(self, command: str = "") -> None:
        self._words = split_command(command)
        self._program: Program | None = None
        self._listens_at = 0.0

    def begin(self, rules: Rules) -> None:
        self.end_game()
        self._program = Program(self._words, MOST_LINE_BYTES, _MOST_REPLIES, _is_remark)
        is_square = rules.columns == rules.rows
        start = f"START {rules.rows}" if is_square else f"RECTSTART {rules.columns},{rules.rows}"
        if (reply := self._program.ask(start, _START_SECONDS)).strip().upper() != b"OK":
            raise ForfeitError(Forfeit.CRASH, f"answered '{start}' with {reply[:80]!r}")

    def choose(self, position: Position, roll: None, limit: Limit) -> str:
        assert self._program
        rules, line = position.rules, position.line
        owners = (OWN if ply % 2 == position.mover else OPPONENTS for ply in range(len(line)))
        stones = [f"{point_of(rules, c)},{owner}" for c, owner in zip(line, owners, strict=True)]
        pause = max(self._listens_at - time.monotonic(), 0)
        time.sleep(pause)
        seconds = seconds_allowed(limit, _USUAL_SECONDS)
        info = {
            "rule": RULE_BITS[rules.rule],
            "timeout_turn": 1000 * _SHARE_TOLD * max(seconds - pause, 0),
            "time_left": 2**31 - 1 if limit.clock is None else 1000 * limit.clock,
        }
        self._program.tell("\n".join(f"INFO {key} {int(value)}" for key, value in info.items()))
        question = "\n".join(["BOARD", *stones, "DONE"]) if line else "BEGIN"
        reply = self._program.ask(question, seconds_allowed(limit, _PATIENCE_SECONDS))
        self._listens_at = time.monotonic() + _PAUSE_SECONDS
        try:
            return rules.name(cell_of(rules, reply.decode(errors="replace").strip()))
        except BadInputError as error:
            raise ForfeitError(Forfeit.ILLEGAL_MOVE, f"answered badly: {error}") from None

    def end_game(self) -> None:
        program, self._program = self._program, None
        if program:
            program.stop("END")

    close = end_game


def _is_remark(line: bytes) -> bool:
    return not line.strip() or line.lstrip().upper().startswith(_REMARKS)
