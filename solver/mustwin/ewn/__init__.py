"""EinStein würfelt nicht! Only the names in `__all__` are public, and only from here."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from mustwin.arena.clock import Limit
from mustwin.core.errors import (
    BadInputError,
    DamagedTableError,
    GameOverError,
    MissingTableError,
    MustwinError,
    StorageError,
)
from mustwin.ewn.answer import Answer, MoveValue
from mustwin.ewn.rules.position import Move, Position

if TYPE_CHECKING:
    from mustwin.ewn.analysis import analyse
    from mustwin.ewn.players.catalogue import make_player
    from mustwin.ewn.protocols.openspiel import make_openspiel_bot
    from mustwin.ewn.search.solver import solve
    from mustwin.ewn.tables.probe.api import Tables, open_tables

__all__ = [
    "Answer",
    "BadInputError",
    "DamagedTableError",
    "GameOverError",
    "Limit",
    "MissingTableError",
    "Move",
    "MoveValue",
    "MustwinError",
    "Position",
    "StorageError",
    "Tables",
    "analyse",
    "make_openspiel_bot",
    "make_player",
    "open_tables",
    "solve",
]

# Pickles name a class by its module, and those of 98b1320 name these.
sys.modules[f"{__name__}._position"] = sys.modules[Position.__module__]
sys.modules[f"{__name__}._answer"] = sys.modules[Answer.__module__]

# These load numba, which takes half a second, so they wait until they are asked for.
_LAZY = {
    "Tables": "tables.probe.api",
    "open_tables": "tables.probe.api",
    "analyse": "analysis",
    "solve": "search.solver",
    "make_player": "players.catalogue",
    "make_openspiel_bot": "protocols.openspiel",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
