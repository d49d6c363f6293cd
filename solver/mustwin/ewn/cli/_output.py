"""Printing that all commands share."""

import json
from collections.abc import Sequence
from typing import Any

from mustwin._core.errors import BadInputError, MustwinError

INTERRUPTED = 130


def exit_status(error: MustwinError) -> int:
    return 2 if isinstance(error, BadInputError) else 1


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content))


def columns(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Lines up cells. `alignments` has '<' or '>' for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    styles = [f"{alignment}{width}" for alignment, width in zip(alignments, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, styles)).rstrip() for row in rows)
