"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted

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


def board_width(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,3})(?:[x*\u00d7]\1)?", "".join(text.lower().split()))
    if match is None:
        raise BadInputError(f"The board is 3x3, 4x4 or 5x5, not {quoted(text)}.")
    return int(match[1])


Memory = Annotated[
    float, Option(metavar="GB", min=0.001, help="The most that solving one position may take.")
]
DEFAULT_GIGABYTES = 3.0
