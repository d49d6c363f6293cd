"""What both ends write. A point is `x,y` from 0, with y downwards."""

import re

from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted
from mustwin.gobang.rules.board import Rule, Rules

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
