"""A player as a bot for OpenSpiel's game `einstein_wurfelt_nicht`."""

import re
from typing import Any

from mustwin.arena.clock import Limit
from mustwin.arena.players import Player
from mustwin.core.errors import BadInputError, MustwinError
from mustwin.ewn.rules.legality import objection
from mustwin.ewn.rules.position import Move, Position, target_cell

_DIRECTIONS = ("rightdown", "down", "right", "up", "leftup", "left")


def make_openspiel_bot(player: Player) -> Any:
    """A `pyspiel.Bot` for either side. OpenSpiel's player 0 is our red."""
    try:
        import pyspiel
    except ImportError as error:
        raise MustwinError("OpenSpiel is not installed. Run: pip install open-spiel") from error

    class Bot(pyspiel.Bot):  # type: ignore[misc]
        def restart_at(self, state: Any) -> None:
            """There is nothing to forget: each step reads the whole state."""

        def step(self, state: Any) -> int:
            position, die = position_of(state), state.history()[-1] + 1
            choice = player.choose(position, die, Limit())
            if rule := objection(position, die, choice):
                raise BadInputError(f"The player chose {choice} in '{position}', but {rule}.")
            return action_of(position, Move.parse(str(choice)))

    return Bot()


def position_of(state: Any) -> Position:
    """The state's text holds neither the die nor the mover."""
    fields = re.findall(r"\|(__|[bw][1-6])\|", str(state))
    cells = bytes(0 if f == "__" else int(f[1]) + 6 * (f[0] == "w") for f in fields)
    return Position(cells, state.current_player() == 0)


def action_of(position: Position, move: Move) -> int:
    captures = position.cells[target_cell(position, move) or 0] != 0
    return position.cells.index(move.stone) * 12 + _DIRECTIONS.index(move.direction) * 2 + captures
