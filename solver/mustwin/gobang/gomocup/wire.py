"""What both ends write. A point is `x,y` from 0, with y downwards."""

import re

from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted
from mustwin.gobang.rules.board import Line, Rule, Rules

MOST_LINE_BYTES = 4096
RULE_BITS = {Rule.RENJU: 4, Rule.EXACT: 1, Rule.FREESTYLE: 0}
OWN, OPPONENTS = "1", "2"
_REMARKS = (b"MESSAGE", b"DEBUG", b"INFO")
UNLIMITED = 2**31 - 1  # In milliseconds.


def point_of(rules: Rules, cell: int) -> str:
    return f"{cell % rules.columns},{rules.rows - 1 - cell // rules.columns}"


def cell_of(rules: Rules, point: str) -> int:
    match = re.fullmatch(r"([0-9]{1,3}),([0-9]{1,3})", "".join(point.split()))
    cell = rules.cell_at(int(match[1]), rules.rows - 1 - int(match[2])) if match else None
    if cell is None:
        raise BadInputError(f"{quoted(point)} is not x,y on a board of {rules.board}")
    return cell


def start_of(rules: Rules) -> str:
    is_square = rules.columns == rules.rows
    return f"START {rules.rows}" if is_square else f"RECTSTART {rules.columns},{rules.rows}"


def board_of(rules: Rules, line: Line) -> list[str]:
    """The lines that ask for the next move."""
    owners = (OPPONENTS if (len(line) - ply) % 2 else OWN for ply in range(len(line)))
    stones = [f"{point_of(rules, c)},{owner}" for c, owner in zip(line, owners, strict=True)]
    return ["BOARD", *stones, "DONE"]


def text(lines: list[str]) -> str:
    """A manager's lines end in CR LF. `Program` adds the last LF."""
    return "\r\n".join(lines) + "\r"


def milliseconds(seconds: float) -> int:
    return min(max(int(1000 * seconds), 0), UNLIMITED)


def is_ok(reply: str) -> bool:
    return reply.upper().split()[:1] == ["OK"]


def is_remark(line: bytes) -> bool:
    return not line.strip() or line.lstrip().upper().startswith(_REMARKS)
