"""Samples as files, for training and for spreadsheets."""

import csv
import math
from pathlib import Path
from typing import Any

import numpy as np

from mustwin._core.errors import BadInputError
from mustwin._core.files import replacing
from mustwin._core.progress import progress
from mustwin.ewn import _notation
from mustwin.ewn.tables._tables import Tables

_FORMAT_VERSION = 1
_MOVE_COLUMNS = [
    f"stone{stone}_{direction}"
    for stone in range(1, 7)
    for direction in ("horizontal", "vertical", "diagonal")
]


def export_sample(
    tables: Tables,
    path: Path,
    count: int,
    seed: int | None,
    material: str | None,
    board: int | None,
) -> float:
    """Returns the bound on the values' error."""
    write = {".npz": _write_npz, ".csv": _write_csv}.get(path.suffix.lower())
    if write is None:
        raise BadInputError(f"Cannot tell which format {path} should have. End it in .npz or .csv.")
    with replacing(path) as draft:
        draft.touch()  # Fails before the work if the folder cannot be written.
        boards, red_to_move = tables.sample(count, seed, material=material, board=board)
        arrays = {
            "boards": boards,
            "red_to_move": red_to_move,
            "values": tables.values(boards, red_to_move),
            "move_values": tables.move_values(boards, red_to_move),
        }
        error = tables.error
        write(draft, arrays, error)
    return error


def _write_npz(path: Path, arrays: dict[str, Any], error: float) -> None:
    with path.open("wb") as file:
        np.savez(file, **arrays, error=error, format_version=_FORMAT_VERSION)


def _write_csv(path: Path, arrays: dict[str, Any], error: float) -> None:
    with (
        path.open("w", encoding="ascii", newline="") as file,
        progress("Writing", len(arrays["values"]), "rows") as advance,
    ):
        writer = csv.writer(file)
        writer.writerow(["position", "value", *_MOVE_COLUMNS, "error", "format_version"])
        for board, red_to_move, value, moves in zip(*arrays.values(), strict=True):
            position = _notation.write(board.tobytes(), red_to_move)
            cells = ("" if math.isnan(move) else move for move in moves.ravel().tolist())
            writer.writerow([position, float(value), *cells, error, _FORMAT_VERSION])
            advance(1)
