"""`ewn match` and `ewn tournament`."""

import math
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mustwin._core.command import Jobs, Json, Seed
from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted
from mustwin.arena._options import Games, GameSeconds, MoveSeconds
from mustwin.arena._pairing import SERIES_GAMES, Entrant
from mustwin.arena._referee import TimeControl
from mustwin.arena._report import Tally
from mustwin.arena._report_text import match_text, tournament_text
from mustwin.arena._statistics import Sprt
from mustwin.ewn.cli import _venue
from mustwin.ewn.cli._options import Folder, RequireTables
from mustwin.ewn.cli._show import Delay, Show, Watch
from mustwin.ewn.cli._venue import Encoding, Setups, Venue, archive_for, entrants_for
from mustwin.ewn.players._rules import EwnRules

if TYPE_CHECKING:
    from mustwin.arena._arena import Arena

MOST_ENTRANTS = 256


def match(
    a: Annotated[str, Argument(help="The player whose score is reported.")],
    b: Annotated[str, Argument(help=f"Its opponent. Players are {_venue.PLAYERS_HELP}")],
    games: Games = 100,
    best_of_seven: Annotated[
        bool, Option("--best-of-seven", help="Play a contest's series instead of --games.")
    ] = False,
    sprt: Annotated[
        str | None,
        Option(metavar="ELO0,ELO1", help="Stop once one of two Elo differences is accepted."),
    ] = None,
    setups: _venue.SetupsOption = Setups.RANDOM,
    move_seconds: MoveSeconds = None,
    game_seconds: GameSeconds = None,
    no_luck: _venue.NoLuck = False,
    records: _venue.Records = None,
    no_records: _venue.NoRecords = False,
    encoding: _venue.RecordEncoding = Encoding.UTF_8,
    watch: Watch = False,
    delay: Delay = None,
    seed: Seed = None,
    jobs: Jobs = None,
    require_tables: RequireTables = False,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Play pairs of games on the same dice and set-ups, with the colours exchanged."""
    from mustwin._core.jobs import all_cores

    show = Show("match", watch, delay, [a, b])
    pair = entrants_for([a, b], tables, require_tables, show.feed)
    tally = Tally([entrant.name for entrant in pair], not no_luck, _read_sprt(sprt))
    rules, control = (
        EwnRules(not no_luck, setups == Setups.CHOSEN),
        TimeControl(move_seconds, game_seconds),
    )
    venue = Venue(rules, control, seed, archive_for(records, no_records, encoding), show)
    if best_of_seven:
        venue.run(pair, 1, SERIES_GAMES, lambda arena: arena.series(pair, tally))
    else:
        venue.run(pair, jobs or all_cores(), games, lambda arena: arena.match(pair, games, tally))
    venue.report(tally.to_dict, match_text, as_json)


def tournament(
    players: Annotated[list[str], Argument(help=f"Two or more of {_venue.PLAYERS_HELP}")],
    games: Games = 20,
    knockout: Annotated[
        int, Option(min=0, metavar="N", help="Then the top N play ties of best of seven.")
    ] = 0,
    setups: _venue.SetupsOption = Setups.RANDOM,
    move_seconds: MoveSeconds = None,
    game_seconds: GameSeconds = None,
    no_luck: _venue.NoLuck = False,
    records: _venue.Records = None,
    no_records: _venue.NoRecords = False,
    encoding: _venue.RecordEncoding = Encoding.UTF_8,
    watch: Watch = False,
    delay: Delay = None,
    seed: Seed = None,
    jobs: Jobs = None,
    require_tables: RequireTables = False,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Play a round robin, and if asked a knockout among its best."""
    from mustwin._core.jobs import all_cores

    if not 2 <= len(players) <= MOST_ENTRANTS:
        raise BadInputError(f"A tournament has 2 to {MOST_ENTRANTS} players.")
    show = Show("tournament", watch, delay, players)
    entrants = entrants_for(players, tables, require_tables, show.feed)
    rules, control = (
        EwnRules(not no_luck, setups == Setups.CHOSEN),
        TimeControl(move_seconds, game_seconds),
    )
    venue = Venue(rules, control, seed, archive_for(records, no_records, encoding), show)
    hold_tournament(venue, entrants, games, knockout, as_json, jobs or all_cores())


def hold_tournament(
    venue: Venue,
    entrants: list[Entrant],
    games: int,
    knockout: int,
    as_json: bool,
    jobs: int = 1,
    at_once: bool = False,
) -> None:
    """With `at_once`, a round robin that leads to a knockout is not slowed for spectators."""
    from mustwin.arena._tournament import Tournament

    top, held = min(knockout, len(entrants)), []

    def play(arena: "Arena") -> None:
        is_slow = bool(venue.show.delay) and not (at_once and top >= 2)
        held.append(Tournament(arena, venue.rules.measures_luck, at_once and not is_slow))
        arena.on_turn = venue.show.on_turn(is_slow)
        held[0].round_robin(games)
        if top >= 2:
            arena.on_turn = venue.show.on_turn(is_slow=True)
            if venue.show.feed:
                venue.show.feed.is_knockout = True
            held[0].knockout(top)

    venue.run(entrants, jobs, math.comb(len(entrants), 2) * games, play)
    venue.report(lambda: held[0].to_dict(), tournament_text, as_json)


def _read_sprt(text: str | None) -> Sprt | None:
    if text is None:
        return None
    try:
        elo0, elo1 = map(float, text.split(","))
        if not -2000 <= elo0 < elo1 <= 2000:
            raise ValueError
    except ValueError:
        raise BadInputError(
            f"--sprt takes a smaller and a larger Elo difference, as in 0,10, not {quoted(text)}."
        ) from None
    return Sprt(elo0, elo1)
