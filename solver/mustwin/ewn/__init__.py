"""EinStein würfelt nicht! Only the names in `__all__` are public, and only from here."""

import sys
from typing import TYPE_CHECKING

from mustwin.core.errors import (
    BadInputError,
    DamagedTableError,
    GameOverError,
    MissingTableError,
    MustwinError,
    StorageError,
)
from mustwin.core.exports import lazily

if TYPE_CHECKING:
    from mustwin.arena.clock import Limit
    from mustwin.ewn.analysis import analyse, bound, solve
    from mustwin.ewn.answer import Answer, MoveValue
    from mustwin.ewn.grading.grade import grade
    from mustwin.ewn.line import LineStep, principal_line
    from mustwin.ewn.players.catalogue import make_player
    from mustwin.ewn.protocols.openspiel import make_openspiel_bot
    from mustwin.ewn.rules.position import Move, Position
    from mustwin.ewn.search.estimates import evaluate, evaluate_moves
    from mustwin.ewn.tables.probe.api import Tables, open_tables
    from mustwin.ewn.training.environments import make_gymnasium_env, make_pettingzoo_env
    from mustwin.ewn.training.games import sample_games
    from mustwin.ewn.training.observation import observe, observe_batch

__all__ = [
    "Answer",
    "BadInputError",
    "DamagedTableError",
    "GameOverError",
    "Limit",
    "LineStep",
    "MissingTableError",
    "Move",
    "MoveValue",
    "MustwinError",
    "Position",
    "StorageError",
    "Tables",
    "analyse",
    "bound",
    "evaluate",
    "evaluate_moves",
    "grade",
    "make_gymnasium_env",
    "make_openspiel_bot",
    "make_pettingzoo_env",
    "make_player",
    "observe",
    "observe_batch",
    "open_tables",
    "principal_line",
    "sample_games",
    "solve",
]

# Pickles name a class by its module, and those of 98b1320 name these.
sys.modules[f"{__name__}._position"] = sys.modules[f"{__name__}._answer"] = sys.modules[__name__]

_LAZY = {
    "Answer": ".answer",
    "Limit": "..arena.clock",
    "LineStep": ".line",
    "Move": ".rules.position",
    "MoveValue": ".answer",
    "Position": ".rules.position",
    "Tables": ".tables.probe.api",
    "analyse": ".analysis",
    "bound": ".analysis",
    "evaluate": ".search.estimates",
    "evaluate_moves": ".search.estimates",
    "grade": ".grading.grade",
    "make_gymnasium_env": ".training.environments",
    "make_openspiel_bot": ".protocols.openspiel",
    "make_pettingzoo_env": ".training.environments",
    "make_player": ".players.catalogue",
    "observe": ".training.observation",
    "observe_batch": ".training.observation",
    "open_tables": ".tables.probe.api",
    "principal_line": ".line",
    "sample_games": ".training.games",
    "solve": ".analysis",
}

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazily(globals(), _LAZY)
