"""Helpers for the gobang tests."""

import functools
import sys

from mustwin.core.deadline import Deadline
from mustwin.gobang.cli import main
from mustwin.gobang.proof.prover import Prover
from mustwin.gobang.proof.tree import Tree
from mustwin.gobang.rules.board import BLACK, Rules
from mustwin.gobang.rules.position import Position
from support import run_in_process

GOBANG = (sys.executable, "-m", "mustwin.gobang")
# Black needs a quiet move here, so its proof has nodes above the leaves.
QUIET_WIN = "h8 a1 g7 h7"

gobang = functools.partial(run_in_process, main)


def position_of(moves, rules=Rules()):  # noqa: B008 - it is immutable.
    return Position(rules).play(*rules.read_cells(moves))


def proved(position, jobs=1):
    prover = Prover(Tree(position.rules), position.line)
    prover.run(jobs, Deadline(100), lambda: None)
    return prover


def black_wins(position):
    """By brute force."""
    known = {}

    def wins(now):
        if now.stones not in known:
            if now.is_over:
                known[now.stones] = now.winner == BLACK
            else:
                results = (wins(now.play(cell)) for cell in now.legal_moves)
                known[now.stones] = any(results) if now.mover == BLACK else all(results)
        return known[now.stones]

    return wins(position)
