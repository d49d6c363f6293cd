"""`ewn probe`."""

from mustwin._core.command import Json
from mustwin.ewn.cli._answering import print_answers
from mustwin.ewn.cli._options import Die, Folder, PositionsFile, PositionWords


def probe(
    position: PositionWords = None,
    die: Die = None,
    file: PositionsFile = None,
    tables: Folder = None,
    as_json: Json = False,
) -> None:
    """Look up the exact value of a position and of its moves. Never estimates."""
    from mustwin.ewn.tables._tables import open_tables

    print_answers(position, file, die, as_json, open_tables(tables).probe)
