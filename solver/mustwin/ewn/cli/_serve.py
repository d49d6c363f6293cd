"""`ewn serve`."""

import contextlib
import functools
import math
import sys
from collections.abc import Callable
from typing import Annotated

from typer import Option

from mustwin._core.command import Json, Seed
from mustwin._core.text import counted, printable
from mustwin.arena._options import Games, MoveSeconds
from mustwin.arena._pairing import Entrant, distinct
from mustwin.arena._players import Player
from mustwin.arena._referee import TimeControl
from mustwin.arena._report import Tally
from mustwin.arena._report_text import match_text
from mustwin.ewn.cli import _venue
from mustwin.ewn.cli._match import MOST_ENTRANTS, hold_tournament
from mustwin.ewn.cli._options import Folder, RequireTables
from mustwin.ewn.cli._show import Delay, Show, Watch
from mustwin.ewn.cli._venue import Encoding, Venue, archive_for, player_for
from mustwin.ewn.players._rules import EwnRules
from mustwin.ewn.protocols._nanjing import MOVE_SECONDS, PORT, Wire


def serve(
    player: Annotated[
        str | None,
        Option(metavar="P", help="The built-in opponent. [default: best, for a single client]"),
    ] = None,
    clients: Annotated[
        int, Option(min=1, max=MOST_ENTRANTS, metavar="N", help="Clients to wait for.")
    ] = 1,
    games: Games = 20,
    knockout: Annotated[
        int, Option(min=0, metavar="N", help="Of several clients, the top N then play a knockout.")
    ] = 8,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any free port.")] = PORT,
    watch: Watch = False,
    delay: Delay = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    no_luck: _venue.NoLuck = False,
    records: _venue.Records = None,
    no_records: _venue.NoRecords = False,
    encoding: _venue.RecordEncoding = Encoding.UTF_8,
    seed: Seed = None,
    require_tables: RequireTables = False,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Be the Nanjing course's server: for one client and a built-in player, or for a tournament."""
    archive, spec = (
        archive_for(records, no_records, encoding),
        player or ("best" if clients == 1 else None),
    )
    show = Show("serve", watch, delay, [spec] if spec else [])
    venue = Venue(EwnRules(not no_luck), TimeControl(move_seconds), seed, archive, show, math.inf)
    make = functools.partial(player_for, tables, require_tables, feed=show.feed)
    seated = _wait_for_clients(host, port, clients, spec, make)
    names = distinct([name for name, _ in seated])
    entrants = [
        Entrant(name, functools.partial(_same, guest), only_one=True)
        for name, (_, guest) in zip(names, seated, strict=True)
    ]
    if clients > 1:
        hold_tournament(venue, entrants, games, knockout, as_json, 1, at_once=True)
        return
    tally = Tally(names, not no_luck)
    venue.run(entrants, 1, games, lambda arena: arena.match(entrants, games, tally))
    venue.report(tally.to_dict, match_text, as_json)


def _wait_for_clients(
    host: str, port: int, count: int, spec: str | None, make: Callable[[str], Player]
) -> list[tuple[str, Player]]:
    """The clients in order of arrival, and then the built-in player."""
    from mustwin.ewn.protocols._nanjing_lobby import Lobby
    from mustwin.ewn.protocols._nanjing_player import ConnectedClient

    guests: list[tuple[str, Wire]] = []
    with contextlib.closing(Lobby(host, port)) as lobby, contextlib.redirect_stdout(sys.stderr):
        built_in = [(spec, make(spec))] if spec else []
        print(f"Listening on {host}:{lobby.port} for {counted(count, 'client')}.", flush=True)
        while len(guests) < count:
            guest = lobby.next_guest(1)
            for name, wire in list(guests):
                if wire.has_hung_up():
                    guests.remove((name, wire))
                    print(f"{printable(name)} has left.", flush=True)
            if guest:
                guests.append((guest[0].strip() or "unnamed", guest[1]))
                print(f"Client {len(guests)} is {printable(guests[-1][0])}.", flush=True)
    return [*((name, ConnectedClient(name, wire)) for name, wire in guests), *built_in]


def _same(player: Player) -> Player:
    return player
