"""`ewn book build`, `ewn book info` and `ewn book setup`."""

from typing import Annotated, Any

from typer import Exit, Option

from mustwin._core.command import INTERRUPTED, Jobs, Json, check_minutes, print_json
from mustwin._core.deadline import stop_after, terminating_like_ctrl_c
from mustwin._core.text import counted, duration_text, printable
from mustwin.ewn._setups import read_setup
from mustwin.ewn.cli._options import Folder
from mustwin.ewn.cli._setup_text import advice_text
from mustwin.ewn.tables._folder import folder_or_default

# One search then takes under a minute, which is the most that an interruption may cost.
_MOST_SETUP_DEPTH, _MOST_BOOK_DEPTH = 8, 9


def build(
    minutes: Annotated[float, Option(metavar="M", help="Stop after so long.")] = 10,
    depth: Annotated[
        int | None,
        Option(min=1, max=_MOST_BOOK_DEPTH, metavar="N", help="Start a book of so many plies."),
    ] = None,
    setup_depth: Annotated[
        int | None,
        Option(min=1, max=_MOST_SETUP_DEPTH, metavar="N", help="First make a set-up table."),
    ] = None,
    repair: Annotated[
        bool, Option("--repair", help="Set aside opening files that cannot be used.")
    ] = False,
    jobs: Jobs = None,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Grow the opening book where play is most likely to go. It continues where it stopped."""
    check_minutes(minutes)
    must_stop, status = stop_after(60 * minutes), 0
    from mustwin._core.jobs import all_cores
    from mustwin.ewn.opening import _build

    folder = folder_or_default(tables)
    try:
        with terminating_like_ctrl_c():
            _build.build(folder, (setup_depth, depth), jobs or all_cores(), must_stop, repair)
    except KeyboardInterrupt:
        status = INTERRUPTED
    info(folder, as_json)
    raise Exit(status)


def info(tables: Folder = None, as_json: Json = False) -> None:
    """Check the set-up table and the book that are in use, and describe them."""
    from mustwin.ewn.opening._build import inventory

    report = inventory(folder_or_default(tables))
    print_json(report) if as_json else print(_inventory_text(report))


def _inventory_text(report: dict[str, Any]) -> str:
    book, unfinished = report["book"], report["unfinished_setups"]
    size = f"{counted(book['positions'], 'position')}, {duration_text(book['seconds'])} of search"
    rows = [("Set-up table", report["setups"], "complete"), ("Book", book, size)]
    if unfinished:
        rows.append(("Next set-up table", unfinished, f"{unfinished['searched']:.1%} searched"))
    lines = (
        f"{title}: {state}; estimates at depth {file['depth']}\n  {printable(file['file'])}"
        for title, file, state in rows
    )
    return "\n".join(lines)


def setup(
    against: Annotated[
        str | None,
        Option(metavar="SETUP", help="The opponent's set-up, such as 615342, if it is known."),
    ] = None,
    first: Annotated[bool, Option("--first/--second", help="Whether you move first.")] = True,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Say which set-ups to choose. All values are estimates."""
    known = None if against is None else read_setup(against)
    from mustwin.ewn.opening._advice import advice
    from mustwin.ewn.opening._library import SETUPS
    from mustwin.ewn.tables._tables import open_tables

    report = advice(SETUPS.in_use(open_tables(tables)).content, first, known)
    print_json(report) if as_json else print(advice_text(report))
