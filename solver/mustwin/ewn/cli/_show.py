"""What a run of matches does for spectators: in the browser, and on the terminal."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from mustwin.arena._players import PlayerSpec
from mustwin.arena._referee import Turn
from mustwin.ewn._position import Position
from mustwin.ewn.cli._answer_text import board_text
from mustwin.ewn.live._feed import Feed
from mustwin.ewn.live._folder import state_folder

if TYPE_CHECKING:
    from mustwin.arena._arena import OnTurn

Watch = Annotated[bool, Option("--watch", help="Show the games in ewn web, one at a time.")]
Delay = Annotated[
    float | None,
    Option(min=0, max=3600, metavar="S", help="Wait after each move. [default: 0.5 with --watch]"),
]

_USUAL_DELAY = 0.5


def is_person(spec: str) -> bool:
    return PlayerSpec.parse(spec) == PlayerSpec("human", {})


class Show:
    def __init__(
        self, command: str, watch: bool, delay: float | None, specs: Sequence[str] = ()
    ) -> None:
        """A person among the players needs the browser."""
        from mustwin._core.progress import say

        watch, self._say = watch or any(map(is_person, specs)), say
        self.delay = _USUAL_DELAY * watch if delay is None else delay
        self.feed = Feed(state_folder(), command) if watch else None
        if watch:
            say("To watch, run ewn web and choose Watch.")

    def on_turn(self, is_slow: bool) -> "OnTurn | None":
        delay = self.delay * is_slow

        def see(names: Sequence[str], turn: Turn | None, position: Position) -> None:
            if self.feed:
                self.feed.see_turn(names, turn, position)
            elif turn:
                colour = ("Red", "Blue")[turn.seat]
                self._say(f"{colour} rolls {turn.roll}: {turn.move}\n{board_text(position)}\n")
            time.sleep(delay if turn or self.feed else 0)

        return see if self.feed or delay > 0 else None
