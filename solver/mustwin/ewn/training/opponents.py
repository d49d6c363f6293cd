"""Players as the training functions take them: by name, or as an object."""

from typing import TYPE_CHECKING

from mustwin.arena.players import Player
from mustwin.arena.referee import Outcome, dismiss
from mustwin.core.errors import BadInputError, MustwinError
from mustwin.core.text import quoted
from mustwin.ewn.players.catalogue import make_player
from mustwin.ewn.players.match_rules import EwnRules

if TYPE_CHECKING:
    from mustwin.ewn.tables.probe.api import Tables

RULES = EwnRules(measures_luck=False)


def player_from(given: str | Player, tables: "Tables | None") -> Player:
    if tables is not None:
        from mustwin.ewn.tables.probe.api import check_tables  # Loads numba.

        check_tables(tables)
    if isinstance(given, str):
        return make_player(given, tables)
    if isinstance(given, type) or not callable(getattr(given, "choose", None)):
        raise BadInputError(
            "A player is a name such as 'greedy', or an object with a method "
            f"choose(position, die, limit), not {given!r}."
        )
    return given


def forfeit_error(given: str | Player, where: str, outcome: Outcome) -> MustwinError:
    """A forfeit is an error, and no win: a learner would take it in without a word."""
    name = given if isinstance(given, str) else type(given).__name__
    return MustwinError(
        f"{quoted(name, 200)} forfeits {where} ({outcome.reason}). It {outcome.detail}."
    )


def release(player: Player, given: str | Player) -> None:
    """Closes a player that `player_from` has made, but not the caller's own object."""
    if player is not given:
        dismiss(player, "close")
