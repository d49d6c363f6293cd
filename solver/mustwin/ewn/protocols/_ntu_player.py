"""Another program as a player, over the NTU protocol."""

import time

from mustwin._core.child import split_command
from mustwin._core.errors import BadInputError
from mustwin.arena._players import Limit, seconds_allowed
from mustwin.arena._program import Program
from mustwin.arena._referee import Forfeit, ForfeitError
from mustwin.ewn._objections import move_to
from mustwin.ewn._position import Move, Position
from mustwin.ewn._setups import Setup
from mustwin.ewn.protocols import _ntu

_START_SECONDS = 60  # An engine may have to compile or load.
_SETTING_SECONDS = 10
_MOST_LINES = 200
_MOVES_A_GAME = 5  # A cautious guess, to tell a game's time to an engine that has a time a move.


class NtuPlayer:
    """The program starts afresh for each game, since the protocol cannot reset its clock."""

    source = "engine"

    def __init__(self, command: str = "") -> None:
        self._words = split_command(command)
        self._program: Program | None = None
        self._clock: float | None = None

    def new_game(self, seed: int) -> None:
        self.end_game()
        self._program = Program(self._words, _ntu.MOST_LINE_BYTES, _MOST_LINES)
        self._is_set_up, self._clock = False, None
        self._ask("name", _START_SECONDS)
        self._ask("version", _SETTING_SECONDS)
        reply = self._ask(f"board_setting {_ntu.BOARD_SETTING}", _SETTING_SECONDS)
        if reply.strip() != b"1":
            detail = f"answered 'board_setting' with {reply[:80]!r}, but each command gets one line"
            raise ForfeitError(Forfeit.ILLEGAL_MOVE, f"{detail}, and this one the line 1")

    def setup(self, red: bool, first: bool) -> Setup:
        reply = self._ini(red, _SETTING_SECONDS)
        try:
            return _ntu.read_setup_text(reply.decode(errors="replace"), red)
        except BadInputError as error:
            raise ForfeitError(Forfeit.ILLEGAL_MOVE, f"sent {reply!r}, but {error}") from None

    def choose(self, position: Position, die: int, limit: Limit | None = None) -> Move:
        limit, start = limit or Limit(), time.monotonic()
        if self._program is None:
            self.new_game(0)
        if self._clock is None:
            by_move = limit.seconds and limit.seconds * _MOVES_A_GAME
            told = limit.clock or by_move or _ntu.DEFAULT_GAME_SECONDS
            self._clock = float(told)
            self._ask(f"time_setting {max(int(told), 1)}", seconds_allowed(limit, _SETTING_SECONDS))
        seconds = seconds_allowed(limit, self._clock)
        if not self._is_set_up:  # Engines expect it, even where their wish is ignored.
            self._ini(position.red_to_move, seconds)
        colour = _ntu.colour_text(position.red_to_move)
        reply = self._ask(f"get {colour} {die} {_ntu.board_text(position)}", seconds)
        self._clock -= time.monotonic() - start
        try:
            squares = reply.decode(errors="replace").split()
            if len(squares) != 2:
                raise BadInputError("a reply is two squares, like B2 C3")
            origin, target = map(_ntu.cell_of, squares)
            return move_to(position, die, position.cells[origin], target)
        except BadInputError as error:
            detail = f"sent {reply[:80]!r} (where row 1 is the top), but {error}"
            raise ForfeitError(Forfeit.ILLEGAL_MOVE, detail) from None

    def end_game(self) -> None:
        program, self._program = self._program, None
        if program:
            program.stop("exit")

    close = end_game

    def _ini(self, red: bool, seconds: float) -> bytes:
        self._is_set_up = True
        return self._ask(f"ini {_ntu.colour_text(red)}", seconds)

    def _ask(self, command: str, seconds: float) -> bytes:
        assert self._program
        return self._program.ask(command, seconds)
