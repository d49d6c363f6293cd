"""Players by name. Each is imported only when asked for, as most load numba."""

import importlib
from typing import TYPE_CHECKING, Any, NamedTuple

from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted
from mustwin.arena._players import Player, PlayerSpec
from mustwin.arena._user_class import load_player

if TYPE_CHECKING:
    from mustwin.ewn.tables._tables import Tables


class _Kind(NamedTuple):
    module: str
    name: str
    options: dict[str, Any]


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "no"):
        raise BadInputError(f"Write yes or no, not {quoted(text)}.")
    return text.lower() == "yes"


_KINDS = {
    "best": _Kind(
        "players._best",
        "BestPlayer",
        {"seconds": float, "depth": int, "tables": _yes_or_no, "book": _yes_or_no, "setup": str},
    ),
    "race": _Kind("players._searching", "RacePlayer", {"depth": int}),
    "classic": _Kind("players._searching", "ClassicPlayer", {"depth": int}),
    "uct": _Kind("players._uct", "UctPlayer", {"playouts": int, "seconds": float}),
    "greedy": _Kind("players._simple", "GreedyPlayer", {}),
    "random": _Kind("players._simple", "RandomPlayer", {}),
    "engine": _Kind("protocols._ntu_player", "NtuPlayer", {"command": str}),
    "nanjing": _Kind("protocols._nanjing_player", "LaunchedClient", {"port": int, "command": str}),
}


def make_player(spec: str = "best", tables: "Tables | None" = None) -> Player:
    """A player such as "best:seconds=0.1" or "race:depth=6", compiled and ready to move.

    Its `choose(position, die, limit)` returns a `Move`. Only `best` uses the tables.
    """
    parsed = PlayerSpec.parse(spec)
    if parsed.name == "python":
        return load_player(parsed.read({"class": str}).get("class", ""))
    if parsed.name == "human":
        raise BadInputError("human takes no options, and plays in match, tournament and serve.")
    if parsed.name not in _KINDS:
        raise BadInputError(
            f"There is no player {quoted(parsed.name)}. Choose from {', '.join(_KINDS)} and python."
        )
    kind = _KINDS[parsed.name]
    options = parsed.read(kind.options)
    if parsed.name == "best":
        options["tables"] = tables if options.get("tables", True) else None
    module = importlib.import_module(f"{__package__}.{kind.module}")
    player: Player = getattr(module, kind.name)(**options)
    return player
