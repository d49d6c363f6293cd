"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Folder = Annotated[
    Path | None,
    Option(
        "--tables",
        metavar="DIR",
        readable=False,
        help="The folder of tables. [default: $EWN_TABLES, else your data folder]",
    ),
]
RequireTables = Annotated[
    bool, Option("--require-tables", help="Fail rather than search without tables.")
]
