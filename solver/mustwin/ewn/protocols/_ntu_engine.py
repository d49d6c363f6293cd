"""A player as an NTU engine: one line back for each command."""

import math
import random
import time
from collections.abc import Callable
from importlib import metadata
from typing import BinaryIO, TextIO

from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted
from mustwin.arena._players import Limit, Player
from mustwin.ewn._position import Position, checked_die, require_unfinished
from mustwin.ewn._setups import random_setup
from mustwin.ewn.players._punctual import Punctual
from mustwin.ewn.protocols import _ntu

_MOST_OF_THE_CLOCK = 0.5  # For one move of a player that ignores its limit.
_LEAST_SECONDS = 0.05


class NtuEngine:
    def __init__(self, player: Player, seed: int | None, say: Callable[[str], None]) -> None:
        self._punctual = Punctual(player, say)
        self._chance = random.Random(seed)
        self._game_seconds = self._clock = float(_ntu.DEFAULT_GAME_SECONDS)
        self._last: Position | None = None  # After our last move.

    def run(self, commands: BinaryIO, replies: TextIO) -> None:
        while line := commands.readline(_ntu.MOST_LINE_BYTES + 1):
            if len(line) > _ntu.MOST_LINE_BYTES:
                raise BadInputError(f"A command has at most {_ntu.MOST_LINE_BYTES} bytes.")
            words = line.decode("utf-8-sig", "replace").split()
            if words and words[0].lower() == "exit":
                return
            if words:
                try:
                    reply = self._reply(words[0].lower(), words[1:])
                except BadInputError as error:
                    reply = f"error: {error}"
                print(reply, file=replies, flush=True)

    def _reply(self, command: str, arguments: list[str]) -> str:
        match command, arguments:
            case "name", _:
                return "mustwin"
            case "version", _:
                return metadata.version("mustwin")
            case "time_setting", [seconds]:
                self._game_seconds = self._clock = _seconds(seconds)
                return "1"
            case "board_setting", _:
                if " ".join(arguments) != _ntu.BOARD_SETTING:
                    raise BadInputError(f"the only board is {_ntu.BOARD_SETTING}")
                return "1"
            case "ini", [colour]:
                self._new_game()
                red = _ntu.is_red(colour)
                setup = self._punctual.setup(red, first=red) or random_setup(self._chance)
                return _ntu.setup_text(setup, red)
            case "get", [colour, die, *squares] if len(squares) == 12:
                position = _ntu.read_board(squares, _ntu.is_red(colour))
                return self._move(position, int(die) if die.isdecimal() else 0)
        raise BadInputError(f"{quoted(' '.join([command, *arguments]))} is not a whole command")

    def _move(self, position: Position, die: int) -> str:
        start, die = time.monotonic(), checked_die(die, position.red_to_move)
        require_unfinished(position)
        if self._last and position not in map(self._last.play, self._last.legal_moves()):
            self._new_game()  # Not every manager says `ini`.
        seconds = max(_MOST_OF_THE_CLOCK * self._clock, _LEAST_SECONDS)
        move = self._punctual.choose(position, die, Limit(clock=max(self._clock, 0)), seconds)
        self._last = position.play(move)
        self._clock -= time.monotonic() - start
        return _ntu.move_text(position, move)

    def _new_game(self) -> None:
        self._clock, self._last = self._game_seconds, None
        self._punctual.new_game(self._chance.getrandbits(63))


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 1e6:
        raise BadInputError(f"{quoted(text)} is not a number of seconds")
    return seconds
