"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

MOST_JOBS = 1024

Folder = Annotated[
    Path | None,
    Option(
        "--tables",
        metavar="DIR",
        readable=False,
        help="The folder of tables. [default: $EWN_TABLES, else your data folder]",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Jobs = Annotated[
    int | None, Option(min=1, max=MOST_JOBS, metavar="N", help="Workers. [default: all cores]")
]
Seed = Annotated[int | None, Option(min=0, metavar="N", help="Makes the run repeatable.")]
PositionWords = Annotated[
    list[str] | None,
    Argument(
        metavar="[POSITION]",
        help="Rows from the top joined by '/', then r or b to move, as in "
        "...../...../...../.1..c/d..a. r. A Nanjing message is taken too.",
        show_default=False,
    ),
]
PositionsFile = Annotated[
    str | None,
    Option(
        "--file",
        metavar="FILE",
        help="A position a line, or a table with them in its first column; - is standard input.",
    ),
]
Die = Annotated[int | None, Option(metavar="D", help="Answer for after this roll.")]
RequireTables = Annotated[
    bool, Option("--require-tables", help="Fail rather than search without tables.")
]
