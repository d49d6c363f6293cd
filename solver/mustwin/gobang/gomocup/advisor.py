"""A Gomocup engine as the prover's advisor.

The protocol gives only a move. Scores are read from the engine's messages, and further moves are
asked for with Yixin's `YXBLOCK`. An engine may lack either.
"""

import re
import threading

from mustwin.arena.program import Program
from mustwin.arena.referee import ForfeitError
from mustwin.core.deadline import Deadline, MustStop
from mustwin.core.errors import BadInputError
from mustwin.core.process import split_command
from mustwin.gobang.gomocup import wire
from mustwin.gobang.proof.advice import MATE, Advice
from mustwin.gobang.rules.board import PASS, Line, Rules

_SCORE = re.compile(rb"\b(?:eval|evaluation|ev|score|value?)[ :=]+([-+]?)(M?)([0-9]{1,9})\b", re.I)
_POINT = re.compile(rb"\s*(?:SUGGEST\s+)?([0-9]+\s*,\s*[0-9]+)\s*", re.I)
_SLOWEST_POSITIONS_A_SECOND = 100_000  # For the time limit, as not all engines count positions.
_PATIENCE_SECONDS, _SECONDS_TO_RESTART, _SECONDS_BETWEEN_RESTARTS = 30, 2, 0.02


class EngineAdvisor:
    def __init__(self, command: str, rules: Rules) -> None:
        if rules.k != 5:
            raise BadInputError("Gomocup engines play only five in a row.")
        self._words, self._rules = split_command(command), rules
        self._program: Program | None = None
        self._score: int | None = None
        self._is_ready, self._can_block, self._is_blocking = threading.Event(), True, False

    def advise(self, line: Line, tried: Line, effort: int, must_stop: MustStop) -> Advice | None:
        if PASS in line or (tried and not self._can_block):
            return None
        seconds = effort / _SLOWEST_POSITIONS_A_SECOND
        try:
            program = self._with_empty_board()
            question = wire.text(self._question(line, tried, effort, seconds))
            self._score = None
            reply = program.ask(question, 2 * seconds + _PATIENCE_SECONDS)
            move = wire.cell_of(self._rules, _point_in(reply))
        except (ForfeitError, BadInputError) as error:
            self.close()
            if must_stop():
                return None
            raise BadInputError(f"The advisor failed: it {error}.") from None
        self._can_block &= move not in tried
        return None if move in tried else Advice(move, self._score)

    def _question(self, line: Line, tried: Line, effort: int, seconds: float) -> list[str]:
        lines = [f"INFO timeout_turn {wire.milliseconds(seconds)}", f"INFO max_node {effort}"]
        lines += ["YXBLOCKRESET"] * self._is_blocking
        if tried:
            lines += ["YXBLOCK", *(wire.point_of(self._rules, cell) for cell in tried), "DONE"]
        self._is_blocking = bool(tried)
        return lines + (wire.board_of(self._rules, line) if line else ["BEGIN"])

    def _with_empty_board(self) -> Program:
        """Rapfi drops what it is sent just after its move, and some engines know no RESTART."""
        deadline = Deadline(_SECONDS_TO_RESTART)
        self._is_ready.clear()
        while self._program and not deadline():
            self._program.tell(wire.text(["RESTART"]))
            if self._is_ready.wait(_SECONDS_BETWEEN_RESTARTS):
                return self._program
        self.close()
        program = self._program = Program(self._words, wire.MOST_LINE_BYTES, 1 << 62, self._notes)
        self._is_blocking = False
        program.tell(wire.text([wire.start_of(self._rules)]))
        self._is_ready.wait(120)
        rule = wire.RULE_BITS[self._rules.rule]
        program.tell(wire.text([f"INFO rule {rule}", "INFO timeout_match 0"]))
        return program

    def _notes(self, line: bytes) -> bool:
        """Takes in a line, on the reading thread. False for one that answers a position."""
        if wire.is_ok(line.decode(errors="replace")):
            self._is_ready.set()
        elif found := _SCORE.search(line):
            size = MATE if found[2] else min(int(found[3]), MATE)
            self._score = -size if found[1] == b"-" else size
        return not _POINT.fullmatch(line)

    def close(self) -> None:
        program, self._program = self._program, None
        if program:
            program.stop(wire.text(["END"]))


def _point_in(reply: bytes) -> str:
    found = _POINT.fullmatch(reply)
    assert found
    return found[1].decode()
