"""`ewn sample`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mustwin._core.command import Json, Seed, print_json
from mustwin._core.text import counted
from mustwin.ewn.cli._options import Folder

_MOST_POSITIONS = 20_000_000  # They are held in memory, at 180 bytes each.


def sample(
    count: Annotated[
        int, Argument(metavar="N", min=1, max=_MOST_POSITIONS, help="How many positions.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The .npz or .csv file to write.")],
    material: Annotated[
        str | None, Option(metavar="AvB", help="Keep to one table, such as 2v3.")
    ] = None,
    board: Annotated[
        int | None, Option(metavar="N", help="The board's width. [default: the largest built]")
    ] = None,
    seed: Seed = None,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Write random positions with their exact values and move values."""
    from mustwin.ewn.tables._export import export_sample
    from mustwin.ewn.tables._tables import open_tables

    error = export_sample(open_tables(tables), out, count, seed, material, board)
    if as_json:
        print_json({"file": str(out), "positions": count, "error": error})
    else:
        print(f"Wrote {counted(count, 'position')} to {out}. The error is at most {error:.1e}.")
