"""The match runner: makes the players, plays their games here or on workers, and lets them go."""

import contextlib
import functools
import logging
import sys
import threading
import uuid
from collections.abc import Callable, Sequence
from typing import Any, Self

from mustwin.arena.pairing import Conditions, Entrant, Played, Spectators
from mustwin.arena.players import Player
from mustwin.arena.referee import Game, Turn, dismiss
from mustwin.arena.statistics import Standings, Tally
from mustwin.arena.workers import Workers
from mustwin.core.interrupts import ctrl_c_held

_log = logging.getLogger("mustwin")

OnGame = Callable[[Sequence[str], Game], None]  # Takes the names by seat.
OnTurn = Callable[[Sequence[str], Turn | None, Any], None]  # Those, and what a `Spectator` sees.


class Runner:
    """Matches between different entrants may be played on several threads at once."""

    def __init__(
        self,
        conditions: Conditions,
        entrants: Sequence[Entrant],
        jobs: int,
        on_game: OnGame,
        is_recorded: bool = False,
    ) -> None:
        """If games are recorded, some speed is given up so that an interruption loses none."""
        self._reporting_whole = ctrl_c_held if is_recorded else contextlib.nullcontext
        self.entrants, self.standings = entrants, Standings([each.name for each in entrants])
        self.is_knockout = False  # Its games do not count in the standings.
        self.on_turn: OnTurn | None = None  # Games that are watched stay in this process.
        self._conditions, self._workers, self._on_game = (
            conditions,
            Workers(jobs, is_recorded),
            on_game,
        )
        self._players: dict[uuid.UUID, Player] = {}
        self._warned: set[str] = set()
        self._reporting, self._is_over = threading.Lock(), False

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            # What a user's player prints must not mix with the results.
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
            _log.addFilter(self._is_new)
            stack.callback(_log.removeFilter, self._is_new)
            # Here first, so that a bad player is refused at once, and code is compiled only once.
            for entrant in self.entrants:
                player = self._players[entrant.identity] = entrant.make()
                stack.callback(dismiss, player, "close")
            stack.callback(self._workers.close)
            self._leave = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._reporting:
            self._is_over = True
        self._leave.close()

    def match(self, pair: Sequence[Entrant], games: int, tally: Tally, label: str = "") -> None:
        """Plays paired games, until all are done or the tally's test has decided."""
        conditions, report = (
            self._conditions_for(label),
            functools.partial(self._report, pair, tally),
        )
        is_shareable = not self.on_turn and not any(entrant.only_one for entrant in pair)
        if is_shareable and self._workers.most > 1 and games > 2:
            self._workers.play(conditions, pair, games, report)
            return
        players, spectators = self._players_of(pair), self._spectators_of(pair)
        all(report(conditions.paired_game(players, n, spectators)) for n in range(games))

    def series(self, pair: Sequence[Entrant], tally: Tally, label: str = "") -> None:
        """Plays a best of seven."""
        games = self._conditions_for(label).series(
            self._players_of(pair), self._spectators_of(pair)
        )
        all(self._report(pair, tally, played) for played in games)

    def _report(self, pair: Sequence[Entrant], tally: Tally, played: Played) -> bool:
        """Returns whether the match goes on."""
        names = [entrant.name for entrant in pair[:: -1 if played.swapped else 1]]
        with self._reporting_whole(), self._reporting:
            if self._is_over:  # This thread's game was cut short by an interruption.
                return False
            tally.add(played)
            if not self.is_knockout:
                self.standings.add(names, played.game.outcome)
            self._on_game(names, played.game)
        return not (tally.sprt and tally.sprt.accepted is not None and tally.games % 2 == 0)

    def _spectators_of(self, pair: Sequence[Entrant]) -> Spectators:
        names, see = [entrant.name for entrant in pair], self.on_turn
        return [see and functools.partial(see, seated) for seated in (names, names[::-1])]

    def _conditions_for(self, label: str) -> Conditions:
        return self._conditions._replace(seed=self._conditions.seed + label)

    def _players_of(self, pair: Sequence[Entrant]) -> list[Player]:
        return [self._players[entrant.identity] for entrant in pair]

    def _is_new(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._warned
        self._warned.add(record.getMessage())
        return is_new
