"""Moves as text: as sites copy them, as C5 records, and as Gomocup's openings."""

import functools
import re
from collections.abc import Iterator

from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted
from mustwin.gobang.records.record import Game, Record
from mustwin.gobang.rules.board import PASS, Line, Rules, with_mover

_TAG = re.compile(r'\[\s*(\w+)\s*"([^"]*)"\s*\]')
_NUMBER = re.compile(r"(?<![a-z0-9])[0-9]{1,3}\s*[.):\u3001]+")
# PlayOK writes the choice of a colour, and the empty turn after it, among numbered moves.
_NO_MOVE = re.compile(r"\b(black|white|swap)\b(\s*--)?")
_ENDING = re.compile(r"(?<![a-z0-9])(1-0|0-1|1/2-1/2|\*|resigns?|draw)\s*$")
_CELLS = re.compile(r"(?:[a-z][0-9]{1,2}|pass)+")
_BETWEEN = re.compile(r"[\s,;.>\-\u3001\u3002\u2192]+")
_OFFSETS = re.compile(r"-?[0-9]{1,2},-?[0-9]{1,2}(?:,\s*-?[0-9]{1,2},-?[0-9]{1,2})*,?")
_C5_MOVE = re.compile(r"([bw])\(([a-z]),?([0-9]{1,2})\)")
_COMMENT = re.compile(r"(//|#).*")


def is_c5(text: str) -> bool:
    return bool(re.match(r"\s*(\{|\[C5\]|;?\s*[BW]\s*\()", text, re.IGNORECASE))


def read_c5(text: str, name: str) -> Record:
    bare = re.sub(r"(?i)(?:mark\s*)?\[[^\[\]]*\]|\s|\{", "", text)
    games = [functools.partial(_c5_game, game, name) for game in bare.split("}") if game.strip(";")]
    return Record(name, [*games])


def _c5_game(text: str, name: str, rules: Rules) -> Iterator[Game]:
    line: Line = ()
    for word in re.findall(r"[^;)]+\)?", text):
        move = _C5_MOVE.fullmatch(word.lower())
        if move is None or len(line) > 2 * rules.cells:
            raise BadInputError(f"{name}: {quoted(word)} is not a move like B(H,8).")
        line = (*with_mover(line, "bw".index(move[1])), rules.read_cell(move[2] + move[3]))
    yield Game(line)


def read_openings(text: str, name: str) -> Record | None:
    """None if it is no such text."""
    rows = _rows(text)
    if not (rows and all(map(_OFFSETS.fullmatch, rows))):
        return None
    return Record(name, [functools.partial(_offsets, row, name) for row in rows])


def read_moves(text: str, name: str, rows_are_games: bool | None) -> Record | None:
    """None if it is no such text. Unless told, rows are games if one has over two moves."""
    tags, rows = dict(_TAG.findall(text)), _rows(_TAG.sub("", text).lower())
    whole = "\n".join(rows)
    if is_numbered := _NUMBER.search(whole) is not None:
        rows = [row for row in re.split(r"(?m)^(?=1\s*[.):\u3001])", whole) if row]
    games = [_words(row, is_numbered) for row in rows]
    if not games or not all(_CELLS.fullmatch(word) for word in games[0][:1]):
        return None
    if rows_are_games is None:
        rows_are_games = any(len(re.findall("[0-9]+", row)) > 2 for row in rows)
    if not (is_numbered or rows_are_games):
        games = [[word for game in games for word in game]]
    size = re.fullmatch(
        r"(?:6[01],)?([0-9]{1,2})(?:x\1)?", tags.get("GameType", tags.get("Size", ""))
    )
    readers = [functools.partial(_named_cells, game) for game in games]
    return Record(name, [*readers], size and f"{size[1]}x{size[1]}")


def _rows(text: str) -> list[str]:
    return [row for row in (_COMMENT.sub("", row).strip() for row in text.splitlines()) if row]


def _words(text: str, is_numbered: bool) -> list[str]:
    text = _ENDING.sub("", text)
    if is_numbered:
        text = re.sub(r"(?<!\S)--(?!\S)", "pass", _NO_MOVE.sub(" ", _NUMBER.sub(" ", text)))
    return [word for word in _BETWEEN.split(text) if word]


def _named_cells(words: list[str], rules: Rules) -> Iterator[Game]:
    names = [
        name
        for word in words
        for name in (re.findall("pass|.[0-9]+", word) if _CELLS.fullmatch(word) else [word])
    ]
    if len(names) > rules.cells + min(names.count("pass"), rules.cells):
        raise BadInputError(f"{rules.board} has room for {rules.cells} moves, not {len(names)}.")
    yield Game(tuple(PASS if name == "pass" else rules.read_cell(name) for name in names))


def _offsets(row: str, name: str, rules: Rules) -> Iterator[Game]:
    """From the centre, with y downwards."""
    line = []
    for x, y in re.findall(r"(-?[0-9]+),(-?[0-9]+)", row):
        cell = rules.cell_at(rules.columns // 2 + int(x), (rules.rows - 1) // 2 - int(y))
        if cell is None:
            raise BadInputError(
                f"{name}: {x},{y} is off {rules.board}. Numbers count from the centre, as in "
                "Gomocup's openings; for another board, add --board."
            )
        line.append(cell)
    yield Game(tuple(line))
