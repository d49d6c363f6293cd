"""Piskvork's records: a header, and then one-based `x,y,milliseconds` lines, from the top left."""

import re
from collections.abc import Sequence
from pathlib import Path

from mustwin.core.errors import BadInputError
from mustwin.core.text import printable, quoted, read_text
from mustwin.gobang.rules.board import Line, Rules
from mustwin.gobang.rules.position import Position

_MOST_BYTES = 100_000
_HEADER = re.compile(r"piskvorky\s*([0-9]{1,3})\s*x\s*([0-9]{1,3})", re.IGNORECASE)
_MOVE = re.compile(r"([0-9]{1,3}),([0-9]{1,3})(?:,-?[0-9]+)?,?")
# Also a garbled or cut one. A player's name has longer words.
_LIKE_A_MOVE = re.compile(r"-?[0-9]+(\W+[0-9]+)+\W*|\w{1,2},\w{0,2}(,\w*)?")


def read_psq(path: Path, rules: Rules) -> Line:
    try:
        with path.open("rb") as file:
            text = read_text(file, str(path), _MOST_BYTES)
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error
    rows = [(n, row.strip()) for n, row in enumerate(text.splitlines(), 1) if row.strip()]
    header = _HEADER.match(rows[0][1]) if rows else None
    if header is None:
        raise BadInputError(f"{path} is not a .psq record, which begins like 'Piskvorky 15x15'.")
    if (int(header[1]), int(header[2])) != (rules.columns, rules.rows):
        raise BadInputError(f"{path} is a game on {header[1]}x{header[2]}, not {rules.board}.")
    # After the moves come the players' names and the result.
    last = max((n for n, row in rows[1:] if _LIKE_A_MOVE.fullmatch(row)), default=0)
    position = Position(rules)
    for number, row in rows[1:]:
        if number > last:
            break
        move = _MOVE.fullmatch("".join(row.split()))
        cell = rules.cell_at(int(move[1]) - 1, rules.rows - int(move[2])) if move else None
        if cell is None:
            raise BadInputError(f"{path}, line {number}: {quoted(row)} is no move on this board.")
        if rule := position.objection(cell):
            raise BadInputError(f"{path}, line {number}: {rule}.")
        position = position.play(cell)
    if not position.line:
        raise BadInputError(f"{path} holds no moves. They are lines like 8,8,0.")
    return position.line


def psq_text(position: Position, seconds: Sequence[float], names: Sequence[str]) -> str:
    """`seconds` are those of the last moves. The last line names the version of what we write."""
    rules, times = position.rules, [0.0] * (len(position.line) - len(seconds)) + list(seconds)
    moves = (
        f"{cell % rules.columns + 1},{rules.rows - cell // rules.columns},{round(1000 * time)}"
        for cell, time in zip(position.line, times, strict=True)
    )
    header = f"Piskvorky {rules.board}, 11:11, 0"
    return "\n".join([header, *moves, *map(printable, names), "-1", "mustwin v1"]) + "\n"
