"""`ewn solve` and `ewn analyse`."""

import functools
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from mustwin._core.command import MOST_JOBS, Json
from mustwin._core.deadline import check_seconds
from mustwin._core.errors import BadInputError
from mustwin.ewn._answer import Answer
from mustwin.ewn._position import Position
from mustwin.ewn.cli._answering import Interrupted, print_answers
from mustwin.ewn.cli._options import Die, Folder, PositionsFile, PositionWords, RequireTables
from mustwin.ewn.search._limits import check_depth

if TYPE_CHECKING:
    from mustwin.ewn.tables._tables import Tables

_FileJobs = Annotated[
    int, Option(min=1, max=MOST_JOBS, metavar="N", help="Rows of --file to work on at once.")
]
_NoTables = Annotated[bool, Option("--no-tables", help="Use no tables.")]


def solve(
    position: PositionWords = None,
    die: Die = None,
    file: PositionsFile = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="Give proven bounds after so long a position.")
    ] = None,
    memory: Annotated[
        float,
        Option(metavar="GB", min=0.001, help="Give proven bounds when a job needs more than this."),
    ] = 3.0,
    no_tables: _NoTables = False,
    fraction: Annotated[
        bool, Option("--fraction", help="Add the rational value. Uses no tables.")
    ] = False,
    jobs: _FileJobs = 1,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Compute the exact value of a position and of its moves, or else proven bounds."""
    check_seconds(seconds)
    from mustwin.ewn.search._solver import Solver

    leaves = _opened(tables, no_tables)

    def answer(position: Position, die: int | None) -> Answer:
        solver = Solver(position, die, leaves, seconds, memory * 1e9, fraction)
        try:
            return solver.run()
        except KeyboardInterrupt:
            raise Interrupted(solver.answer()) from None

    print_answers(position, file, die, as_json, answer, jobs)


def analyse(
    position: PositionWords = None,
    die: Die = None,
    file: PositionsFile = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="For each position. [default: 1, unless --depth]")
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="Search so many plies. Alone, it is repeatable.")
    ] = None,
    no_tables: _NoTables = False,
    no_book: Annotated[bool, Option("--no-book", help="Search in the opening too.")] = False,
    require_tables: RequireTables = False,
    jobs: _FileJobs = 1,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Answer for any position: exactly if that can be done in time, else with an estimate."""
    check_seconds(seconds)
    check_depth(depth)
    from mustwin.ewn.opening._consultant import Consultant
    from mustwin.ewn.tables._tables import notice_if_missing

    if no_tables and require_tables:
        raise BadInputError("Give either --no-tables or --require-tables.")
    leaves, one_at_a_time = _opened(tables, no_tables), threading.Lock()

    consultant = Consultant(leaves, seconds, depth, not no_book)

    @functools.cache
    def prepare(board: int) -> None:
        if leaves:
            notice_if_missing(leaves, board, require_tables)
        consultant.prepare(board)

    def answer(position: Position, die: int | None) -> Answer:
        with one_at_a_time:
            prepare(position.size)
        return consultant.answer(position, die)

    print_answers(position, file, die, as_json, answer, jobs)


def _opened(folder: Path | None, no_tables: bool) -> "Tables | None":
    from mustwin.ewn.tables._tables import open_tables

    return None if no_tables else open_tables(folder)
