"""Players as the training functions take them: by name, or as an object."""

from typing import TYPE_CHECKING

from mustwin.arena.players import Player
from mustwin.arena.referee import dismiss
from mustwin.core.errors import BadInputError
from mustwin.ewn.players.catalogue import make_player

if TYPE_CHECKING:
    from mustwin.ewn.tables.probe.api import Tables


def player_from(given: str | Player, tables: "Tables | None") -> Player:
    if isinstance(given, str):
        return make_player(given, tables)
    if isinstance(given, type) or not callable(getattr(given, "choose", None)):
        raise BadInputError(
            "A player is a name such as 'greedy', or an object with a method "
            f"choose(position, die, limit), not {given!r}."
        )
    return given


def release(player: Player, given: str | Player) -> None:
    """Closes a player that `player_from` has made, but not the caller's own object."""
    if player is not given:
        dismiss(player, "close")
