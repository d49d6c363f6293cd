"""Players by name. Each is imported only when asked for, as most load numba."""

from typing import TYPE_CHECKING

from mustwin.arena.players import Kind, Player, PlayerSpec, load_player
from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted

if TYPE_CHECKING:
    from mustwin.ewn.tables.probe.api import Tables


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "no"):
        raise BadInputError(f"Write yes or no, not {quoted(text)}.")
    return text.lower() == "yes"


_KINDS = {
    "best": Kind(
        "players.best",
        "BestPlayer",
        {
            "seconds": float,
            "depth": int,
            "tables": _yes_or_no,
            "book": _yes_or_no,
            "setup": str,
            "jobs": int,
        },
    ),
    "race": Kind("players.fixed_depth", "RacePlayer", {"depth": int}),
    "classic": Kind("players.fixed_depth", "ClassicPlayer", {"depth": int}),
    "uct": Kind("players.uct", "UctPlayer", {"playouts": int, "seconds": float}),
    "greedy": Kind("players.simple", "GreedyPlayer", {}),
    "random": Kind("players.simple", "RandomPlayer", {}),
    "engine": Kind("protocols.ntu", "NtuPlayer", {"command": str}),
    "nanjing": Kind("protocols.nanjing.server", "LaunchedClient", {"port": int, "command": str}),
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
    kind = parsed.kind_among(_KINDS, "python")
    options = parsed.read(kind.options)
    if parsed.name == "best":
        options["tables"] = tables if options.get("tables", True) else None
    return kind.make("mustwin.ewn", options)
