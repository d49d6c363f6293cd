"""`ewn probe`, `ewn solve` and `ewn analyse`: for one position, or for each row of a file."""

import functools
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from mustwin.core.cli import INTERRUPTED, MOST_JOBS, Json, exit_status, print_json
from mustwin.core.clock import check_seconds
from mustwin.core.errors import BadInputError, MustwinError
from mustwin.core.text import quoted
from mustwin.core.threads import in_order
from mustwin.ewn.answer import Answer
from mustwin.ewn.cli.answer_text import answer_line, answer_text
from mustwin.ewn.cli.options import Folder, RequireTables
from mustwin.ewn.records.position_file import PositionFile, Row, read_position_file
from mustwin.ewn.rules.position import Position, checked_die, read_position, require_unfinished

if TYPE_CHECKING:
    from mustwin.ewn.tables.probe.api import Tables

_FileJobs = Annotated[
    int, Option(min=1, max=MOST_JOBS, metavar="N", help="Rows of --file to work on at once.")
]
_NoTables = Annotated[bool, Option("--no-tables", help="Use no tables.")]
PositionWords = Annotated[
    list[str] | None,
    Argument(
        metavar="[POSITION]",
        help="Rows from the top joined by '/', then r or b to move, as in "
        "...../...../...../.1..c/d..a. r. A Nanjing message is taken too.",
        show_default=False,
    ),
]
Answerer = Callable[[Position, int | None], Answer]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what was known by then."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


@dataclass(kw_only=True)
class Question:
    die: Annotated[int | None, Option(metavar="D", help="Answer for after this roll.")] = None
    file: Annotated[
        str | None,
        Option(
            "--file", metavar="FILE", help="A position a line, or a table; - is standard input."
        ),
    ] = None
    tables: Folder = None
    as_json: Json = False


def probe(question: Question, position: PositionWords = None) -> None:
    """Look up the exact value of a position and of its moves. Never estimates."""
    from mustwin.ewn.tables.probe.api import open_tables

    print_answers(question, position, open_tables(question.tables).probe)


def solve(
    question: Question,
    position: PositionWords = None,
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
) -> None:
    """Compute the exact value of a position and of its moves, or else proven bounds."""
    check_seconds(seconds)
    from mustwin.ewn.search.solver import Solver

    opened = _opened(question.tables, no_tables)

    def answer(position: Position, die: int | None) -> Answer:
        solver = Solver(position, die, opened, seconds, memory * 1e9, fraction)
        try:
            return solver.run()
        except KeyboardInterrupt:
            raise Interrupted(solver.answer()) from None

    print_answers(question, position, answer, jobs)


def analyse(
    question: Question,
    position: PositionWords = None,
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
) -> None:
    """Answer for any position: exactly if that can be done in time, else with an estimate."""
    check_seconds(seconds)
    from mustwin.ewn.analysis import Analyser
    from mustwin.ewn.tables.probe.api import notice_if_missing

    if no_tables and require_tables:
        raise BadInputError("Give either --no-tables or --require-tables.")
    opened, one_at_a_time = _opened(question.tables, no_tables), threading.Lock()

    analyser = Analyser(opened, seconds, depth, not no_book)

    @functools.cache
    def prepare(board: int) -> None:
        if opened:
            notice_if_missing(opened, board, require_tables)
        analyser.prepare(board)

    def answer(position: Position, die: int | None) -> Answer:
        with one_at_a_time:
            prepare(position.size)
        return analyser.answer(position, die)

    print_answers(question, position, answer, jobs)


def _opened(folder: Path | None, no_tables: bool) -> "Tables | None":
    from mustwin.ewn.tables.probe.api import open_tables

    return None if no_tables else open_tables(folder)


def print_answers(
    question: Question, words: list[str] | None, answerer: Answerer, jobs: int = 1
) -> None:
    file, die, as_json = question.file, question.die, question.as_json
    if words == ["-"] and file is None:
        words, file = None, "-"
    if bool(words) == (file is not None):
        raise BadInputError("Give either a position or --file. See --help for the notation.")
    if die is not None:
        checked_die(die, red_to_move=False)

    def answer_to(text: str) -> Answer:
        position, roll = read_position(text, die)
        require_unfinished(position)
        return answerer(position, roll)

    def show(answer: Answer) -> None:
        if as_json:
            print_json(answer.to_dict())
        else:
            print(answer_text(answer) if file is None else answer_line(answer))

    try:
        if file is None:
            show(answer_to(" ".join(words or [])))
        else:
            _print_rows(_read(file), answer_to, show, as_json, jobs)
    except Interrupted as stop:
        print("Interrupted. This much is proven:", file=sys.stderr)
        show(stop.answer)
        raise Exit(INTERRUPTED) from None


def _read(name: str) -> PositionFile:
    if name == "-":
        return read_position_file(sys.stdin.buffer, "Standard input")
    try:
        with Path(name).open("rb") as file:
            return read_position_file(file, name)
    except OSError as error:
        raise BadInputError(f"Cannot read {name}: {error.strerror}.") from error


def _print_rows(
    file: PositionFile,
    answer_to: Callable[[str], Answer],
    show: Callable[[Answer], None],
    as_json: bool,
    jobs: int,
) -> None:
    def attempt(row: Row) -> Answer | MustwinError:
        try:
            return answer_to(row.text)
        except MustwinError as error:
            return error

    if heading := file.guessed_heading:
        print(f"Line {heading.line} is taken as a heading: {quoted(heading.text)}", file=sys.stderr)
    status = 0
    for row, result in zip(file.positions, in_order(attempt, file.positions, jobs), strict=True):
        if isinstance(result, Answer):
            show(result)
            if result.source != "table":  # It took a while, and so may the next.
                sys.stdout.flush()
            continue
        status = max(status, exit_status(result))
        if as_json:
            print_json({"line": row.line, "error": str(result)})
        else:
            print(f"Line {row.line}: {result}", file=sys.stderr)
    raise Exit(status)
