"""EinStein würfelt nicht! Only the names in `__all__` are public, and only from here."""

import importlib
from typing import TYPE_CHECKING, Any

from mustwin._core.errors import (
    BadInputError,
    DamagedTableError,
    GameOverError,
    MissingTableError,
    MustwinError,
    StorageError,
)
from mustwin.arena._players import Limit
from mustwin.ewn._answer import Answer, MoveValue
from mustwin.ewn._position import Move, Position

if TYPE_CHECKING:
    from mustwin.ewn._catalogue import make_player
    from mustwin.ewn.opening._consultant import analyse
    from mustwin.ewn.protocols._openspiel import make_openspiel_bot
    from mustwin.ewn.search._solver import solve
    from mustwin.ewn.tables._tables import Tables, open_tables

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

# These load numba, which takes half a second, so they wait until they are asked for.
_LAZY = {
    "Tables": "tables._tables",
    "open_tables": "tables._tables",
    "analyse": "opening._consultant",
    "solve": "search._solver",
    "make_player": "_catalogue",
    "make_openspiel_bot": "protocols._openspiel",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
