"""Another program as a player, over the Gomocup protocol."""

import time

from mustwin._core.child import split_command
from mustwin._core.errors import BadInputError
from mustwin.arena._players import Limit, seconds_allowed
from mustwin.arena._program import Program
from mustwin.arena._referee import Forfeit, ForfeitError
from mustwin.gobang._position import Position
from mustwin.gobang._rules import Rules
from mustwin.gobang.protocols._gomocup import (
    MOST_LINE_BYTES,
    OPPONENTS,
    OWN,
    RULE_BITS,
    cell_of,
    point_of,
)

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
