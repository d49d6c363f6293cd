"""Piskvork's records: a header, and then one-based `x,y,milliseconds` lines, from the top left."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mustwin.core.decoding import read_text
from mustwin.core.errors import BadInputError
from mustwin.core.text import printable, quoted
from mustwin.gobang.rules.board import Line, Rules
from mustwin.gobang.rules.position import Position

_MOST_BYTES = 100_000
_OUR_ENDING = ["-1", "mustwin v1"]  # The last line names the version of what we write.
_HEADER = re.compile(r"piskvorky\s*([0-9]{1,3})\s*x\s*([0-9]{1,3})", re.IGNORECASE)
_MOVE = re.compile(r"([0-9]{1,3}),([0-9]{1,3})(?:,-?[0-9]+)?[,;]?")
_COMMENT = re.compile(r"(//|#|^;|(?<=[0-9\s]);(?!\s*[0-9])).*")
# Also a garbled or cut one, or one with a remark. A player's name has longer words.
_LIKE_A_MOVE = re.compile(
    r"-?[0-9]+(\W+[0-9]+)+\W*|\w{1,2},\w{0,2}(,\w*)?|[0-9]{1,2}\s*[,;\t]\s*[0-9]{1,2}\b.*"
)


class Psq(NamedTuple):
    """A record whose moves are not yet played."""

    path: Path
    board: str
    rows: list[tuple[int, str]]

    def line(self, rules: Rules) -> Line:
        if self.board != f"{rules.columns}x{rules.rows}":
            raise BadInputError(f"{self.path} is a game on {self.board}, not {rules.board}.")
        position = Position(rules)
        for number, row in self.rows:
            move, where = _MOVE.fullmatch("".join(row.split())), f"{self.path}, line {number}"
            cell = rules.cell_at(int(move[1]) - 1, rules.rows - int(move[2])) if move else None
            if cell is None:
                raise BadInputError(f"{where}: {quoted(row)} is no move on this board.")
            if rule := position.objection(cell):
                raise BadInputError(f"{where}: {rule}.")
            position = position.play(cell)
        if not position.line:
            raise BadInputError(f"{self.path} holds no moves. They are lines like 8,8,0.")
        return position.line


def read_psq(path: Path, rules: Rules) -> Line:
    return load_psq(path).line(rules)


def load_psq(path: Path, encoding: str | None = None) -> Psq:
    try:
        with path.open("rb") as file:
            text = read_text(file, str(path), _MOST_BYTES, encoding, keeps_names=False)
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error
    lines = [line.strip() for line in unicodedata.normalize("NFKC", text).rstrip().splitlines()]
    if lines[-2:] == _OUR_ENDING:  # Then it is known where the names stand.
        lines[-4:-2] = [line * bool(_MOVE.fullmatch(line)) for line in lines[-4:-2]]
    uncommented = (_COMMENT.sub("", line).strip() for line in lines)
    rows = [(number, row) for number, row in enumerate(uncommented, 1) if row]
    header = _HEADER.match(rows[0][1]) if rows else None
    if header is None:
        raise BadInputError(f"{path} is not a .psq record, which begins like 'Piskvorky 15x15'.")
    # After the moves come the players' names and the result.
    last = max((n for n, row in rows[1:] if _LIKE_A_MOVE.fullmatch(row)), default=0)
    board = f"{int(header[1])}x{int(header[2])}"
    return Psq(path, board, [(n, row) for n, row in rows[1:] if n <= last])


def psq_text(position: Position, seconds: Sequence[float], names: Sequence[str]) -> str:
    """`seconds` are those of the last moves."""
    rules, times = position.rules, [0.0] * (len(position.line) - len(seconds)) + list(seconds)
    moves = (
        f"{cell % rules.columns + 1},{rules.rows - cell // rules.columns},{round(1000 * time)}"
        for cell, time in zip(position.line, times, strict=True)
    )
    header = f"Piskvorky {rules.board}, 11:11, 0"
    return "\n".join([header, *moves, *map(printable, names), *_OUR_ENDING]) + "\n"
