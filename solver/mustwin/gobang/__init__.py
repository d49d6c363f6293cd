"""Gobang (gomoku). Only the names in `__all__` are public, and only from here."""

from typing import TYPE_CHECKING

from mustwin.core.errors import (
    BadInputError,
    DamagedTableError,
    GameOverError,
    MustwinError,
    StorageError,
)
from mustwin.core.exports import lazily

if TYPE_CHECKING:
    from mustwin.arena.clock import Limit
    from mustwin.gobang.api import Tree, make_player, open_tree, solve
    from mustwin.gobang.named import Position
    from mustwin.gobang.solution import Solution

__all__ = [
    "BadInputError",
    "DamagedTableError",
    "GameOverError",
    "Limit",
    "MustwinError",
    "Position",
    "Solution",
    "StorageError",
    "Tree",
    "make_player",
    "open_tree",
    "solve",
]

_LAZY = {"Limit": "..arena.clock", "Position": ".named", "Solution": ".solution"}
_LAZY |= dict.fromkeys(["Tree", "make_player", "open_tree", "solve"], ".api")

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazily(globals(), _LAZY)
