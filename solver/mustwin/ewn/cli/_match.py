"""`ewn match`."""

import functools
import secrets
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from mustwin._core.text import counted, printable
from mustwin.arena._players import Player, PlayerSpec
from mustwin.ewn.cli._options import Folder, Jobs, Json, RequireTables, Seed
from mustwin.ewn.cli._output import INTERRUPTED, columns, print_json
from mustwin.ewn.search._limits import check_seconds

_MOST_GAMES = 10_000_000
_MOST_FORFEITS_SHOWN = 5


def match(
    a: Annotated[str, Argument(help="A player, such as best:seconds=0.1. Scores are this one's.")],
    b: Annotated[
        str,
        Argument(
            help="Another: best, race:depth=N, classic:depth=N, uct, greedy, random, or "
            "python:class=my_bot.py:MyBot."
        ),
    ],
    games: Annotated[int, Option(min=1, max=_MOST_GAMES, metavar="N", help="Games to play.")] = 100,
    move_seconds: Annotated[
        float | None, Option(metavar="S", help="A slower move forfeits the game.")
    ] = None,
    game_seconds: Annotated[
        float | None, Option(metavar="S", help="Each side's clock for a whole game.")
    ] = None,
    no_luck: Annotated[bool, Option("--no-luck", help="Save the time to measure luck.")] = False,
    seed: Seed = None,
    jobs: Jobs = None,
    require_tables: RequireTables = False,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Play pairs of games on the same dice and set-ups, with the colours exchanged."""
    check_seconds(move_seconds)
    check_seconds(game_seconds)
    from mustwin._core.jobs import all_cores
    from mustwin._core.progress import progress, say
    from mustwin.arena._match import Entrant, Match, play
    from mustwin.arena._referee import TimeControl
    from mustwin.arena._report import Tally
    from mustwin.ewn.players._rules import EwnRules
    from mustwin.ewn.tables._folder import folder_or_default

    make = functools.partial(_player, folder_or_default(tables), require_tables)
    entrants = Entrant(a, functools.partial(make, a)), Entrant(b, functools.partial(make, b))
    seed = secrets.randbelow(10**9) if seed is None else seed
    pairing = Match(EwnRules(not no_luck), entrants, seed, TimeControl(move_seconds, game_seconds))
    tally, forfeits = Tally((a, b), not no_luck), 0
    try:
        with progress("Playing", games, "games") as advance:
            for number, game in play(pairing, games, jobs or all_cores()):
                tally.add(number, game)
                forfeits += game.outcome.is_forfeit
                if game.outcome.is_forfeit and forfeits <= _MOST_FORFEITS_SHOWN:
                    loser = printable(a if game.outcome.winner != number % 2 else b)
                    say(f"Game {number + 1}: {loser} forfeits. It {game.outcome.detail}.")
                advance(1)
    except KeyboardInterrupt:
        say(f"Interrupted after {counted(tally.games, 'game')}.")
    if tally.games:
        report = tally.to_dict() | {"seed": seed}
        print_json(report) if as_json else print(_report_text(report))
    if tally.games < games:
        raise Exit(INTERRUPTED)


def _player(folder: Path, require_tables: bool, spec: str) -> Player:
    from mustwin.ewn.players._catalogue import make_player

    if PlayerSpec.parse(spec).name != "best":
        return make_player(spec)
    from mustwin.ewn.tables._tables import notice_if_missing, open_tables

    tables = open_tables(folder)
    if require_tables:
        notice_if_missing(tables, 5, required=True)
    return make_player(spec, tables)


def _report_text(report: dict[str, Any]) -> str:
    names = [printable(player["name"]) for player in report["players"]]
    rows = [("Score", f"{report['score']:.1%} +- {report['margin']:.1%} (95% interval)")]
    if report["adjusted_score"] is not None:
        figures = f"{report['adjusted_score']:.1%} +- {report['adjusted_margin']:.1%}"
        rows.append(("Without luck", figures))
    if report["elo"] is not None:
        rows.append(("Elo", f"{report['elo']:+.0f}"))
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in report["reasons"].items())
    rows.append(("Ended by", f"{reasons}; after {report['mean_plies']:.1f} plies on average"))
    players: list[tuple[str, ...]] = [
        ("Player", "Wins", "Forfeits", "A move", "Longest", "Moves from")
    ]
    players += [(name, *_player_cells(p)) for name, p in zip(names, report["players"], strict=True)]
    title = (
        f"{names[0]} against {names[1]}: {counted(report['games'], 'game')}, seed {report['seed']}"
    )
    return f"{title}\n{columns(rows, '<<')}\n\n{columns(players, '<>>>><')}"


def _player_cells(player: dict[str, Any]) -> tuple[str, ...]:
    times = (f"{1000 * player[key]:.1f} ms" for key in ("seconds_per_move", "longest_move_seconds"))
    moves = sum(player["sources"].values())
    sources = ", ".join(f"{printable(s)} {n / moves:.0%}" for s, n in player["sources"].items())
    return f"{player['wins']:,}", f"{player['forfeits']:,}", *times, sources
