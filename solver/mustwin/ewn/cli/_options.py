"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Folder = Annotated[
    Path | None,
    Option(
        "--tables",
        metavar="DIR",
        readable=False,
        help="The folder of tables. [default: $EWN_TABLES, else your data folder]",
    ),
]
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
